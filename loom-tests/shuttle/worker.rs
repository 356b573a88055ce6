//! One thread's random calls.

use fastrand::Rng;

use crate::history::Outcome::{self, *};
use crate::scenario::{HOT_KEYS, Scenario};
use crate::{InsertError, Pinned};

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

    /// Adds up to about half of the keys, but none of the hot ones.
    pub(crate) fn warm_up(&mut self) {
        let cold = &self.scenario.keys[HOT_KEYS..];
        let count = self.rng.usize(..=cold.len() / 2 + 1);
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
        let keys = Vec::from_iter((0..count).map(|_| self.pick_key()));
        match self.rng.u32(..100) {
            0..20 => self.insert(route, &keys),
            20..38 => self.insert_if_absent(route, &keys),
            38..58 => self.remove(route, count),
            58..68 => self.contains(route, &keys),
            // Looking at every key is what catches one in the middle of a move.
            68..82 => self.contains(route, &self.scenario.keys),
            82..86 => self.count(route, &keys),
            86..90 => self.merge_in(),
            90..92 => self.merge_out(),
            92..96 => self.clone_filter(),
            96..98 if self.scenario.clears => self.clear(),
            // A refusal is as good as a success: neither may change an answer.
            _ => _ = self.scenario.filter.reserve(self.rng.usize(..8)),
        }
    }

    fn pick_key(&mut self) -> u64 {
        let keys = &self.scenario.keys;
        let among = if self.rng.bool() {
            HOT_KEYS
        } else {
            keys.len()
        };
        keys[self.rng.usize(..among)]
    }

    fn record(&mut self, keys: &[u64], call: impl FnOnce(&mut Pinned<'_>) -> Vec<Option<Outcome>>) {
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
        let added = |result: Result<(), InsertError>| result.ok().map(|()| Added);
        self.record(keys, |view| match route {
            Route::Single => each(keys, |key| added(filter.insert(key))),
            Route::Pinned => each(keys, |key| added(view.insert(key))),
            Route::Batch => {
                let mut outcomes = vec![Some(Added); keys.len()];
                if let Err(error) = filter.insert_many(keys) {
                    for &(index, _) in error.refused() {
                        outcomes[index] = None;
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
            each(&results, |result| {
                result.ok().map(|won| if won { Won } else { Lost })
            })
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
            or_missed(&hits, Removed)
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
            or_missed(&hits, Found)
        });
    }

    fn count(&mut self, route: Route, keys: &[u64]) {
        let filter = &self.scenario.filter;
        self.record(keys, |view| match route {
            Route::Pinned => each(keys, |key| Some(Counted(view.count(key)))),
            _ => each(keys, |key| Some(Counted(filter.count(key)))),
        });
    }

    fn merge_in(&mut self) {
        let scenario = self.scenario;
        self.record(&scenario.donated, |_| {
            let outcome = scenario
                .filter
                .merge(&scenario.donor)
                .map_or(RolledBack, |()| Added);
            vec![Some(outcome); scenario.donated.len()]
        });
    }

    fn merge_out(&mut self) {
        let scenario = self.scenario;
        let sink = scenario.filter.empty_like().unwrap();
        self.record(&scenario.keys, |_| match sink.merge(&scenario.filter) {
            Ok(()) => scenario.count_all(&sink),
            Err(_) => {
                assert!(sink.is_empty(), "a failed merge adds nothing");
                vec![None; scenario.keys.len()]
            }
        });
    }

    fn clone_filter(&mut self) {
        let scenario = self.scenario;
        self.record(&scenario.keys, |_| {
            scenario.count_all(&scenario.filter.clone())
        });
    }

    fn clear(&mut self) {
        let scenario = self.scenario;
        self.record(&scenario.keys, |_| {
            scenario.filter.clear();
            vec![Some(Cleared); scenario.keys.len()]
        });
    }
}

fn each<T, U>(items: &[T], call: impl FnMut(&T) -> U) -> Vec<U> {
    items.iter().map(call).collect()
}

fn or_missed(hits: &[bool], outcome: Outcome) -> Vec<Option<Outcome>> {
    each(hits, |&hit| Some(if hit { outcome } else { Missed }))
}
