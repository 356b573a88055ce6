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

use self::tables::{Tables, TablesView};
use crate::bucket::Doubles;
use crate::error::InsertError;
use crate::key::KeyHash;
use crate::memory::Words;
use crate::sizing::Settings;
use crate::stash::Stash;
use crate::sync::{ArcSwap, Backoff, Counter, Ordering};
use crate::table::{Call, Counts, Fixed, Locate, Table, TableOwner, View};

pub(crate) struct Growable<C> {
    tables: ArcSwap<Tables<C>>,
    stash: Stash,
    settings: Settings,
    resizes: Counter,
}

impl<C: Doubles> Growable<C> {
    pub(crate) fn new(Fixed { table, stash }: Fixed<C>, settings: Settings) -> Self {
        Self {
            tables: ArcSwap::new(Tables::settled(Arc::new(table))),
            stash,
            settings,
            resizes: Counter::new(0),
        }
    }

    fn count_resize(&self) {
        // Relaxed: a statistic.
        self.resizes.fetch_add(1, Ordering::Relaxed);
    }

    /// The size that the filter can grow to from `table`.
    pub(crate) fn ceiling(&self, table: &Table<C>) -> u64 {
        let half = table.geometry().half;
        self.settings
            .reachable(table.counts(), half)
            .unwrap_or(half)
    }

    /// Grows until `additional` more distinct keys fit.
    pub(crate) fn reserve(&self, additional: u64) -> Result<(), InsertError> {
        let table = self.settle();
        let counts = table.counts();
        if self.distinct_keys(counts).saturating_add(additional) > self.max_capacity(&table, counts)
        {
            return Err(InsertError::Full);
        }
        // Room for the duplicates too, so that the capacity covers the length.
        let duplicates = counts.entries - table.geometry().occupancy(counts);
        drop(table);
        match self.grow_for(additional + duplicates) {
            // The promise has been checked, and the stash makes up what twins take.
            Err(InsertError::Full) => self.grow_to_ceiling(),
            outcome => outcome,
        }
    }

    fn grow_to_ceiling(&self) -> Result<(), InsertError> {
        loop {
            match self.grow(&self.settle()) {
                Err(InsertError::Full) => return Ok(()),
                outcome => outcome?,
            }
        }
    }

    /// Grows until the table has room for `additional` more entries.
    pub(crate) fn grow_for(&self, additional: u64) -> Result<(), InsertError> {
        loop {
            let table = self.settle();
            let (geometry, counts) = (table.geometry(), table.counts());
            if additional <= geometry.room(counts) {
                return Ok(());
            }
            let half = geometry.half;
            let needed = geometry.occupancy(counts).saturating_add(additional);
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
        pinned: &mut Option<Arc<Table<C>>>,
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
        pinned: &mut Option<Arc<Table<C>>>,
        hash: KeyHash,
    ) -> Op::Output {
        let output = call.slow_path(self, hash);
        self.repin(pinned);
        output
    }

    pub(crate) fn repin(&self, pinned: &mut Option<Arc<Table<C>>>) {
        let view = self.view();
        let current = view.is_settled().then_some(&view.tables.current);
        // Compared first, as every thread shares the reference count.
        if current.map(Arc::as_ptr) != pinned.as_ref().map(Arc::as_ptr) {
            *pinned = current.cloned();
        }
    }
}

impl<C: Doubles> TableOwner for Growable<C> {
    type Codec = C;
    type View<'o> = TablesView<'o, C>;
    type Handle<'o> = Arc<Table<C>>;

    const CAN_GROW: bool = true;

    #[inline(always)]
    fn view(&self) -> TablesView<'_, C> {
        TablesView {
            owner: self,
            tables: self.tables.load(),
        }
    }

    #[inline(always)]
    fn stash(&self) -> &Stash {
        &self.stash
    }

    fn max_capacity(&self, table: &Table<C>, counts: Counts) -> u64 {
        self.settings.promise(counts, table.geometry().half)
    }

    fn resizes(&self) -> u64 {
        // Relaxed: a statistic.
        self.resizes.load(Ordering::Relaxed)
    }

    fn settle(&self) -> Arc<Table<C>> {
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
    fn grow(&self, full: &Table<C>) -> Result<(), InsertError> {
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
        let (budget, settings) = (self.stash.budget(), &self.settings);
        let bytes = settings.bytes_in_resize(2 * half) - settings.bytes(half);
        if !budget.try_take(bytes) {
            return Err(InsertError::Crowded);
        }
        let tables = Tables::resizing(&table, settings.geometry(2 * half))
            .inspect_err(|_| budget.give_back(bytes))?;
        gate.retire();
        self.tables.store(tables);
        self.count_resize();
        Ok(())
    }
}
