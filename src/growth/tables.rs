//! The immutable value that arc-swap publishes, and what the protocol sees through it.

use std::sync::Arc;

use super::Growable;
use super::migration::{Chunk, Migration};
use crate::bucket::Tailed;
use crate::sync::{AtomicU64, Backoff, Guard};
use crate::table::{Table, View, read};

pub(super) struct Tables {
    pub(super) current: Arc<Table<Tailed>>,
    /// During a resize, where the rest of the entries are.
    pub(super) migration: Option<Migration>,
}

impl Tables {
    pub(super) fn settled(current: Arc<Table<Tailed>>) -> Arc<Self> {
        Arc::new(Self {
            current,
            migration: None,
        })
    }
}

pub(crate) struct TablesView<'g> {
    pub(super) owner: &'g Growable,
    pub(super) tables: Guard<Arc<Tables>>,
}

impl TablesView<'_> {
    /// Migrates one chunk. Returns `false` if every chunk has an owner.
    pub(super) fn migrate_next(&self) -> bool {
        let Some(migration) = &self.tables.migration else {
            return false;
        };
        let Some(chunk) = migration.take_next_chunk() else {
            return false;
        };
        self.migrate(migration, chunk);
        true
    }

    fn migrate(&self, migration: &Migration, chunk: Chunk) {
        let current = &self.tables.current;
        if migration.migrate(chunk, current) {
            // Needs no gate: nobody starts a resize or a copy until this is published.
            self.owner
                .tables
                .store(Tables::settled(Arc::clone(current)));
            current.prefer_huge_pages();
        }
    }

    #[cold]
    fn wait_or_migrate(&self, migration: &Migration, child: usize) {
        if migration.has_arrived(child) {
            return;
        }
        if let Some(chunk) = migration.take_chunk_of(child) {
            return self.migrate(migration, chunk);
        }
        let backoff = Backoff::new();
        while !migration.has_arrived(child) {
            backoff.snooze();
        }
    }
}

impl View for TablesView<'_> {
    type Codec = Tailed;

    #[inline(always)]
    fn table(&self) -> &Table<Tailed> {
        &self.tables.current
    }

    #[inline(always)]
    fn is_settled(&self) -> bool {
        self.tables.migration.is_none()
    }

    #[inline]
    fn read(&self, bucket: &AtomicU64) -> u64 {
        let migration = self.tables.migration.as_ref();
        let table = self.table();
        let waiting = migration.and_then(|from| from.preview(table.index_of(bucket), table));
        waiting.unwrap_or_else(|| read(bucket))
    }

    #[inline]
    fn prepare(&self, bucket: &AtomicU64) {
        if let Some(migration) = &self.tables.migration {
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
