//! The calls on a slice of keys.

use super::CuckooFilter;
use super::kind::with_owner;
use super::runner::Runner;
use crate::error::{BatchError, InsertError};
use crate::key::Key;
use crate::table::{Call, Contains, Insert, InsertIfAbsent, Remove, run_batch};

/// A batch fetches the buckets of many keys at once, which in a table beyond the cache is about
/// twice as fast as a loop, or more. It is not atomic: each key is a call of its own.
impl CuckooFilter {
    /// [`contains`](Self::contains) for each key.
    ///
    /// ```
    /// let filter = cuculus::CuckooFilter::new(1_000, 1e-8)?;
    /// filter.insert_many(&["owl", "wren"])?;
    /// assert_eq!(filter.contains_many(&["wren", "swift"]), [true, false]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn contains_many<K: Key>(&self, keys: &[K]) -> Vec<bool> {
        self.collect(Contains, keys, false)
    }

    /// [`remove`](Self::remove) for each key.
    pub fn remove_many<K: Key>(&self, keys: &[K]) -> Vec<bool> {
        self.collect(Remove, keys, false)
    }

    /// [`insert_if_absent`](Self::insert_if_absent) for each key. Of equal keys, the first wins.
    #[must_use = "a key may have been refused"]
    pub fn insert_many_if_absent<K: Key>(&self, keys: &[K]) -> Vec<Result<bool, InsertError>> {
        self.collect(InsertIfAbsent, keys, Ok(false))
    }

    /// [`insert`](Self::insert) for each key, in any order.
    ///
    /// # Errors
    ///
    /// If any key is refused. Every key is still tried, and the error lists those refused.
    pub fn insert_many<K: Key>(&self, keys: &[K]) -> Result<(), BatchError> {
        BatchError::unless_empty(self.refusals(Insert, keys, 0))
    }
}

impl Runner for CuckooFilter {
    #[inline(always)]
    fn run<Op: Call, K: Key>(&self, call: Op, keys: &[K], emit: impl FnMut(usize, Op::Output)) {
        let hash = |key: &K| self.hasher.hash(key);
        with_owner!(&self.kind, |owner| run_batch(call, owner, keys, hash, emit));
    }
}
