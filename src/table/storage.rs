//! What a table is made of, and the one way to read and to write a bucket.

use super::gate::Gate;
use super::undo::UndoLogs;
use super::{Counters, Geometry, Stripes};
use crate::bucket::Codec;
use crate::error::OutOfMemory;
use crate::memory::Words;
use crate::sync::{AtomicU64, Ordering};

/// The buckets in the smallest page of any system.
const PAGE_BUCKETS: usize = 512;

/// 8 MiB of buckets.
const CACHED_BUCKETS: usize = 1 << 20;

pub(crate) struct Table<C> {
    codec: C,
    geometry: Geometry,
    /// The left half, then the right half.
    buckets: Words,
    stripes: Stripes,
    counters: Counters,
    gate: Gate,
    undo_logs: UndoLogs,
}

impl<C: Codec> Table<C> {
    /// An empty table that is meant to fill up soon.
    pub(crate) fn new(codec: C, geometry: Geometry) -> Result<Self, OutOfMemory> {
        let counters = Counters::new(Counters::shards_for(geometry.buckets(), C::HAS_TAILS));
        let table = Self::with_counters(codec, geometry, counters)?;
        table.prefer_huge_pages();
        Ok(table)
    }

    /// An empty table that will take over this one's entries, and so carries on its counters.
    pub(crate) fn successor(&self, geometry: Geometry) -> Result<Self, OutOfMemory> {
        let counters = self
            .counters
            .widened(Counters::shards_for(geometry.buckets(), true));
        // No huge pages yet: the first touch of one can stall a writer for tens of milliseconds.
        Self::with_counters(self.codec, geometry, counters)
    }

    fn with_counters(
        codec: C,
        geometry: Geometry,
        counters: Counters,
    ) -> Result<Self, OutOfMemory> {
        // Unchecked indexing relies on there being `2 * half` buckets, and at least two.
        assert!(geometry.half > 0);
        Ok(Self {
            codec,
            geometry,
            buckets: Words::zeroed(geometry.buckets())?,
            stripes: Stripes::new(geometry.buckets())?,
            counters,
            gate: Gate::new(),
            undo_logs: UndoLogs::new(),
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
    pub(crate) fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    #[inline(always)]
    pub(crate) fn buckets(&self) -> &[AtomicU64] {
        &self.buckets
    }

    /// Whether prefetching for a kick saves more than it costs.
    #[inline(always)]
    pub(super) fn is_beyond_cache(&self) -> bool {
        self.buckets.len() > CACHED_BUCKETS
    }

    #[inline(always)]
    pub(super) fn stripes(&self) -> &Stripes {
        &self.stripes
    }

    #[inline(always)]
    pub(crate) fn counters(&self) -> &Counters {
        &self.counters
    }

    #[inline(always)]
    pub(super) fn gate(&self) -> &Gate {
        &self.gate
    }

    #[inline(always)]
    pub(super) fn undo_logs(&self) -> &UndoLogs {
        &self.undo_logs
    }

    /// Changes a bucket, unless somebody else has changed it since it was read as `seen`. Every
    /// write to a live bucket comes through here.
    #[inline(always)]
    pub(crate) fn try_write(&self, bucket: &AtomicU64, seen: u64, new: u64) -> bool {
        if self.undo_logs.are_recording() {
            return self.record_and_write(bucket, seen, new);
        }
        exchange(bucket, seen, new)
    }

    #[cold]
    #[inline(never)]
    fn record_and_write(&self, bucket: &AtomicU64, seen: u64, new: u64) -> bool {
        self.undo_logs.record(self.index_of(bucket), bucket);
        exchange(bucket, seen, new)
    }

    /// Applies `change` to a bucket, and returns the word that it changed, unless it does not
    /// apply.
    #[inline(always)]
    pub(crate) fn update(
        &self,
        bucket: &AtomicU64,
        change: impl Fn(u64) -> Option<u64>,
    ) -> Option<u64> {
        loop {
            let word = read(bucket);
            if self.try_write(bucket, word, change(word)?) {
                return Some(word);
            }
        }
    }

    /// Fills the buckets from `first` on, in a new table that no other thread has seen yet.
    #[inline(always)]
    pub(crate) fn restore(&mut self, first: usize, words: &[WordBytes]) {
        let pages = self.buckets[first..].chunks(PAGE_BUCKETS);
        for (buckets, words) in pages.zip(words.chunks(PAGE_BUCKETS)) {
            // An empty page stays untouched, and so costs no memory.
            if words.iter().any(|&word| word != WordBytes::default()) {
                for (bucket, &word) in buckets.iter().zip(words) {
                    // Relaxed: whatever shares the table later also publishes its contents.
                    bucket.store(u64::from_le_bytes(word), Ordering::Relaxed);
                }
                self.counters
                    .added(self.amount_in(words.iter().map(|&word| u64::from_le_bytes(word))));
            }
        }
    }
}

/// A bucket's word outside any table, with its lowest byte first.
pub(crate) type WordBytes = [u8; 8];

#[inline(always)]
pub(crate) fn read(bucket: &AtomicU64) -> u64 {
    // Acquire pairs with `exchange`. Whoever sees a mover's write then sees its kick word locked,
    // and whoever sees a remove from the right bucket sees what came before it in the left one.
    bucket.load(Ordering::Acquire)
}

#[inline(always)]
fn exchange(bucket: &AtomicU64, seen: u64, new: u64) -> bool {
    // It releases to `read`, and SeqCst also puts it in one order with the start of a snapshot: see
    // `undo.rs`. A failure is Relaxed, as the caller then reads again.
    bucket
        .compare_exchange(seen, new, Ordering::SeqCst, Ordering::Relaxed)
        .is_ok()
}
