//! The immutable value that arc-swap publishes, and what the protocol sees through it.

use std::sync::Arc;

use super::Growable;
use super::migration::{Chunk, Migration};
use crate::bucket::Doubles;
use crate::error::OutOfMemory;
use crate::sync::{AtomicU64, Backoff, Guard};
use crate::table::{Geometry, Table, View, read};

pub(super) struct Tables<C> {
    pub(super) current: Arc<Table<C>>,
    /// During a resize, where the rest of the entries are.
    pub(super) migration: Option<Box<Migration<C>>>,
}

impl<C: Doubles> Tables<C> {
    pub(super) fn settled(current: Arc<Table<C>>) -> Arc<Self> {
        Arc::new(Self {
            current,
            migration: None,
        })
    }

    /// An empty successor to `previous`, with no bucket migrated yet.
    pub(super) fn resizing(
        previous: &Arc<Table<C>>,
        geometry: Geometry,
    ) -> Result<Arc<Self>, OutOfMemory> {
        Ok(Arc::new(Self {
            current: Arc::new(previous.successor(geometry)?),
            migration: Some(Box::new(Migration::new(Arc::clone(previous))?)),
        }))
    }
}

pub(crate) struct TablesView<'g, C> {
    pub(super) owner: &'g Growable<C>,
    pub(super) tables: Guard<Arc<Tables<C>>>,
}

impl<C: Doubles> TablesView<'_, C> {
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

    fn migrate(&self, migration: &Migration<C>, chunk: Chunk) {
        let current = &self.tables.current;
        if migration.migrate(chunk, current) {
            // First, as the next resize may need it.
            let (settings, half) = (&self.owner.settings, current.geometry().half);
            self.owner
                .stash
                .budget()
                .give_back(settings.bytes_in_resize(half) - settings.bytes(half));
            // Needs no gate: nobody starts a resize or a snapshot until this is published.
            self.owner
                .tables
                .store(Tables::settled(Arc::clone(current)));
            current.prefer_huge_pages();
        }
    }

    #[cold]
    fn wait_or_migrate(&self, migration: &Migration<C>, child: usize) {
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

impl<C: Doubles> View for TablesView<'_, C> {
    type Codec = C;

    #[inline(always)]
    fn table(&self) -> &Table<C> {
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
