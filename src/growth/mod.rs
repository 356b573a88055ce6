//! Doubling a table while it is in use.
//!
//! A resize freezes the table for good and publishes a snapshot of two tables. Writers then move
//! the buckets over a chunk at a time, and the last of them publishes a snapshot of one again. A
//! thread with an old snapshot finds either a bucket that is still the truth, or `MOVED`.

mod migration;
mod repack;
mod snapshot;
pub(crate) mod transplant;

use std::sync::Arc;

use self::migration::Migration;
use self::snapshot::{Snapshot, SnapshotView};
use crate::bucket::Tailed;
use crate::error::InsertError;
use crate::sizing::Settings;
use crate::sync::{ArcSwap, Backoff, Counter, Ordering};
use crate::table::{Call, Exclusive, Locate, Store, Table, View, allocate, persist};

pub(crate) struct Growable {
    snapshot: ArcSwap<Snapshot>,
    settings: Settings,
    resizes: Counter,
}

impl Growable {
    pub(crate) fn new(table: Table<Tailed>, settings: Settings) -> Self {
        Self {
            snapshot: ArcSwap::new(Snapshot::settled(Arc::new(table))),
            settings,
            resizes: Counter::new(0),
        }
    }

    #[inline(always)]
    pub(crate) fn load(&self) -> SnapshotView<'_> {
        SnapshotView {
            owner: self,
            snapshot: self.snapshot.load(),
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
        let half = table.blueprint().half;
        self.settings
            .reachable(table.tally().census(), half)
            .unwrap_or(half)
    }

    /// Finishes any resize, and returns the table that was then current.
    fn settle(&self) -> Arc<Table<Tailed>> {
        let backoff = Backoff::new();
        loop {
            let view = self.load();
            if view.is_settled() {
                return Arc::clone(&view.snapshot.current);
            }
            if !view.migrate_next() {
                backoff.snooze();
            }
        }
    }

    /// Grows until `additional` more entries fit.
    pub(crate) fn reserve(&self, additional: u64) -> Result<(), InsertError> {
        loop {
            let table = self.settle();
            let (blueprint, census) = (table.blueprint(), table.tally().census());
            if additional <= blueprint.room(census) {
                return Ok(());
            }
            let half = blueprint.half;
            let needed = census.used_slots().saturating_add(additional);
            let enough = self
                .settings
                .sizes_from(half)
                .find(|&size| self.settings.capacity(size) >= needed)
                .filter(|&size| size <= self.ceiling(&table))
                .ok_or(InsertError::Full)?;
            if enough > 2 * half {
                // Untouched pages cost nothing, and a refusal now spares the doublings before it.
                drop(allocate(2 * enough)?);
            }
            self.grow(&table)?;
        }
    }

    /// Makes one call through a thread's own handle on a settled table, and renews the handle if
    /// that table has been replaced.
    #[inline(always)]
    pub(crate) fn call_pinned<Op: Call>(
        &self,
        pinned: &mut Option<Arc<Table<Tailed>>>,
        item: impl Locate,
    ) -> Op::Output {
        if let Some(table) = pinned
            && let Some(output) = Op::quick(table, item.place(table))
        {
            return output;
        }
        let output = persist::<Op, _>(self, item);
        self.repin(pinned);
        output
    }

    #[cold]
    pub(crate) fn repin(&self, pinned: &mut Option<Arc<Table<Tailed>>>) {
        let view = self.load();
        let current = view.is_settled().then_some(&view.snapshot.current);
        // Compared first, as every thread shares the reference count.
        if current.map(Arc::as_ptr) != pinned.as_ref().map(Arc::as_ptr) {
            *pinned = current.cloned();
        }
    }
}

impl Store for Growable {
    type Codec = Tailed;

    #[inline(always)]
    fn view(&self) -> impl View<Codec = Tailed> {
        self.load()
    }

    #[cold]
    fn grow(&self, full: &Table<Tailed>) -> Result<(), InsertError> {
        if !std::ptr::eq(self.load().table(), full) {
            return Ok(());
        }
        let table = self.settle();
        // Somebody else may have grown it since: the published snapshot must not be overwritten.
        let Some(gate) = full.exclusive() else {
            return Ok(());
        };
        let half = table.blueprint().half;
        if self.ceiling(&table) == half {
            return Err(InsertError::Full);
        }
        let current = Arc::new(table.successor(self.settings.blueprint(2 * half))?);
        let migration = Some(Migration::new(Arc::clone(&table))?);
        gate.retire();
        self.snapshot
            .store(Arc::new(Snapshot { current, migration }));
        self.count_resize();
        Ok(())
    }

    fn exclusively<R>(&self, work: impl FnOnce(Exclusive<'_, Tailed>) -> R) -> R {
        loop {
            let table = self.settle();
            if let Some(gate) = table.exclusive() {
                return work(gate);
            }
        }
    }
}
