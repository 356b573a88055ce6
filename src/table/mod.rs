//! The protocol on atomic bucket words. `docs/design.md` gives the whole argument.
//!
//! A table has a left and a right half, and each key has one bucket in each. Keys with the same
//! tag and the same buckets form a *class*. The code cites these invariants:
//!
//! 1. An entry is in exactly one bucket, or else in the hand of a mover, who has locked its kick
//!    word, named its class there, and keeps a held slot for it.
//! 2. Every unlock of a kick word changes it.
//! 3. Everybody reads the left bucket first, and a remove takes from the left bucket first.
//! 4. Every write to a live bucket is a Release read-modify-write, and every read is Acquire.
//! 5. In a frozen table no entry moves and no slot is held.
//! 6. Nobody waits for anything while holding a kick or claim lock.

mod address;
mod batch;
mod calls;
mod census;
mod driver;
mod freeze;
pub(crate) mod kick;
mod observe;
mod pour;
mod search;
mod store;
mod stripe;
mod tally;

pub(crate) use self::address::{Locate, Place, Resident};
pub(crate) use self::batch::run_batch;
pub(crate) use self::calls::{Contains, Count, Insert, InsertIfAbsent, Remove};
pub(crate) use self::census::Census;
pub(crate) use self::driver::{Call, Setback, persist};
pub(crate) use self::freeze::{Exclusive, Frozen};
pub(crate) use self::search::MAX_KICKS;
pub(crate) use self::store::{Store, View};
pub(crate) use self::tally::Tally;

use self::freeze::Gate;
use self::stripe::Stripes;
use crate::bucket::Codec;
use crate::error::OutOfMemory;
use crate::memory::Words;
use crate::sync::{AtomicU64, Ordering};

/// Counted for the fields of a table or a filter: a round number, the same on every platform.
pub(crate) const STRUCT_BYTES: u64 = 640;

/// The size of a table, and the limits that go with it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blueprint {
    /// The number of buckets in each half. At least 1.
    pub(crate) half: u64,
    /// How many entries are promised to fit.
    pub(crate) capacity: u64,
    /// With fewer entries than this, a lack of room is the fault of the keys.
    pub(crate) crowded_below: u64,
    /// What a new entry adds to the tally's weight. It halves when the table doubles.
    pub(crate) unit_weight: u64,
    pub(crate) max_kicks: u32,
}

impl Blueprint {
    pub(crate) fn buckets(&self) -> u64 {
        2 * self.half
    }

    /// How many more entries are promised to fit in a table that holds `census`.
    pub(crate) fn room(&self, census: Census) -> u64 {
        self.capacity.saturating_sub(census.used_slots())
    }
}

pub(crate) struct Table<C> {
    codec: C,
    blueprint: Blueprint,
    /// See [`address::grown_bits`].
    grown_bits: u64,
    /// The left half, then the right half.
    buckets: Words,
    stripes: Stripes,
    tally: Tally,
    gate: Gate,
}

impl<C: Codec> Table<C> {
    /// An empty table that is meant to fill up soon.
    pub(crate) fn new(codec: C, blueprint: Blueprint) -> Result<Self, OutOfMemory> {
        let table = Self::with_tally(codec, blueprint, Tally::new(blueprint.buckets()))?;
        table.prefer_huge_pages();
        Ok(table)
    }

    /// An empty table that will take over this one's entries, and so carries on its tally.
    pub(crate) fn successor(&self, blueprint: Blueprint) -> Result<Self, OutOfMemory> {
        // No huge pages yet: the first touch of one can stall a writer for tens of milliseconds.
        Self::with_tally(
            self.codec,
            blueprint,
            self.tally.widened(blueprint.buckets()),
        )
    }

    fn with_tally(codec: C, blueprint: Blueprint, tally: Tally) -> Result<Self, OutOfMemory> {
        assert!(blueprint.half > 0);
        let buckets = blueprint.buckets();
        Ok(Self {
            codec,
            blueprint,
            grown_bits: address::grown_bits(blueprint.half),
            buckets: allocate(buckets)?,
            stripes: Stripes::new(buckets)?,
            tally,
            gate: Gate::new(),
        })
    }

    /// Pages that are in use already are merged by the kernel, in its own time.
    pub(crate) fn prefer_huge_pages(&self) {
        self.buckets.prefer_huge_pages();
    }

    #[inline(always)]
    pub(crate) fn codec(&self) -> &C {
        &self.codec
    }

    #[inline(always)]
    pub(crate) fn blueprint(&self) -> &Blueprint {
        &self.blueprint
    }

    #[inline(always)]
    pub(crate) fn buckets(&self) -> &[AtomicU64] {
        &self.buckets
    }

    #[inline(always)]
    pub(crate) fn tally(&self) -> &Tally {
        &self.tally
    }

    /// How many keys fit. A growable table notices late that it is full, and twins take room in it.
    pub(crate) fn capacity(&self) -> u64 {
        if !C::GROWS {
            return self.blueprint.capacity;
        }
        let census = self.tally.census();
        census.len() + self.blueprint.room(census)
    }

    /// Whether `additional` more entries are promised to fit.
    pub(crate) fn has_room_for(&self, additional: u64) -> bool {
        additional <= self.blueprint.room(self.tally.census())
    }

    /// Fills the buckets from `first` on, in a table that no other thread has seen yet. The caller
    /// sees to the tally.
    #[inline(always)]
    pub(crate) fn restore(&mut self, first: usize, words: impl Iterator<Item = u64>) {
        for (bucket, word) in self.buckets[first..].iter().zip(words) {
            // Relaxed: whatever shares the table later also publishes its contents.
            bucket.store(word, Ordering::Relaxed);
        }
    }
}

/// What a table of this many buckets takes, apart from its tally, which tables may share.
pub(crate) fn table_bytes(buckets: u64) -> u64 {
    STRUCT_BYTES + (buckets + Stripes::words_for(buckets)) * size_of::<u64>() as u64
}

pub(crate) fn allocate(words: u64) -> Result<Words, OutOfMemory> {
    let bytes = words.saturating_mul(size_of::<u64>() as u64);
    let words = usize::try_from(words).ok().and_then(Words::zeroed);
    words.ok_or(OutOfMemory { bytes })
}

#[inline(always)]
pub(crate) fn read(bucket: &AtomicU64) -> u64 {
    // Acquire pairs with `try_write`. Whoever sees a mover's write then sees its kick word locked,
    // and whoever sees a remove from the right bucket sees what came before it in the left one.
    bucket.load(Ordering::Acquire)
}

/// Changes a bucket, unless somebody else has changed it since it was read as `seen`.
#[inline(always)]
pub(crate) fn try_write(bucket: &AtomicU64, seen: u64, new: u64) -> bool {
    // Release pairs with `read`. A failure is Relaxed, as the caller then reads again.
    bucket
        .compare_exchange(seen, new, Ordering::Release, Ordering::Relaxed)
        .is_ok()
}
