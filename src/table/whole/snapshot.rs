//! A filter at one moment, to be read at any pace while it is written.

use std::ops::Deref;
use std::sync::Arc;

use crate::bucket::Codec;
use crate::error::OutOfMemory;
use crate::memory::try_boxed;
use crate::stash::{StashSnapshot, StashedKey};
use crate::table::undo::UndoLog;
use crate::table::{BLOCK_BUCKETS, Counts, Geometry, Table, TableOwner, WordBytes};

/// Gives a table's buckets as they were, a block at a time.
pub(crate) trait BucketReader: Send + Sync {
    /// Fills `words`, which are as many as the block has. Blocks must be read in order.
    fn read_block(&self, block: usize, words: &mut [WordBytes]) -> Result<(), OutOfMemory>;
}

/// Keeps a table alive, and its writers recording.
struct Recording<C: Codec, H: Deref<Target = Table<C>>> {
    table: H,
    log: Arc<UndoLog>,
}

impl<C: Codec, H: Deref<Target = Table<C>> + Send + Sync> BucketReader for Recording<C, H> {
    fn read_block(&self, block: usize, words: &mut [WordBytes]) -> Result<(), OutOfMemory> {
        self.log.read_block(self.table.buckets(), block, words)
    }
}

impl<C: Codec, H: Deref<Target = Table<C>>> Drop for Recording<C, H> {
    fn drop(&mut self) {
        self.table.undo_logs().unregister(&self.log);
    }
}

/// All that a filter held at one moment. Each write that was then in flight is in it or not.
pub(crate) struct Image<'o> {
    pub(crate) geometry: Geometry,
    /// The twins are exact. The rest may be off by the writes in flight.
    pub(crate) counts: Counts,
    pub(crate) stash: StashSnapshot,
    pub(crate) buckets: Box<dyn BucketReader + 'o>,
}

impl<'o> Image<'o> {
    pub(crate) fn of(owner: &'o impl TableOwner) -> Self {
        owner.exclusively(|gate| {
            // The gate keeps the table current, so this is the same one.
            let table = owner.settle();
            let log = Arc::new(UndoLog::new(table.buckets().len()));
            // With no entry in flight, every step of every later move is recorded.
            let _frozen = gate.freeze();
            // No copy can leave the stash until the one that replaces it would be recorded.
            let (stash, ()) = owner.stash().snapshot(|| table.undo_logs().register(&log));
            Self {
                geometry: *table.geometry(),
                counts: table.counts(),
                stash,
                buckets: Box::new(Recording { table, log }),
            }
        })
    }

    /// Reads it all, into a table of its own and a list of the stashed keys.
    pub(crate) fn read_all<C: Codec>(
        self,
        codec: C,
    ) -> Result<(Table<C>, Vec<StashedKey>), OutOfMemory> {
        let stashed = self.stash.read_all()?;
        let mut table = Table::new(codec, self.geometry)?;
        table.restore_all(|block, words| self.buckets.read_block(block, words))?;
        table.restore_counts(self.counts.twins, self.counts.duplicates);
        Ok((table, stashed))
    }
}

impl<C: Codec> Table<C> {
    /// Fills a new table with what `read_block` gives for each block in turn.
    pub(crate) fn restore_all<E: From<OutOfMemory>>(
        &mut self,
        mut read_block: impl FnMut(usize, &mut [WordBytes]) -> Result<(), E>,
    ) -> Result<(), E> {
        let buckets = self.buckets().len();
        let mut buffer = try_boxed(buckets.min(BLOCK_BUCKETS) as u64, WordBytes::default)?;
        for (block, first) in (0..buckets).step_by(BLOCK_BUCKETS).enumerate() {
            let words = &mut buffer[..BLOCK_BUCKETS.min(buckets - first)];
            read_block(block, words)?;
            self.restore(first, words);
        }
        Ok(())
    }

    /// Says how many of the restored entries are twins and duplicates.
    pub(crate) fn restore_counts(&mut self, twins: u64, duplicates: u64) {
        let entries = self.counts().entries;
        self.counters().call_twins(twins.min(entries));
        self.counters()
            .add_duplicates(duplicates.min(entries).cast_signed());
    }
}
