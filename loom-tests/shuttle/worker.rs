//! One thread's random calls.

use fastrand::Rng;

use crate::history::Outcome::{self, *};
use crate::history::Survey;
use crate::scenario::{Scenario, pick_skewed};
use crate::{InsertError, Pinned};

/// The most frequent keys, which start absent.
const HOT_KEYS: usize = 2;
const CLAIMED_KEYS: usize = 4;
const RANDOM_CALLS: usize = 8;

/// The three ways to make a single-key call.
#[derive(Clone, Copy)]
enum Route {
    Single,
    Pinned,
    Batch,
}

pub(crate) struct Worker<'s> {
    scenario: &'s Scenario,
    view: Pinned<'s>,
    rng: Rng,
    /// The copies that this thread has added, and so may remove.
    owned: Vec<u64>,
}

impl<'s> Worker<'s> {
    pub(crate) fn new(scenario: &'s Scenario, rng: Rng) -> Self {
        Self {
            scenario,
            view: scenario.filter.pin(),
            rng,
            owned: Vec::new(),
        }
    }

    /// Adds some of the keys, but none of the hot ones.
    pub(crate) fn warm_up(&mut self) {
        let cold = &self.scenario.keys[HOT_KEYS..];
        let count = self.rng.usize(..=cold.len());
        let keys = self.rng.choose_multiple(cold.iter().copied(), count);
        self.insert(Route::Single, &keys);
    }

    pub(crate) fn run(&mut self) {
        if self.scenario.dedupes {
            let mut keys = self.scenario.keys[..CLAIMED_KEYS].to_vec();
            self.rng.shuffle(&mut keys);
            for key in keys {
                self.insert_if_absent(Route::Single, &[key]);
            }
        }
        (0..RANDOM_CALLS).for_each(|_| self.make_a_call());
    }

    fn make_a_call(&mut self) {
        let route = self
            .rng
            .choice([Route::Single, Route::Pinned, Route::Batch])
            .unwrap();
        let count = if let Route::Batch = route { 3 } else { 1 };
        let keys =
            Vec::from_iter((0..count).map(|_| pick_skewed(&self.scenario.keys, &mut self.rng)));
        match self.rng.u32(..100) {
            0..20 => self.insert(route, &keys),
            20..38 => self.insert_if_absent(route, &keys),
            38..58 => self.remove(route, count),
            58..64 => self.contains(route, &keys),
            64..68 => self.len(),
            // Looking at every key is what catches one in the middle of a move.
            68..82 => self.contains(route, &self.scenario.keys),
            82..86 => self.count(route, &keys),
            86..88 => self.merge_in(),
            88..90 => self.union(),
            90..92 => self.merge_out(),
            92..96 => self.clone_filter(),
            96..98 if self.scenario.clears => self.clear(),
            // A refusal is as good as a success: neither may change an answer.
            _ => _ = self.scenario.filter.reserve(self.rng.usize(..8)),
        }
    }

    fn record(&mut self, keys: &[u64], call: impl FnOnce(&mut Pinned<'_>) -> Vec<Outcome>) {
        let scenario = self.scenario;
        for event in scenario.history.record(keys, || call(&mut self.view)) {
            // After a clear, removing such a key could take the entry that a merge must roll back.
            let unsafe_to_remove = scenario.clears && scenario.donated.contains(&event.key);
            if matches!(event.outcome, Added | Won) && !unsafe_to_remove {
                self.owned.push(event.key);
            }
        }
    }

    fn insert(&mut self, route: Route, keys: &[u64]) {
        let filter = &self.scenario.filter;
        let added = |result: Result<(), InsertError>| result.map_or(Refused, |()| Added);
        self.record(keys, |view| match route {
            Route::Single => each(keys, |key| added(filter.insert(key))),
            Route::Pinned => each(keys, |key| added(view.insert(key))),
            Route::Batch => {
                let mut outcomes = vec![Added; keys.len()];
                if let Err(error) = filter.insert_many(keys) {
                    for &(index, _) in error.refused() {
                        outcomes[index] = Refused;
                    }
                }
                outcomes
            }
        });
    }

    fn insert_if_absent(&mut self, route: Route, keys: &[u64]) {
        let filter = &self.scenario.filter;
        self.record(keys, |view| {
            let results = match route {
                Route::Single => each(keys, |key| filter.insert_if_absent(key)),
                Route::Pinned => each(keys, |key| view.insert_if_absent(key)),
                Route::Batch => filter.insert_many_if_absent(keys),
            };
            each(&results, |&result| Outcome::of_claim(result))
        });
    }

    fn remove(&mut self, route: Route, count: usize) {
        let filter = &self.scenario.filter;
        self.rng.shuffle(&mut self.owned);
        let keys = &self.owned.split_off(self.owned.len().saturating_sub(count));
        self.record(keys, |view| {
            let hits = match route {
                Route::Single => each(keys, |key| filter.remove(key)),
                Route::Pinned => each(keys, |key| view.remove(key)),
                Route::Batch => filter.remove_many(keys),
            };
            each(&hits, |&hit| Removed.or_missed(hit))
        });
    }

    fn contains(&mut self, route: Route, keys: &[u64]) {
        let filter = &self.scenario.filter;
        self.record(keys, |view| {
            let hits = match route {
                Route::Single => each(keys, |key| filter.contains(key)),
                Route::Pinned => each(keys, |key| view.contains(key)),
                Route::Batch => filter.contains_many(keys),
            };
            each(&hits, |&hit| Found.or_missed(hit))
        });
    }

    fn count(&mut self, route: Route, keys: &[u64]) {
        let filter = &self.scenario.filter;
        self.record(keys, |view| match route {
            Route::Pinned => each(keys, |key| Counted(view.count(key))),
            _ => each(keys, |key| Counted(filter.count(key))),
        });
    }

    fn len(&self) {
        let scenario = self.scenario;
        (scenario.history).survey(|| Some(Survey::Len(scenario.filter.len())));
    }

    /// It may fail below the capacity, as it must find a slot for each entry.
    fn merge_in(&mut self) {
        let scenario = self.scenario;
        self.record(&scenario.donated, |_| {
            let merged = scenario.filter.merge(&scenario.donor);
            vec![merged.map_or(RolledBack, |()| Added); scenario.donated.len()]
        });
    }

    fn union(&mut self) {
        let scenario = self.scenario;
        let mut keys = scenario.donated.clone();
        keys.dedup();
        self.record(&keys, |_| {
            let joined = scenario.filter.union(&scenario.donor);
            vec![joined.map_or(RolledBack, |()| Joined); keys.len()]
        });
    }

    fn merge_out(&self) {
        let scenario = self.scenario;
        let sink = scenario.filter.empty_like().unwrap();
        scenario.history.survey(|| {
            let merged = sink.merge(&scenario.filter).is_ok();
            assert!(merged || sink.is_empty(), "a failed merge adds nothing");
            merged.then(|| scenario.count_all(&sink))
        });
    }

    fn clone_filter(&self) {
        let scenario = self.scenario;
        (scenario.history).survey(|| Some(scenario.count_all(&scenario.filter.clone())));
    }

    fn clear(&mut self) {
        let scenario = self.scenario;
        self.record(&scenario.keys, |_| {
            scenario.filter.clear();
            vec![Cleared; scenario.keys.len()]
        });
    }
}

fn each<T, U>(items: &[T], call: impl FnMut(&T) -> U) -> Vec<U> {
    items.iter().map(call).collect()
}
