//! Random sequences of calls, checked against an exact multiset.

use std::collections::BTreeMap;
use std::iter::repeat_n;

use cuculus::{Builder, CuckooFilter, InsertError, MergeError};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::calls::{Caller, Style};
use crate::support::threads::with_watchdog;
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
    Reserve(usize),
    Shrink,
    Clear,
    Clone,
    SaveAndLoad,
}

fn step() -> impl Strategy<Value = Step> {
    let keys = || prop_oneof![4 => vec(0..KEYS, 0..80), 1 => vec(0..4u64, 0..12)];
    let call = |make: fn(Style, Vec<u64>) -> Step| {
        (select(Style::ALL), keys()).prop_map(move |(style, keys)| make(style, keys))
    };
    prop_oneof![
        10 => call(Step::Insert),
        4 => call(Step::InsertIfAbsent),
        10 => call(Step::Remove),
        3 => call(Step::Contains),
        3 => keys().prop_map(Step::Merge),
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
            Step::Insert(style, keys) => {
                self.model
                    .add(Caller::new(&self.filter, style).offer(&keys));
            }
            Step::InsertIfAbsent(style, keys) => self.insert_if_absent(style, &keys),
            Step::Remove(style, keys) => self.remove(style, keys),
            Step::Contains(style, keys) => self.contains(style, &keys),
            Step::Merge(keys) => self.merge(&keys),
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

    fn insert_if_absent(&mut self, style: Style, keys: &[u64]) {
        let outcomes = Caller::new(&self.filter, style).insert_if_absent(keys);
        for (&key, outcome) in keys.iter().zip(outcomes) {
            if outcome == Ok(false) {
                assert_holds(&self.filter, [key]);
            } else {
                assert_eq!(self.model.count(key), 0, "{outcome:?} for key {key}");
                self.model.add(outcome.is_ok().then_some(key));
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
        let mut runner = TestRunner::new(Config {
            cases: cases_each,
            rng_seed: RngSeed::Fixed(SEED + index),
            failure_persistence: None,
            max_shrink_time: 5_000,
            ..Config::default()
        });
        let inputs = (any::<u64>(), vec(step(), 1..50));
        let outcome = with_watchdog(|| {
            runner.run(&inputs, |(seed, steps)| {
                run(settings.clone().seed(seed), steps);
                Ok(())
            })
        });
        outcome.unwrap_or_else(|failure| panic!("{settings:?}: {failure}"));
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
