//! Sharded counters. All are Relaxed: they publish nothing, and are exact only at rest.

use std::sync::Arc;

use super::Counts;
use crate::error::{FailedInserts, InsertError};
use crate::sync::{
    CachePadded, Counter, OWNED_INDEXES, Ordering, assign_thread_index, thread_index,
};

/// A padded shard on x86-64 and AArch64.
const SHARD_BYTES: u64 = 128;

#[derive(Default)]
struct Sums {
    entries: Counter,
    twins: Counter,
    weight: Counter,
}

impl Sums {
    #[inline(always)]
    fn add(&self, change: Counts, add: impl Fn(&Counter, u64)) {
        let parts = [
            (&self.entries, change.entries),
            (&self.twins, change.twins),
            (&self.weight, change.weight),
        ];
        for (counter, amount) in parts {
            if amount != 0 {
                add(counter, amount.cast_unsigned());
            }
        }
    }
}

#[derive(Default)]
struct Shard {
    /// Written only by the thread whose index is this shard's.
    owned: Sums,
    /// Written by threads whose index has no shard.
    shared: Sums,
    kicks: Counter,
    longest_kick_path: Counter,
    full: Counter,
    too_many_copies: Counter,
    crowded: Counter,
    out_of_memory: Counter,
}

/// Boxed apart from the reference count, which would otherwise be padded to a shard's size.
struct Shards(Box<[CachePadded<Shard>]>);

pub(crate) struct Counters {
    shards: Arc<Shards>,
    /// The shards of smaller tables, which a thread with an old view may still add to.
    retired: Vec<Arc<Shards>>,
}

impl Counters {
    pub(crate) fn new(buckets: u64) -> Self {
        let shards = (0..Self::shards_for(buckets)).map(|_| CachePadded::default());
        Self {
            shards: Arc::new(Shards(shards.collect())),
            retired: Vec::new(),
        }
    }

    /// The square root keeps a small filter small. A million keys get 32 shards.
    pub(crate) fn bytes_for(buckets: u64) -> u64 {
        SHARD_BYTES << (buckets.isqrt() / 8).clamp(2, OWNED_INDEXES as u64).ilog2()
    }

    /// Wider padding means fewer shards, so that a budget buys the same table on every platform.
    fn shards_for(buckets: u64) -> usize {
        1 << (Self::bytes_for(buckets) as usize / size_of::<CachePadded<Shard>>()).ilog2()
    }

    /// The same counts, with enough shards for a table of this size.
    pub(super) fn widened(&self, buckets: u64) -> Self {
        let mut retired = self.retired.clone();
        if Self::shards_for(buckets) <= self.shards.0.len() {
            return Self {
                shards: Arc::clone(&self.shards),
                retired,
            };
        }
        retired.push(Arc::clone(&self.shards));
        Self {
            retired,
            ..Self::new(buckets)
        }
    }

    #[inline(always)]
    pub(crate) fn add(&self, change: Counts) {
        match self.shards.0.get(thread_index()) {
            // No other thread writes these, so a load and a store do for a locked add.
            Some(shard) => shard.owned.add(change, |counter, amount| {
                let sum = counter.load(Ordering::Relaxed).wrapping_add(amount);
                counter.store(sum, Ordering::Relaxed);
            }),
            None => self.add_shared(change.entries, change.twins, change.weight),
        }
    }

    /// Takes the fields one by one, which keeps them in registers at the call.
    #[cold]
    fn add_shared(&self, entries: i64, twins: i64, weight: i64) {
        self.nearest_shard().shared.add(
            Counts {
                entries,
                twins,
                weight,
            },
            increase,
        );
    }

    #[inline]
    pub(super) fn kicked(&self, moves: u64) {
        let shard = self.nearest_shard();
        increase(&shard.kicks, moves);
        if shard.longest_kick_path.load(Ordering::Relaxed) < moves {
            shard.longest_kick_path.fetch_max(moves, Ordering::Relaxed);
        }
    }

    pub(super) fn refused(&self, cause: InsertError) {
        let shard = self.nearest_shard();
        let counter = match cause {
            InsertError::Full => &shard.full,
            InsertError::TooManyCopies => &shard.too_many_copies,
            InsertError::Crowded => &shard.crowded,
            InsertError::OutOfMemory => &shard.out_of_memory,
        };
        increase(counter, 1);
    }

    #[inline]
    fn nearest_shard(&self) -> &Shard {
        &self.shards.0[assign_thread_index() & (self.shards.0.len() - 1)]
    }

    pub(crate) fn counts(&self) -> Counts {
        let sum = |counter: fn(&Sums) -> &Counter| {
            let owned = self.sum(|shard| counter(&shard.owned));
            owned
                .wrapping_add(self.sum(|shard| counter(&shard.shared)))
                .cast_signed()
        };
        Counts {
            entries: sum(|sums| &sums.entries),
            twins: sum(|sums| &sums.twins),
            weight: sum(|sums| &sums.weight),
        }
    }

    pub(crate) fn kicks(&self) -> u64 {
        self.sum(|shard| &shard.kicks)
    }

    pub(crate) fn longest_kick_path(&self) -> u64 {
        self.values(|shard| &shard.longest_kick_path)
            .fold(0, u64::max)
    }

    pub(crate) fn failed_inserts(&self) -> FailedInserts {
        FailedInserts {
            full: self.sum(|shard| &shard.full),
            too_many_copies: self.sum(|shard| &shard.too_many_copies),
            crowded: self.sum(|shard| &shard.crowded),
            out_of_memory: self.sum(|shard| &shard.out_of_memory),
        }
    }

    fn all_shards(&self) -> impl Iterator<Item = &CachePadded<Shard>> {
        self.retired
            .iter()
            .chain([&self.shards])
            .flat_map(|shards| shards.0.iter())
    }

    fn values(&self, counter: impl Fn(&Shard) -> &Counter) -> impl Iterator<Item = u64> {
        self.all_shards()
            .map(move |shard| counter(shard).load(Ordering::Relaxed))
    }

    fn sum(&self, counter: impl Fn(&Shard) -> &Counter) -> u64 {
        self.values(counter).fold(0, u64::wrapping_add)
    }
}

#[inline]
fn increase(counter: &Counter, amount: u64) {
    counter.fetch_add(amount, Ordering::Relaxed);
}
