//! A table's counts, sharded by thread.
//!
//! Entries that come and entries that go are summed apart, and both sums only rise. So a reader can
//! choose which way to be wrong while other threads write, by which sum it reads first. For that,
//! their stores are Release and their loads Acquire: an entry's going is counted after its coming.
//! The other counters are Relaxed, as nothing is read in step with them.

use std::sync::Arc;

use super::{Amount, Counts};
use crate::error::{FailedInserts, InsertError};
use crate::sync::{
    Counter, OWNED_INDEXES, Ordering, assign_thread_index, indexes_in_use, thread_index,
};

const SHARD_BYTES: u64 = 128;
/// The two counts of an `Arc`.
const HEADER_BYTES: u64 = 16;

#[derive(Clone, Copy)]
enum Flow {
    In,
    Out,
}

#[derive(Default)]
struct Sum {
    entries: Counter,
    weight: Counter,
}

/// What every insert and remove writes comes first, so shards need no alignment to keep it on
/// cache lines of its own.
#[derive(Default)]
#[repr(C)]
struct Shard {
    /// For each [`Flow`]. Written only by the thread whose index is this shard's.
    owned: [Sum; 2],
    /// The same, for threads whose index has no shard.
    shared: [Sum; 2],
    kicks: Counter,
    longest_kick_path: Counter,
    /// These two are used in the first shard only.
    twins: Counter,
    duplicates: Counter,
    full: Counter,
    too_many_copies: Counter,
    crowded: Counter,
    out_of_memory: Counter,
}

#[derive(Clone)]
pub(crate) struct Counters {
    shards: Arc<[Shard]>,
    /// Those of a smaller table, which a thread with an old view may still add to.
    older: Option<Arc<Counters>>,
}

impl Counters {
    pub(crate) fn new(shards: u64) -> Self {
        Self {
            shards: (0..shards).map(|_| Shard::default()).collect(),
            older: None,
        }
    }

    /// The square root keeps a small filter small: a million keys get 32 shards, and only a tiny
    /// one has no second. A table that `grows` keeps those of its smaller sizes too, so it gets
    /// half as many.
    pub(crate) fn shards_for(buckets: u64, grows: bool) -> u64 {
        let fewest = if buckets < 128 { 1 } else { 2 };
        let shards = 1
            << (buckets.isqrt() / 8)
                .clamp(fewest, OWNED_INDEXES as u64)
                .ilog2();
        if grows && shards > 2 {
            shards / 2
        } else {
            shards
        }
    }

    /// If the table `grows`, this counts the shards of every smaller size.
    pub(crate) fn bytes_for(buckets: u64, grows: bool) -> u64 {
        let shards = Self::shards_for(buckets, grows);
        // Each older set is half as large, and sits in an `Arc` of its own, with three words.
        let older =
            (shards - 1) * SHARD_BYTES + u64::from(shards.ilog2()) * (2 * HEADER_BYTES + 24);
        HEADER_BYTES + shards * SHARD_BYTES + if grows { older } else { 0 }
    }

    /// The same counts, with at least this many shards.
    pub(super) fn widened(&self, shards: u64) -> Self {
        if shards <= self.shards.len() as u64 {
            return self.clone();
        }
        Self {
            older: Some(Arc::new(self.clone())),
            ..Self::new(shards)
        }
    }

    #[inline(always)]
    pub(crate) fn added(&self, amount: Amount) {
        self.count(Flow::In, amount);
    }

    #[inline(always)]
    pub(crate) fn removed(&self, amount: Amount) {
        self.count(Flow::Out, amount);
    }

    #[inline(always)]
    fn count(&self, flow: Flow, Amount { entries, weight }: Amount) {
        let Some(shard) = self.shards.get(thread_index()) else {
            return self.count_shared(flow, entries, weight);
        };
        // No other thread writes these, so a Relaxed load and a store do for a locked add.
        let add = |counter: &Counter, amount: u64| {
            counter.store(
                counter.load(Ordering::Relaxed).wrapping_add(amount),
                Ordering::Release,
            );
        };
        let sum = &shard.owned[flow as usize];
        add(&sum.entries, entries);
        if weight != 0 {
            add(&sum.weight, weight);
        }
    }

    /// Takes the fields one by one, which keeps them in registers at the call.
    #[cold]
    fn count_shared(&self, flow: Flow, entries: u64, weight: u64) {
        let sum = &self.nearest_shard().shared[flow as usize];
        sum.entries.fetch_add(entries, Ordering::Release);
        if weight != 0 {
            sum.weight.fetch_add(weight, Ordering::Release);
        }
    }

    /// Counts twins that take slots of their own, as a split makes them.
    pub(crate) fn add_twins(&self, twins: u64) {
        increase(&self.shards[0].twins, twins);
    }

    /// Says that so many of the entries that were counted as added are twins.
    pub(crate) fn call_twins(&self, twins: u64) {
        self.removed(Amount {
            entries: twins,
            weight: 0,
        });
        self.add_twins(twins);
    }

    pub(crate) fn add_duplicates(&self, change: i64) {
        increase(&self.shards[0].duplicates, change.cast_unsigned());
    }

    /// Counts the emptying of the table, which `taken` came out of. The caller holds the gate.
    pub(super) fn cleared(&self, taken: Amount) {
        let twins = self.in_first_shards(|shard| &shard.twins);
        self.add_twins(twins.wrapping_neg());
        self.removed(Amount {
            entries: taken.entries.wrapping_sub(twins),
            ..taken
        });
        let duplicates = self.in_first_shards(|shard| &shard.duplicates);
        self.add_duplicates(duplicates.wrapping_neg().cast_signed());
    }

    #[inline]
    pub(super) fn kicked(&self, moves: u64) {
        let shard = self.nearest_shard();
        // Not a locked add, which would slow every kick. Threads that share a shard may lose a few.
        shard.kicks.store(
            shard.kicks.load(Ordering::Relaxed) + moves,
            Ordering::Relaxed,
        );
        if shard.longest_kick_path.load(Ordering::Relaxed) < moves {
            shard.longest_kick_path.fetch_max(moves, Ordering::Relaxed);
        }
    }

    pub(crate) fn refused(&self, cause: InsertError) {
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
        &self.shards[assign_thread_index() & (self.shards.len() - 1)]
    }

    /// No more than the table held, or was being given, at some moment of the call. A filter grows
    /// and refuses by this.
    pub(crate) fn at_least(&self) -> Counts {
        let added = self.sum(Flow::In);
        self.counts(added, self.sum(Flow::Out))
    }

    /// No less than the table held at any moment while `meanwhile` ran.
    pub(crate) fn at_most<T>(&self, meanwhile: impl FnOnce() -> T) -> (Counts, T) {
        let removed = self.sum(Flow::Out);
        let output = meanwhile();
        (self.counts(self.sum(Flow::In), removed), output)
    }

    fn counts(&self, added: Amount, removed: Amount) -> Counts {
        let (net, twins) = (added - removed, self.in_first_shards(|shard| &shard.twins));
        Counts {
            entries: not_negative(net.entries.wrapping_add(twins)),
            twins,
            duplicates: self.duplicates(),
            weight: not_negative(net.weight),
        }
    }

    fn sum(&self, flow: Flow) -> Amount {
        let mut total = Amount::default();
        for shard in self.shards_in_use() {
            for sum in [&shard.owned[flow as usize], &shard.shared[flow as usize]] {
                total += Amount {
                    entries: sum.entries.load(Ordering::Acquire),
                    weight: sum.weight.load(Ordering::Acquire),
                };
            }
        }
        total
    }

    pub(crate) fn duplicates(&self) -> u64 {
        not_negative(self.in_first_shards(|shard| &shard.duplicates))
    }

    pub(crate) fn kicks(&self) -> u64 {
        self.values(|shard| &shard.kicks).sum()
    }

    pub(crate) fn longest_kick_path(&self) -> u64 {
        self.values(|shard| &shard.longest_kick_path)
            .fold(0, u64::max)
    }

    pub(crate) fn failed_inserts(&self) -> FailedInserts {
        FailedInserts {
            full: self.values(|shard| &shard.full).sum(),
            too_many_copies: self.values(|shard| &shard.too_many_copies).sum(),
            crowded: self.values(|shard| &shard.crowded).sum(),
            out_of_memory: self.values(|shard| &shard.out_of_memory).sum(),
        }
    }

    fn generations(&self) -> impl Iterator<Item = &[Shard]> {
        std::iter::successors(Some(self), |counters| counters.older.as_deref())
            .map(|counters| &*counters.shards)
    }

    fn shards_in_use(&self) -> impl Iterator<Item = &Shard> {
        let in_use = indexes_in_use();
        self.generations()
            .flat_map(move |shards| shards.iter().take(in_use))
    }

    fn values(&self, counter: impl Fn(&Shard) -> &Counter) -> impl Iterator<Item = u64> {
        self.shards_in_use()
            .map(move |shard| counter(shard).load(Ordering::Relaxed))
    }

    fn in_first_shards(&self, counter: impl Fn(&Shard) -> &Counter) -> u64 {
        let values = self
            .generations()
            .map(|shards| counter(&shards[0]).load(Ordering::Relaxed));
        values.fold(0, u64::wrapping_add)
    }
}

#[inline]
fn increase(counter: &Counter, amount: u64) {
    counter.fetch_add(amount, Ordering::Relaxed);
}

/// A difference of wrapping sums, or 0 if a race has left it negative.
fn not_negative(difference: u64) -> u64 {
    difference.cast_signed().max(0).cast_unsigned()
}
