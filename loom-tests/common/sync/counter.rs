//! Counters multiply the schedules, so a checker sees them only when a test asks.

use std::cell::Cell;
use std::sync::atomic;

use super::{AtomicU64, Ordering};

thread_local! {
    /// All the threads of a test share one system thread.
    static SHOWN: Cell<bool> = const { Cell::new(false) };
}

/// Says whether the checker sees the counters that this test makes from now on.
pub(crate) fn show_counters(shown: bool) {
    SHOWN.set(shown);
}

pub(crate) enum Counter {
    Hidden(atomic::AtomicU64),
    Shown(Box<AtomicU64>),
}

macro_rules! forward {
    ($(fn $method:ident($($argument:ident: $type:ty),*) $(-> $output:ty)?;)*) => {$(
        pub(crate) fn $method(&self, $($argument: $type),*) $(-> $output)? {
            match self {
                Self::Hidden(counter) => counter.$method($($argument),*),
                Self::Shown(counter) => counter.$method($($argument),*),
            }
        }
    )*};
}

impl Counter {
    pub(crate) fn new(value: u64) -> Self {
        if SHOWN.get() {
            Self::Shown(Box::new(AtomicU64::new(value)))
        } else {
            Self::Hidden(value.into())
        }
    }

    forward! {
        fn load(order: Ordering) -> u64;
        fn store(value: u64, order: Ordering);
        fn fetch_add(value: u64, order: Ordering) -> u64;
        fn fetch_sub(value: u64, order: Ordering) -> u64;
        fn fetch_max(value: u64, order: Ordering) -> u64;
        fn compare_exchange(seen: u64, new: u64, write: Ordering, read: Ordering) -> Result<u64, u64>;
    }

    pub(crate) fn fetch_update(
        &self,
        write: Ordering,
        read: Ordering,
        change: impl Fn(u64) -> Option<u64>,
    ) -> Result<u64, u64> {
        let mut seen = self.load(read);
        while let Err(newer) = self.compare_exchange(seen, change(seen).ok_or(seen)?, write, read) {
            seen = newer;
        }
        Ok(seen)
    }
}

impl Default for Counter {
    fn default() -> Self {
        Self::new(0)
    }
}
