//! One thread's calls on the filter, each counted and checked.

use std::hint::black_box;

use cuculus::CuckooFilter;

use crate::filter::Filter;
use crate::key_set::Key;
use crate::tally::Tally;

/// One look-up in this many is timed, as reading the clock costs more than the call. Being odd,
/// it samples hits and misses alike where they alternate.
const SAMPLE_INTERVAL: u32 = 33;

/// Goes round a slice of keys for ever.
struct Cursor<'a> {
    keys: &'a [Key],
    index: usize,
}

impl<'a> Cursor<'a> {
    fn anywhere_in(keys: &'a [Key]) -> Self {
        Self {
            keys,
            index: fastrand::usize(..keys.len()),
        }
    }

    #[inline]
    fn next(&mut self) -> &'a Key {
        self.index += 1;
        if self.index == self.keys.len() {
            self.index = 0;
        }
        &self.keys[self.index]
    }
}

pub struct Worker<'a, F = CuckooFilter> {
    filter: &'a F,
    steady: Cursor<'a>,
    absent: Cursor<'a>,
    times_every_call: bool,
    untimed_look_ups_left: u32,
    pub tally: Tally,
    /// The keys that this thread is to answer for at the end.
    pub held: Vec<&'a Key>,
}

impl<'a, F: Filter> Worker<'a, F> {
    /// The `steady` keys are in the filter, and nobody will remove them.
    pub fn new(
        filter: &'a F,
        steady: &'a [Key],
        absent: &'a [Key],
        times_every_call: bool,
    ) -> Self {
        Self {
            filter,
            steady: Cursor::anywhere_in(steady),
            absent: Cursor::anywhere_in(absent),
            times_every_call,
            untimed_look_ups_left: 0,
            tally: Tally::default(),
            held: Vec::new(),
        }
    }

    #[inline]
    pub fn check_steady_key(&mut self) {
        let key = self.steady.next();
        self.check(key);
    }

    /// Looks up a key that this thread knows to be present.
    #[inline]
    pub fn check(&mut self, key: &Key) {
        self.tally.faults.false_negatives += u64::from(!self.contains(key));
    }

    #[inline]
    pub fn look_up_absent_key(&mut self) {
        let key = self.absent.next();
        black_box(self.contains(key));
    }

    #[inline]
    fn contains(&mut self, key: &Key) -> bool {
        self.tally.operations += 1;
        if self.untimed_look_ups_left > 0 && !self.times_every_call {
            self.untimed_look_ups_left -= 1;
            return self.filter.contains(key);
        }
        self.untimed_look_ups_left = SAMPLE_INTERVAL - 1;
        self.tally.look_ups.record(|| self.filter.contains(key))
    }

    /// Whether this call added the key.
    #[inline]
    pub fn insert_if_absent(&mut self, key: &Key) -> bool {
        let result = self.filter.insert_if_absent(key);
        self.tally.operations += 1;
        self.tally.faults.refused_inserts += u64::from(result.is_err());
        result == Ok(true)
    }
}

impl<'a> Worker<'a> {
    /// Whether the key was accepted.
    #[inline]
    pub fn insert(&mut self, key: &Key) -> bool {
        let insert = || self.filter.insert(key).is_ok();
        let accepted = if self.times_every_call {
            self.tally.inserts.record(insert)
        } else {
            insert()
        };
        self.tally.operations += 1;
        self.tally.faults.refused_inserts += u64::from(!accepted);
        accepted
    }

    /// Removes a key that this thread knows to be present.
    #[inline]
    pub fn remove(&mut self, key: &Key) {
        self.tally.operations += 1;
        self.tally.faults.false_negatives += u64::from(!self.filter.remove(key));
    }

    /// Returns the keys that were accepted.
    pub fn insert_many(&mut self, keys: &'a [Key]) -> Vec<&'a Key> {
        let mut accepted: Vec<_> = keys.iter().collect();
        self.tally.operations += keys.len() as u64;
        if let Err(error) = self.filter.insert_many(keys) {
            for &(index, _) in error.refused().iter().rev() {
                accepted.remove(index);
                self.tally.faults.refused_inserts += 1;
            }
        }
        accepted
    }

    /// Looks up keys that this thread knows to be present.
    pub fn contains_many(&mut self, keys: &[&Key]) {
        self.expect_all(&self.filter.contains_many(keys));
    }

    /// Removes keys that this thread knows to be present.
    pub fn remove_many(&mut self, keys: &[&Key]) {
        self.expect_all(&self.filter.remove_many(keys));
    }

    fn expect_all(&mut self, answers: &[bool]) {
        self.tally.operations += answers.len() as u64;
        self.tally.faults.false_negatives += answers.iter().filter(|&&found| !found).count() as u64;
    }
}
