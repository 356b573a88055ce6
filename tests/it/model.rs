//! Random sequences of calls, checked against an exact multiset.

use std::collections::BTreeMap;
use std::iter::repeat_n;

use cuculus::{Builder, CuckooFilter, InsertError, MergeError};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::calls::{Caller, Style};
use crate::support::property::{for_all, skewed_keys};
use crate::support::*;

/// Few enough for keys to repeat, and more than the smallest tables hold.
const KEYS: u64 = 400;

#[derive(Clone, Debug)]
enum Step {
    Insert(Style, Vec<u64>),
    InsertIfAbsent(Style, Vec<u64>),
    Remove(Style, Vec<u64>),
    Contains(Style, Vec<u64>),
    Merge(Vec<u64>),
    Union(Vec<u64>),
    Reserve(usize),
    FillToTheCeiling,
    Shrink,
    Clear,
    Clone,
    SaveAndLoad,
}

fn step() -> impl Strategy<Value = Step> {
    let keys = || prop_oneof![vec(0..KEYS, 0..80), skewed_keys(KEYS, 80)];
    let call = |make: fn(Style, Vec<u64>) -> Step| {
        (select(Style::ALL), keys()).prop_map(move |(style, keys)| make(style, keys))
    };
    prop_oneof![
        10 => call(Step::Insert),
        4 => call(Step::InsertIfAbsent),
        10 => call(Step::Remove),
        3 => call(Step::Contains),
        3 => keys().prop_map(Step::Merge),
        1 => keys().prop_map(Step::Union),
        1 => Just(Step::FillToTheCeiling),
        // Several doublings at once, which spends the tails of the entries already there.
        2 => (0..16u32).prop_map(|power| Step::Reserve(1 << power)),
        3 => Just(Step::Shrink),
        1 => Just(Step::Clear),
        1 => Just(Step::Clone),
        2 => Just(Step::SaveAndLoad),
    ]
}

#[derive(Default)]
struct Multiset(BTreeMap<u64, usize>);

impl Multiset {
    fn add(&mut self, keys: impl IntoIterator<Item = u64>) {
        for key in keys {
            *self.0.entry(key).or_default() += 1;
        }
    }

    fn take(&mut self, key: u64) -> bool {
        let copies = self.0.get_mut(&key).filter(|copies| **copies > 0);
        copies.map(|copies| *copies -= 1).is_some()
    }

    fn count(&self, key: u64) -> usize {
        self.0.get(&key).copied().unwrap_or(0)
    }

    fn keys(&self) -> usize {
        self.0.values().filter(|&&copies| copies > 0).count()
    }

    fn copies(&self) -> impl Iterator<Item = u64> {
        let each = self.0.iter();
        each.flat_map(|(&key, &copies)| repeat_n(key, copies))
    }
}

struct Pair {
    filter: CuckooFilter,
    model: Multiset,
}

impl Pair {
    fn apply(&mut self, step: Step) {
        match step {
            Step::Insert(style, keys) => self.insert(style, &keys),
            Step::InsertIfAbsent(style, keys) => self.insert_if_absent(style, &keys),
            Step::Remove(style, keys) => self.remove(style, keys),
            Step::Contains(style, keys) => self.contains(style, &keys),
            Step::Merge(keys) => self.merge(&keys),
            Step::Union(keys) => self.union(&keys),
            Step::FillToTheCeiling => self.fill_to_the_ceiling(),
            Step::Reserve(additional) => self.reserve(additional),
            Step::Shrink => self.filter.shrink_to_fit(),
            Step::Clear => {
                self.filter.clear();
                self.model = Multiset::default();
                assert_eq!(counts(&self.filter, 0..KEYS), [0; KEYS as usize]);
            }
            Step::Clone => self.replace_with(self.filter.clone()),
            Step::SaveAndLoad => self.replace_with(reloaded(&self.filter)),
        }
    }

    fn insert(&mut self, style: Style, keys: &[u64]) {
        let outcomes = Caller::new(&self.filter, style).insert(keys);
        let (accepted, refused): (Vec<_>, Vec<_>) = keys
            .iter()
            .zip(outcomes)
            .partition(|(_, outcome)| outcome.is_ok());
        self.model.add(accepted.into_iter().map(|(&key, _)| key));
        for (&key, outcome) in refused {
            self.assert_refusal_is_due(key, outcome.unwrap_err());
        }
    }

    fn assert_refusal_is_due(&self, key: u64, cause: InsertError) {
        let keys = self.model.keys() + usize::from(self.model.count(key) == 0);
        assert!(keys > self.filter.stats().max_capacity, "{key} is refused");
        assert_eq!(cause, InsertError::Full);
    }

    /// On a copy, and only as far as is quick.
    fn fill_to_the_ceiling(&self) {
        let room = self
            .filter
            .stats()
            .max_capacity
            .saturating_sub(self.model.keys());
        insert_all(&self.filter.clone(), strangers(room.min(2_500)));
    }

    /// On a copy, as the keys of a union must not be removed.
    fn union(&self, keys: &[u64]) {
        let (copy, part) = (self.filter.clone(), self.filter.empty_like().unwrap());
        let accepted = Caller::new(&part, Style::Single).offer(keys);
        if copy.union(&part).is_ok() {
            assert_holds(&copy, accepted.into_iter().chain(self.model.copies()));
            let len = copy.len();
            assert_eq!((copy.union(&part), copy.len()), (Ok(()), len));
        } else {
            assert_drains(&copy, self.model.copies());
        }
    }

    fn insert_if_absent(&mut self, style: Style, keys: &[u64]) {
        let outcomes = Caller::new(&self.filter, style).insert_if_absent(keys);
        for (&key, outcome) in keys.iter().zip(outcomes) {
            if outcome == Ok(false) {
                assert_holds(&self.filter, [key]);
            } else {
                assert_eq!(self.model.count(key), 0, "{outcome:?} for key {key}");
                match outcome {
                    Ok(_) => self.model.add([key]),
                    Err(cause) => self.assert_refusal_is_due(key, cause),
                }
            }
        }
    }

    /// Leaves out false positives, since removing one may take another key's entry.
    fn remove(&mut self, style: Style, mut keys: Vec<u64>) {
        let mut caller = Caller::new(&self.filter, style);
        let mut absent = keys.clone();
        absent.retain(|key| !self.filter.contains(key));
        assert_eq!(caller.remove(&absent), vec![false; absent.len()]);

        keys.retain(|&key| self.model.take(key));
        caller.remove_all(&keys);
    }

    fn contains(&self, style: Style, keys: &[u64]) {
        let mut caller = Caller::new(&self.filter, style);
        let counted = Vec::from_iter(keys.iter().map(|&key| caller.count(key) > 0));
        assert_eq!(caller.contains(keys), counted);
    }

    fn merge(&mut self, keys: &[u64]) {
        let part = self.filter.empty_like().unwrap();
        let accepted = Caller::new(&part, Style::Single).offer(keys);
        match self.filter.merge(&part) {
            Ok(()) => self.model.add(accepted),
            Err(MergeError::NoRoom(_) | MergeError::RateExceeded) => {}
            Err(other) => panic!("{other}"),
        }
    }

    fn reserve(&self, additional: usize) {
        let (keys, most) = (self.model.keys(), self.filter.stats().max_capacity);
        let outcome = self.filter.reserve(additional);
        if keys + additional <= most {
            assert_eq!(outcome, Ok(()));
        } else if additional > most {
            assert_eq!(outcome, Err(InsertError::Full));
        }
        if outcome.is_ok() && additional <= 1_024 {
            let copy = self.filter.clone();
            insert_all(&copy, strangers(additional));
            assert_eq!(copy.stats().resizes, 0);
        }
    }

    fn replace_with(&mut self, copy: CuckooFilter) {
        assert_eq!(counts(&copy, 0..KEYS), counts(&self.filter, 0..KEYS));
        self.filter = copy;
    }

    fn assert_agree(&self) {
        assert_eq!(self.filter.len(), self.model.copies().count());
        for (&key, &copies) in &self.model.0 {
            assert!(self.filter.count(&key) >= copies, "key {key}");
        }
    }
}

fn run(settings: Builder, steps: Vec<Step>) {
    let plan = settings.plan().unwrap();
    let mut pair = Pair {
        filter: settings.build().unwrap(),
        model: Multiset::default(),
    };
    for step in steps {
        pair.apply(step);
        pair.assert_agree();
    }
    assert_drains(&pair.filter, pair.model.copies());
    // Only growth can leave entries behind: the twins of those whose tails were spent.
    if plan.max_capacity == plan.capacity {
        assert_eq!(counts(&pair.filter, 0..KEYS), [0; KEYS as usize]);
    }
}

fn check(cases_each: u32, all_settings: impl IntoIterator<Item = Builder>) {
    for (index, settings) in (0..).zip(all_settings) {
        println!("{settings:?}");
        for_all(
            index,
            cases_each,
            (any::<u64>(), vec(step(), 1..50)),
            |(seed, steps)| {
                run(settings.clone().seed(seed), steps);
            },
        );
    }
}

#[test]
fn plain_layouts_act_as_a_multiset() {
    check(6, [0, 300].into_iter().flat_map(layouts::plain));
}

#[test]
fn compact_layouts_act_as_a_multiset() {
    check(20, [30, 300, 2_000].into_iter().flat_map(layouts::compact));
}

#[test]
fn growable_filters_act_as_a_multiset() {
    check(100, [0, 100].into_iter().flat_map(layouts::tailed));
}

#[test]
fn filters_with_a_low_ceiling_act_as_a_multiset() {
    let with_ceiling = |settings: Builder| settings.max_capacity(200);
    check(60, layouts::tailed(0).map(with_ceiling));
}

#[test]
fn filters_with_few_kicks_act_as_a_multiset() {
    for max_kicks in [0, 3] {
        let limited = |settings: Builder| settings.max_kicks(max_kicks);
        check(30, layouts::families(10).map(limited));
    }
}
