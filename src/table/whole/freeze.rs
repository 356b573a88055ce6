//! Stopping all moves, for work that reads or replaces the whole table.

use crate::bucket::Codec;
use crate::error::OutOfMemory;
use crate::sync::MutexGuard;
use crate::table::{Counts, Table, read};

/// The sole right to freeze a table or to replace it. Every single-key call carries on.
pub(crate) struct Exclusive<'t, C> {
    table: &'t Table<C>,
    _gate: MutexGuard<'t, ()>,
}

impl<C: Codec> Table<C> {
    /// Waits for the gate. Returns `None` if a newer table has been published.
    pub(crate) fn exclusive(&self) -> Option<Exclusive<'_, C>> {
        let gate = self.gate().lock();
        // Only a retired table stays frozen when its gate is released.
        (!self.gate().is_frozen()).then_some(Exclusive {
            table: self,
            _gate: gate,
        })
    }
}

impl<'t, C: Codec> Exclusive<'t, C> {
    pub(crate) fn table(&self) -> &'t Table<C> {
        self.table
    }

    pub(crate) fn freeze(&self) -> Frozen<'_, C> {
        self.retire();
        Frozen { table: self.table }
    }

    /// Freezes the table for good. The caller publishes a newer one before it lets go.
    pub(crate) fn retire(&self) {
        self.table.gate().mark_frozen();
        self.table.stripes().wait_for_movers();
    }
}

/// A table in which no entry moves (invariant 5). Dropping it thaws the table.
pub(crate) struct Frozen<'t, C: Codec> {
    table: &'t Table<C>,
}

impl<C: Codec> Frozen<'_, C> {
    pub(crate) fn table(&self) -> &Table<C> {
        self.table
    }

    /// The buckets from `first` on. Read from 0 up, and so the left half first (invariant 3), they
    /// hold each key that stays throughout.
    pub(crate) fn words_from(&self, first: usize) -> impl Iterator<Item = u64> {
        self.table.buckets()[first..].iter().map(read)
    }

    /// Exact, as only the gate's holder makes twins.
    fn twins(&self) -> u64 {
        self.table.counts().twin_count()
    }

    pub(crate) fn copy(&self) -> Result<Table<C>, OutOfMemory> {
        let mut copy = Table::new(*self.table.codec(), *self.table.geometry())?;
        let mut counts = Counts::default();
        for first in (0..copy.buckets().len()).step_by(512) {
            let words = Vec::from_iter(self.words_from(first).take(512).map(u64::to_le_bytes));
            copy.restore(first, &words);
            counts += copy.counts_in(words.into_iter().map(u64::from_le_bytes));
        }
        copy.counters().add(counts.with_twins(self.twins()));
        Ok(copy)
    }

    pub(crate) fn clear(&self) {
        let table = self.table;
        // Skipping empty buckets leaves untouched pages untouched.
        let empty = |bucket| table.update(bucket, |word| (word != 0).then_some(0));
        let taken = table.counts_in(table.buckets().iter().filter_map(empty));
        self.table.counters().add(-Counts {
            twins: self.twins().cast_signed(),
            ..taken
        });
    }
}

impl<C: Codec> Drop for Frozen<'_, C> {
    fn drop(&mut self) {
        self.table.gate().thaw();
    }
}
