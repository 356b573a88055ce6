//! Stopping all moves, for work that reads or replaces the whole table.

use std::sync::PoisonError;

use super::{Census, Table, read};
use crate::bucket::Codec;
use crate::error::OutOfMemory;
use crate::sync::{AtomicBool, Mutex, MutexGuard, Ordering};

/// Admits one copy, clear, merge or resize at a time.
pub(super) struct Gate {
    /// Whoever freezes the table holds this until the thaw, or until a newer table is published.
    mutex: Mutex<()>,
    /// Held by whoever is next at `mutex`. Without it, a thread that saves in a loop would take the
    /// gate again before a waiting mover had woken.
    queue: Mutex<()>,
    frozen: AtomicBool,
}

impl Gate {
    pub(super) fn new() -> Self {
        Self {
            mutex: Mutex::new(()),
            queue: Mutex::new(()),
            frozen: AtomicBool::new(false),
        }
    }

    /// A mover asks under its kick lock, so it sees the mark of any freezer that had the lock first.
    #[inline]
    pub(super) fn is_frozen(&self) -> bool {
        // Acquire pairs with the thaw: a copy's reads come before the moves that follow it.
        self.frozen.load(Ordering::Acquire)
    }

    #[cold]
    pub(super) fn wait_for_thaw(&self) {
        drop(self.lock());
    }

    fn lock(&self) -> MutexGuard<'_, ()> {
        let _next = self.queue.lock();
        // A user's writer may panic at the gate. `Frozen` has then thawed the table, so all is well.
        self.mutex.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The sole right to freeze a table or to replace it. Every single-key call carries on.
pub(crate) struct Exclusive<'t, C> {
    table: &'t Table<C>,
    _gate: MutexGuard<'t, ()>,
}

impl<C: Codec> Table<C> {
    /// Waits for the gate. Returns `None` if a newer table has been published.
    pub(crate) fn exclusive(&self) -> Option<Exclusive<'_, C>> {
        let gate = self.gate.lock();
        // Only a retired table stays frozen when its gate is released.
        (!self.gate.is_frozen()).then_some(Exclusive {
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
        // Relaxed: unlocking each kick word publishes the mark to that stripe's movers.
        self.table.gate.frozen.store(true, Ordering::Relaxed);
        self.table.stripes.wait_for_movers();
    }
}

/// A table in which no entry moves (invariant 5). Dropping it thaws the table.
pub(crate) struct Frozen<'t, C> {
    table: &'t Table<C>,
}

impl<C: Codec> Frozen<'_, C> {
    pub(crate) fn table(&self) -> &Table<C> {
        self.table
    }

    /// The buckets from `first` on. Read from 0 up, and so the left half first (invariant 3), they
    /// hold each key that stays throughout.
    pub(crate) fn words_from(&self, first: usize) -> impl Iterator<Item = u64> {
        self.table.buckets[first..].iter().map(read)
    }

    /// Exact, as only the gate's holder makes twins.
    fn twins(&self) -> u64 {
        self.table.tally.census().twin_count()
    }

    pub(crate) fn copy(&self) -> Result<Table<C>, OutOfMemory> {
        let mut copy = Table::new(self.table.codec, self.table.blueprint)?;
        copy.restore(0, self.words_from(0));
        let census = copy.census_in(copy.buckets.iter().map(read));
        copy.tally.add(census.with_twins(self.twins()));
        Ok(copy)
    }

    pub(crate) fn clear(&self) {
        // Skipping empty buckets leaves untouched pages untouched.
        let used = self.table.buckets.iter().filter(|bucket| read(bucket) != 0);
        // Release, by invariant 4.
        let taken = self
            .table
            .census_in(used.map(|bucket| bucket.swap(0, Ordering::Release)));
        self.table.tally.add(-Census {
            twins: self.twins().cast_signed(),
            ..taken
        });
    }
}

impl<C> Drop for Frozen<'_, C> {
    fn drop(&mut self) {
        // Release pairs with `is_frozen`.
        self.table.gate.frozen.store(false, Ordering::Release);
    }
}
