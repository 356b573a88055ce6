//! The timed loops, compiled once for each filter, behind one type that hides which.

use std::time::Duration;

use crate::adapter::{Adapter, Calls};
use crate::timing::{Timed, race, shares, time};

/// A single-key call.
#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    /// Adds a copy of the key.
    Insert,
    /// Adds the key unless it seems present.
    InsertIfAbsent,
    /// Looks the key up.
    Contains,
    /// Takes a copy of the key.
    Remove,
}

/// One line of a script of mixed calls.
pub struct Step<K> {
    /// What to do.
    pub call: Call,
    /// What to do it with.
    pub key: K,
}

/// A filter under test. As a `dyn`, it costs one indirect call for a whole loop.
pub trait Subject<K>: Send + Sync {
    /// Makes `call` with each key, and counts the calls that gave `true`.
    fn run(&self, call: Call, keys: &[K]) -> usize;

    /// Follows `script`, and counts the writes that failed.
    fn follow(&self, script: &[Step<K>]) -> usize;

    /// Inserts the keys, timing each, and returns the longest time.
    fn slowest_insert(&self, keys: &[K]) -> Duration;

    /// The memory that the filter says it holds.
    fn memory_bytes(&self) -> usize;
}

impl<K: Sync> dyn Subject<K> + '_ {
    /// Times [`Subject::run`] with the keys shared out among `threads`.
    pub fn time(&self, call: Call, keys: &[K], threads: usize) -> Timed<usize> {
        let Timed { output, elapsed } = race(shares(keys, threads), |keys| self.run(call, keys));
        let output = output.into_iter().sum();
        Timed { output, elapsed }
    }
}

impl<K, A: Adapter<K>> Subject<K> for A {
    fn run(&self, call: Call, keys: &[K]) -> usize {
        let mut view = self.view();
        match call {
            Call::Insert => count_true(keys, |key| view.insert(key)),
            Call::InsertIfAbsent => count_true(keys, |key| view.insert_if_absent(key)),
            Call::Contains => count_true(keys, |key| view.contains(key)),
            Call::Remove => count_true(keys, |key| view.remove(key)),
        }
    }

    fn follow(&self, script: &[Step<K>]) -> usize {
        let mut view = self.view();
        let mut found = 0;
        let failed = count_true(script, |Step { call, key }| match call {
            Call::Insert => !view.insert(key),
            Call::InsertIfAbsent => !view.insert_if_absent(key),
            Call::Remove => !view.remove(key),
            Call::Contains => {
                found += usize::from(view.contains(key));
                false
            }
        });
        std::hint::black_box(found);
        failed
    }

    fn slowest_insert(&self, keys: &[K]) -> Duration {
        let mut view = self.view();
        let times = keys.iter().map(|key| time(|| view.insert(key)).elapsed);
        times.max().unwrap_or_default()
    }

    fn memory_bytes(&self) -> usize {
        self.bytes()
    }
}

/// Counts the calls that give `true`. Never inlined, so that each loop has the registers to itself.
#[inline(never)]
pub fn count_true<T>(items: &[T], mut call: impl FnMut(&T) -> bool) -> usize {
    items.iter().map(|item| usize::from(call(item))).sum()
}
