//! Doubling a table while it is in use.
//!
//! A resize freezes the table for good, and publishes it together with its successor. Writers then
//! move the buckets over a chunk at a time, and the last of them publishes the new table alone. A
//! thread with an old view finds either a bucket that is still the truth, or `MOVED`.

mod merge;
mod migration;
pub(crate) mod rescale;
mod tables;

use std::sync::Arc;

use self::migration::Migration;
use self::tables::{Tables, TablesView};
use crate::bucket::Tailed;
use crate::error::InsertError;
use crate::key::KeyHash;
use crate::memory::Words;
use crate::sizing::Settings;
use crate::sync::{ArcSwap, Backoff, Counter, Ordering};
use crate::table::{Call, Locate, Table, TableOwner, View};

pub(crate) struct Growable {
    tables: ArcSwap<Tables>,
    settings: Settings,
    resizes: Counter,
}

impl Growable {
    pub(crate) fn new(table: Table<Tailed>, settings: Settings) -> Self {
        Self {
            tables: ArcSwap::new(Tables::settled(Arc::new(table))),
            settings,
            resizes: Counter::new(0),
        }
    }

    pub(crate) fn resizes(&self) -> u64 {
        // Relaxed: a statistic.
        self.resizes.load(Ordering::Relaxed)
    }

    fn count_resize(&self) {
        // Relaxed: a statistic.
        self.resizes.fetch_add(1, Ordering::Relaxed);
    }

    /// The size that the filter can grow to from `table`.
    pub(crate) fn ceiling(&self, table: &Table<Tailed>) -> u64 {
        let half = table.geometry().half;
        self.settings
            .reachable(table.counts(), half)
            .unwrap_or(half)
    }

    /// Grows until `additional` more entries fit.
    pub(crate) fn reserve(&self, additional: u64) -> Result<(), InsertError> {
        loop {
            let table = self.settle();
            let (geometry, counts) = (table.geometry(), table.counts());
            if additional <= geometry.room(counts) {
                return Ok(());
            }
            let half = geometry.half;
            let needed = counts.used_slots().saturating_add(additional);
            let enough = self
                .settings
                .sizes_from(half)
                .find(|&size| self.settings.capacity(size) >= needed)
                .filter(|&size| size <= self.ceiling(&table))
                .ok_or(InsertError::Full)?;
            if enough > 2 * half {
                // Untouched pages cost nothing, and a refusal now spares the doublings before it.
                drop(Words::zeroed(2 * enough)?);
            }
            self.grow(&table)?;
        }
    }

    /// Makes one call through a thread's own handle on a settled table, and renews the handle if
    /// that table has been replaced.
    #[inline(always)]
    pub(crate) fn call_pinned<Op: Call>(
        &self,
        call: Op,
        pinned: &mut Option<Arc<Table<Tailed>>>,
        hash: KeyHash,
    ) -> Op::Output {
        if let Some(table) = pinned
            && let Some(output) = call.fast_path(self, table, hash.place(table))
        {
            return output;
        }
        self.call_and_repin(call, pinned, hash)
    }

    #[cold]
    #[inline(never)]
    fn call_and_repin<Op: Call>(
        &self,
        call: Op,
        pinned: &mut Option<Arc<Table<Tailed>>>,
        hash: KeyHash,
    ) -> Op::Output {
        let output = call.slow_path(self, hash);
        self.repin(pinned);
        output
    }

    pub(crate) fn repin(&self, pinned: &mut Option<Arc<Table<Tailed>>>) {
        let view = self.view();
        let current = view.is_settled().then_some(&view.tables.current);
        // Compared first, as every thread shares the reference count.
        if current.map(Arc::as_ptr) != pinned.as_ref().map(Arc::as_ptr) {
            *pinned = current.cloned();
        }
    }
}

impl TableOwner for Growable {
    type Codec = Tailed;

    type View<'o> = TablesView<'o>;
    type Handle<'o> = Arc<Table<Tailed>>;

    const CAN_GROW: bool = true;

    #[inline(always)]
    fn view(&self) -> TablesView<'_> {
        TablesView {
            owner: self,
            tables: self.tables.load(),
        }
    }

    fn settle(&self) -> Arc<Table<Tailed>> {
        let backoff = Backoff::new();
        loop {
            let view = self.view();
            if view.is_settled() {
                return Arc::clone(&view.tables.current);
            }
            if !view.migrate_next() {
                backoff.snooze();
            }
        }
    }

    #[cold]
    fn grow(&self, full: &Table<Tailed>) -> Result<(), InsertError> {
        if !std::ptr::eq(self.view().table(), full) {
            return Ok(());
        }
        let table = self.settle();
        // Somebody else may have grown it since: the published tables must not be overwritten.
        let Some(gate) = full.exclusive() else {
            return Ok(());
        };
        let half = table.geometry().half;
        if self.ceiling(&table) == half {
            return Err(InsertError::Full);
        }
        let current = Arc::new(table.successor(self.settings.geometry(2 * half))?);
        let migration = Some(Migration::new(Arc::clone(&table))?);
        gate.retire();
        self.tables.store(Arc::new(Tables { current, migration }));
        self.count_resize();
        Ok(())
    }
}
