//! Undo logs, which let a snapshot read a table as it was while writers carry on.
//!
//! While a log is registered, whoever is about to change a bucket first records its word. The first
//! record of a bucket is its word in the snapshot.
//!
//! A writer changes one bucket and, at its next write, asks whether to record. A snapshot registers
//! and then reads that bucket. With Release and Acquire each could miss the other, and the snapshot
//! would hold the second write without the first. So all four accesses are SeqCst.

use std::sync::{Arc, PoisonError};

use super::WordBytes;
use crate::error::OutOfMemory;
use crate::memory::{BLOCK_WORDS, try_boxed, try_reserve};
use crate::sync::{ArcSwap, AtomicBool, AtomicU64, Mutex, OnceLock, Ordering, SpinMutex};

/// How many buckets share a list of records, and are read together.
pub(crate) const BLOCK_BUCKETS: usize = BLOCK_WORDS;

#[derive(Clone, Copy)]
struct Record {
    word: WordBytes,
    /// Within the block.
    offset: u16,
}

pub(super) struct UndoLog {
    blocks: Box<[SpinMutex<Vec<Record>>]>,
    /// The blocks before this one have been read, and need no more records.
    next_block: AtomicU64,
    /// The size of an allocation that was refused, which has failed the snapshot; or 0.
    refused_bytes: AtomicU64,
}

impl UndoLog {
    pub(super) fn new(buckets: usize) -> Self {
        let blocks = try_boxed(buckets.div_ceil(BLOCK_BUCKETS) as u64, || {
            SpinMutex::new(Vec::new())
        });
        Self {
            refused_bytes: AtomicU64::new(blocks.as_ref().err().map_or(0, |refused| refused.bytes)),
            blocks: blocks.unwrap_or_default(),
            next_block: AtomicU64::new(0),
        }
    }

    fn record(&self, index: usize, bucket: &AtomicU64) {
        let (block, offset) = (index / BLOCK_BUCKETS, (index % BLOCK_BUCKETS) as u16);
        // Acquire pairs with `read_block`: the reader's loads come before the write that follows.
        if (block as u64) < self.next_block.load(Ordering::Acquire) || self.failure().is_err() {
            return;
        }
        let mut records = self.blocks[block].lock();
        if records.last().is_some_and(|last| last.offset == offset) {
            return;
        }
        if records.len() == records.capacity()
            && let Err(refused) = make_room(&mut records)
        {
            // Relaxed: the write that follows publishes it to a reader who sees that write.
            return self.refused_bytes.store(refused.bytes, Ordering::Relaxed);
        }
        // Read under the lock, so that the first record comes before every recorded write.
        records.push(Record {
            word: read_in_order(bucket),
            offset,
        });
    }

    fn failure(&self) -> Result<(), OutOfMemory> {
        // Relaxed: see `record`.
        match self.refused_bytes.load(Ordering::Relaxed) {
            0 => Ok(()),
            bytes => Err(OutOfMemory { bytes }),
        }
    }

    /// Reads a block of a table's `buckets`, and undoes the recorded writes.
    pub(super) fn read_block(
        &self,
        buckets: &[AtomicU64],
        block: usize,
        words: &mut [WordBytes],
    ) -> Result<(), OutOfMemory> {
        for (word, bucket) in words.iter_mut().zip(&buckets[block * BLOCK_BUCKETS..]) {
            *word = read_in_order(bucket);
        }
        // Only now: any write that the words show was recorded before it was made.
        self.failure()?;
        let records = std::mem::take(&mut *self.blocks[block].lock());
        // Last, or a stalled writer could record another's unrecorded write. Release pairs with
        // `record`.
        self.next_block.store(block as u64 + 1, Ordering::Release);
        for record in records.iter().rev() {
            words[usize::from(record.offset)] = record.word;
        }
        Ok(())
    }
}

#[inline(always)]
fn read_in_order(bucket: &AtomicU64) -> WordBytes {
    // SeqCst: it sees every write after which a writer has still found no log.
    bucket.load(Ordering::SeqCst).to_le_bytes()
}

/// Keeps each bucket's first record, and makes room for half as many again: 15 bytes a bucket.
fn make_room(records: &mut Vec<Record>) -> Result<(), OutOfMemory> {
    let mut seen = [0_u8; BLOCK_BUCKETS.div_ceil(8)];
    records.retain(|record| {
        let (byte, bit) = (
            &mut seen[usize::from(record.offset / 8)],
            1 << (record.offset % 8),
        );
        std::mem::replace(byte, *byte | bit) & bit == 0
    });
    try_reserve(records, records.len() / 2 + 1)
}

/// The logs of a table's open snapshots.
pub(super) struct UndoLogs {
    any: AtomicBool,
    /// Allocated at the first snapshot.
    registry: OnceLock<Box<Registry>>,
}

struct Registry {
    logs: ArcSwap<Vec<Arc<UndoLog>>>,
    /// Held to replace `logs`.
    editing: Mutex<()>,
}

impl UndoLogs {
    pub(super) fn new() -> Self {
        Self {
            any: AtomicBool::new(false),
            registry: OnceLock::new(),
        }
    }

    #[inline(always)]
    pub(super) fn are_recording(&self) -> bool {
        // SeqCst: see the top. It also pairs with `edit`, so that `record` then finds the log.
        self.any.load(Ordering::SeqCst)
    }

    pub(super) fn record(&self, index: usize, bucket: &AtomicU64) {
        if let Some(registry) = self.registry.get() {
            registry
                .logs
                .load()
                .iter()
                .for_each(|log| log.record(index, bucket));
        }
    }

    pub(super) fn register(&self, log: &Arc<UndoLog>) {
        self.edit(|logs| logs.push(Arc::clone(log)));
    }

    pub(super) fn unregister(&self, log: &Arc<UndoLog>) {
        self.edit(|logs| logs.retain(|other| !Arc::ptr_eq(other, log)));
    }

    fn edit(&self, edit: impl FnOnce(&mut Vec<Arc<UndoLog>>)) {
        let registry = self.registry.get_or_init(|| {
            Box::new(Registry {
                logs: ArcSwap::new(Arc::default()),
                editing: Mutex::new(()),
            })
        });
        let _editing = registry
            .editing
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let mut logs = Vec::clone(&registry.logs.load());
        edit(&mut logs);
        let any = !logs.is_empty();
        registry.logs.store(Arc::new(logs));
        // SeqCst pairs with `are_recording`, and the last reader's loads come before it.
        self.any.store(any, Ordering::SeqCst);
    }
}
