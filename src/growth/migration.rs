//! Splitting the buckets of the previous table into the current one: bucket `i` into `2i` and
//! `2i + 1`.

use std::sync::Arc;

use crate::bucket::{Doubles, MOVED};
use crate::error::OutOfMemory;
use crate::memory::Words;
use crate::sync::{AtomicU64, CachePadded, Ordering};
use crate::table::{Table, read};

/// A chunk this long fills one page of the new table, in a few microseconds.
const MAX_CHUNK_BUCKETS: usize = 256;
/// Even a small table is shared out among the writers.
const MIN_CHUNKS: usize = 64;

/// A run of buckets that one thread has taken on.
pub(super) struct Chunk(usize);

pub(super) struct Migration<C> {
    previous: Arc<Table<C>>,
    chunk_buckets: usize,
    chunks: u64,
    /// A bit for each chunk. Relaxed: it picks an owner, and the buckets publish the work.
    taken: Words,
    /// Boxed, to keep the tables that readers share off this cache line.
    progress: Box<CachePadded<Progress>>,
}

struct Progress {
    /// The next chunk to offer to a helper. Relaxed: only a hint.
    cursor: AtomicU64,
    finished: AtomicU64,
}

impl<C: Doubles> Migration<C> {
    pub(super) fn new(previous: Arc<Table<C>>) -> Result<Self, OutOfMemory> {
        let buckets = previous.buckets().len();
        let chunk_buckets = (buckets / MIN_CHUNKS).clamp(1, MAX_CHUNK_BUCKETS);
        let chunks = buckets.div_ceil(chunk_buckets) as u64;
        let progress = Progress {
            cursor: AtomicU64::new(0),
            finished: AtomicU64::new(0),
        };
        Ok(Self {
            previous,
            chunk_buckets,
            chunks,
            taken: Words::zeroed(chunks.div_ceil(u64::BITS.into()))?,
            progress: Box::new(CachePadded::new(progress)),
        })
    }

    fn read_parent(&self, child: usize) -> u64 {
        read(&self.previous.buckets()[child / 2])
    }

    pub(super) fn has_arrived(&self, child: usize) -> bool {
        self.read_parent(child) == MOVED
    }

    /// What a bucket of the current table would hold if it migrated now, unless it already has.
    pub(super) fn preview(&self, child: usize, current: &Table<C>) -> Option<u64> {
        let word = self.read_parent(child);
        (word != MOVED).then(|| self.split(child / 2, word, current)[child % 2])
    }

    #[inline]
    fn split(&self, parent: usize, word: u64, current: &Table<C>) -> [u64; 2] {
        let side = self.previous.side_of(parent);
        let codec = current.codec();
        codec.split(word, |entry| current.swaps_children(side, codec.tag(entry)))
    }

    pub(super) fn take_chunk_of(&self, child: usize) -> Option<Chunk> {
        self.take_chunk(child / 2 / self.chunk_buckets)
    }

    pub(super) fn take_next_chunk(&self) -> Option<Chunk> {
        std::iter::repeat_with(|| self.progress.cursor.fetch_add(1, Ordering::Relaxed))
            .take_while(|&chunk| chunk < self.chunks)
            .find_map(|chunk| self.take_chunk(chunk as usize))
    }

    fn take_chunk(&self, chunk: usize) -> Option<Chunk> {
        let (word, bit) = (
            chunk / u64::BITS as usize,
            1 << (chunk % u64::BITS as usize),
        );
        let taken = self.taken[word].fetch_or(bit, Ordering::Relaxed) & bit != 0;
        (!taken).then_some(Chunk(chunk))
    }

    /// Never waits. Returns `true` if this was the last chunk to finish.
    pub(super) fn migrate(&self, Chunk(chunk): Chunk, current: &Table<C>) -> bool {
        let first = chunk * self.chunk_buckets;
        let end = self
            .previous
            .buckets()
            .len()
            .min(first + self.chunk_buckets);
        let twins = (first..end)
            .map(|parent| self.migrate_bucket(parent, current))
            .sum::<u32>();
        if twins > 0 {
            current.counters().add_twins(twins.into());
        }
        // AcqRel: the last to finish has seen every chunk, and passes that on when it publishes.
        self.progress.finished.fetch_add(1, Ordering::AcqRel) + 1 == self.chunks
    }

    /// Returns how many twins it made.
    #[inline]
    fn migrate_bucket(&self, parent: usize, current: &Table<C>) -> u32 {
        let (bucket, codec) = (&self.previous.buckets()[parent], current.codec());
        let children = &current.buckets()[2 * parent..][..2];
        let mut dirty = false;
        loop {
            let word = read(bucket);
            let words = self.split(parent, word, current);
            // An empty bucket leaves the new table's pages untouched.
            dirty |= word != 0;
            if dirty {
                for (child, word) in children.iter().zip(words) {
                    // Relaxed: nobody uses a child until the write below has published it.
                    child.store(word, Ordering::Relaxed);
                }
            }
            // Fails if a thread with an old view has written to the bucket meanwhile.
            if self.previous.try_write(bucket, word, MOVED) {
                return codec.len(words[0]) + codec.len(words[1]) - codec.len(word);
            }
        }
    }
}
