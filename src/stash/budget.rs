//! What is left of a filter's memory budget. Its stash and its resizes both draw on it.

use crate::sync::{Counter, Ordering};

/// More than any filter can take.
pub(crate) const NO_BUDGET: u64 = i64::MAX as u64;

/// All its accesses are Relaxed: it publishes nothing.
pub(crate) struct Budget {
    /// Signed, as what was saved is loaded whatever the budget says.
    spare: Counter,
}

impl Budget {
    pub(crate) fn new(budget: u64, spent: u64) -> Self {
        Self {
            spare: Counter::new(budget.wrapping_sub(spent)),
        }
    }

    /// Returns `false`, and takes nothing, if there is not that much left.
    pub(crate) fn try_take(&self, bytes: u64) -> bool {
        let take = |spare: u64| (spare.cast_signed() >= bytes.cast_signed()).then(|| spare - bytes);
        self.spare
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, take)
            .is_ok()
    }

    pub(super) fn take(&self, bytes: u64) {
        self.spare.fetch_sub(bytes, Ordering::Relaxed);
    }

    pub(crate) fn give_back(&self, bytes: u64) {
        self.spare.fetch_add(bytes, Ordering::Relaxed);
    }
}
