//! The batch calls on rayon's pool.

use rayon::prelude::*;

use super::CuckooFilter;
use super::runner::Runner;
use crate::error::BatchError;
use crate::key::Key;
use crate::table::{Call, Contains, Insert, Remove};

/// Tens of microseconds of work: worth waking a thread for, and fine enough to share out evenly.
const KEYS_PER_TASK: usize = 8192;

/// The batch calls, shared out over the current rayon pool. They need the feature `rayon`, which is
/// on by default.
impl CuckooFilter {
    /// [`contains_many`](Self::contains_many) in parallel.
    #[must_use]
    pub fn par_contains<K: Key + Sync>(&self, keys: &[K]) -> Vec<bool> {
        self.par_answer(Contains, keys)
    }

    /// [`remove_many`](Self::remove_many) in parallel.
    pub fn par_remove<K: Key + Sync>(&self, keys: &[K]) -> Vec<bool> {
        self.par_answer(Remove, keys)
    }

    /// [`insert_many`](Self::insert_many) in parallel.
    ///
    /// ```
    /// let keys: Vec<u64> = (0..100_000).collect();
    /// let filter = cuculus::CuckooFilter::new(keys.len(), 0.001)?;
    /// filter.par_insert(&keys)?;
    /// assert!(filter.par_contains(&keys).iter().all(|&found| found));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If any key is refused. Every key is still tried, and the error lists those refused.
    pub fn par_insert<K: Key + Sync>(&self, keys: &[K]) -> Result<(), BatchError> {
        let tasks = keys.par_chunks(KEYS_PER_TASK).enumerate();
        let refused =
            tasks.flat_map_iter(|(task, keys)| self.refusals(Insert, keys, task * KEYS_PER_TASK));
        BatchError::unless_empty(refused.collect())
    }

    fn par_answer<Op: Call<Output = bool> + Sync, K: Key + Sync>(
        &self,
        call: Op,
        keys: &[K],
    ) -> Vec<bool> {
        let mut answers = vec![false; keys.len()];
        keys.par_chunks(KEYS_PER_TASK)
            .zip(answers.par_chunks_mut(KEYS_PER_TASK))
            .for_each(|(keys, answers)| self.answer(call, keys, answers));
        answers
    }
}
