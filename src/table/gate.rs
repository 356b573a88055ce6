//! The mutex for work on a whole table, and the mark that stops its movers.

use std::sync::PoisonError;

use crate::sync::{AtomicBool, Mutex, MutexGuard, Ordering};

/// Admits one `clear` or merge, or the start of one resize or snapshot, at a time. It is not fair.
pub(super) struct Gate {
    /// Whoever freezes the table holds this until the thaw, or until a newer table is published.
    mutex: Mutex<()>,
    frozen: AtomicBool,
}

impl Gate {
    pub(super) fn new() -> Self {
        Self {
            mutex: Mutex::new(()),
            frozen: AtomicBool::new(false),
        }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, ()> {
        // A panic at the gate thaws the table as it unwinds, so all is well.
        self.mutex.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn mark_frozen(&self) {
        // Relaxed: unlocking each kick word publishes the mark to that stripe's movers.
        self.frozen.store(true, Ordering::Relaxed);
    }

    pub(super) fn thaw(&self) {
        // Release pairs with `is_frozen`.
        self.frozen.store(false, Ordering::Release);
    }

    /// A mover asks under its kick lock, so it sees the mark of any freezer that had the lock
    /// first.
    #[inline]
    pub(super) fn is_frozen(&self) -> bool {
        // Acquire pairs with `thaw`: what the freezer did comes before the moves that follow it.
        self.frozen.load(Ordering::Acquire)
    }

    #[cold]
    pub(super) fn wait_for_thaw(&self) {
        drop(self.lock());
    }
}
