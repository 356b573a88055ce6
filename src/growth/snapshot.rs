//! The immutable snapshot, and what the protocol sees through it.

use std::sync::Arc;

use super::Growable;
use super::migration::{Chunk, Migration};
use crate::bucket::Tailed;
use crate::sync::{AtomicU64, Backoff, Guard};
use crate::table::{STRUCT_BYTES, Table, View, read};

pub(super) struct Snapshot {
    pub(super) current: Arc<Table<Tailed>>,
    /// During a resize, where the rest of the entries are.
    pub(super) migration: Option<Migration>,
}

impl Snapshot {
    pub(super) fn settled(current: Arc<Table<Tailed>>) -> Arc<Self> {
        Arc::new(Self {
            current,
            migration: None,
        })
    }
}

pub(crate) struct SnapshotView<'g> {
    pub(super) owner: &'g Growable,
    pub(super) snapshot: Guard<Arc<Snapshot>>,
}

impl SnapshotView<'_> {
    /// The filter's memory beyond that of the current table and its tally.
    pub(crate) fn extra_bytes(&self) -> u64 {
        STRUCT_BYTES + self.snapshot.migration.as_ref().map_or(0, Migration::bytes)
    }

    /// Migrates one chunk. Returns `false` if every chunk has an owner.
    pub(super) fn migrate_next(&self) -> bool {
        let Some(migration) = &self.snapshot.migration else {
            return false;
        };
        let Some(chunk) = migration.claim_next() else {
            return false;
        };
        self.migrate(migration, chunk);
        true
    }

    fn migrate(&self, migration: &Migration, chunk: Chunk) {
        let current = &self.snapshot.current;
        if migration.migrate(chunk, current) {
            // Needs no gate: nobody starts a resize or a copy until this is published.
            self.owner
                .snapshot
                .store(Snapshot::settled(Arc::clone(current)));
            current.prefer_huge_pages();
        }
    }

    #[cold]
    fn wait_or_migrate(&self, migration: &Migration, child: usize) {
        if migration.has_arrived(child) {
            return;
        }
        if let Some(chunk) = migration.claim_for(child) {
            return self.migrate(migration, chunk);
        }
        let backoff = Backoff::new();
        while !migration.has_arrived(child) {
            backoff.snooze();
        }
    }
}

impl View for SnapshotView<'_> {
    type Codec = Tailed;

    #[inline(always)]
    fn table(&self) -> &Table<Tailed> {
        &self.snapshot.current
    }

    #[inline(always)]
    fn is_settled(&self) -> bool {
        self.snapshot.migration.is_none()
    }

    #[inline]
    fn read(&self, bucket: &AtomicU64) -> u64 {
        let migration = self.snapshot.migration.as_ref();
        let table = self.table();
        let waiting = migration.and_then(|from| from.preview(table.index_of(bucket), table));
        waiting.unwrap_or_else(|| read(bucket))
    }

    #[inline]
    fn prepare(&self, bucket: &AtomicU64) {
        if let Some(migration) = &self.snapshot.migration {
            self.wait_or_migrate(migration, self.table().index_of(bucket));
        }
    }

    #[inline]
    fn help(&self) {
        if !self.is_settled() {
            self.migrate_next();
        }
    }
}
