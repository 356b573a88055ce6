//! Stopping all moves, for work that reads or replaces the whole table.

use crate::bucket::Codec;
use crate::sync::MutexGuard;
use crate::table::Table;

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

    /// Returns once every claim and move that was under way has ended. Later ones see what the
    /// caller has written so far.
    pub(crate) fn wait_for_stripes(&self) {
        self.table.stripes().wait_for_claims();
        self.table.stripes().wait_for_movers();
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
    pub(crate) fn clear(&self) {
        let table = self.table;
        // Skipping empty buckets leaves untouched pages untouched.
        let empty = |bucket| table.update(bucket, |word| (word != 0).then_some(0));
        table
            .counters()
            .cleared(table.amount_in(table.buckets().iter().filter_map(empty)));
    }
}

impl<C: Codec> Drop for Frozen<'_, C> {
    fn drop(&mut self) {
        self.table.gate().thaw();
    }
}
