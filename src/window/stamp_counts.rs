//! How many keys have each stamp, sharded by thread. All Relaxed: it only serves `len`.

use crate::bucket::Stamp;
use crate::sync::{Counter, Ordering, assign_thread_index, indexes_in_use, thread_index};

type ByStamp = [Counter; Stamp::COUNT];

/// The rarely used half keeps the halves that threads own on different cache lines.
#[derive(Default)]
struct Shard {
    /// Written only by the thread whose index is this shard's.
    owned: ByStamp,
    shared: ByStamp,
}

pub(super) struct StampCounts(Box<[Shard]>);

impl StampCounts {
    pub(super) fn new(shards: u64) -> Self {
        Self((0..shards).map(|_| Shard::default()).collect())
    }

    #[inline(always)]
    pub(super) fn add(&self, stamp: Stamp, change: i64) {
        match self.0.get(thread_index()) {
            Some(shard) => {
                let count = &shard.owned[stamp.index()];
                count.store(
                    count.load(Ordering::Relaxed).wrapping_add_signed(change),
                    Ordering::Relaxed,
                );
            }
            None => self.add_shared(stamp, change),
        }
    }

    #[cold]
    fn add_shared(&self, stamp: Stamp, change: i64) {
        let shard = &self.0[assign_thread_index() % self.0.len()];
        shard.shared[stamp.index()].fetch_add(change.cast_unsigned(), Ordering::Relaxed);
    }

    fn sum(&self, stamp: Stamp) -> i64 {
        let counts = self
            .0
            .iter()
            .take(indexes_in_use())
            .flat_map(|shard| [&shard.owned, &shard.shared]);
        counts.fold(0, |sum, counts| {
            sum.wrapping_add_unsigned(counts[stamp.index()].load(Ordering::Relaxed))
        })
    }

    pub(super) fn get(&self, stamp: Stamp) -> u64 {
        // Renewing a twin takes one from a stamp that never counted it.
        self.sum(stamp).max(0).cast_unsigned()
    }

    pub(super) fn set(&self, stamp: Stamp, keys: u64) {
        self.add(stamp, keys.cast_signed().wrapping_sub(self.sum(stamp)));
    }
}
