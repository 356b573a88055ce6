//! loom's primitives, adjusted so that it explores the races that matter here.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::{self, Relaxed};

use loom::sync::atomic;
pub(crate) use loom::sync::{Mutex, MutexGuard};
pub(crate) use loom::thread::yield_now;

thread_local! {
    /// How many threads of this execution have a number. They all share one system thread.
    static NUMBERED: Cell<usize> = const { Cell::new(0) };
}

loom::thread_local! {
    static NUMBER: usize = NUMBERED.replace(NUMBERED.get() + 1);
    static INTERRUPT: RefCell<Option<Interrupt>> = RefCell::new(None);
}

pub(crate) fn start_execution() {
    NUMBERED.set(0);
}

pub(crate) fn thread_number() -> usize {
    NUMBER.with(|&number| number)
}

/// What a thread must do once it has made some more atomic operations.
pub(crate) struct Interrupt {
    pub(crate) after: usize,
    pub(crate) action: Box<dyn FnOnce()>,
}

/// Sets this thread's interrupt, and returns the last one unless it has fired.
pub(crate) fn replace_interrupt(interrupt: Option<Interrupt>) -> Option<Interrupt> {
    INTERRUPT.with(|slot| slot.replace(interrupt))
}

fn count_operation() {
    match replace_interrupt(None) {
        None => {}
        Some(Interrupt { after: 0, action }) => action(),
        Some(mut interrupt) => {
            interrupt.after -= 1;
            replace_interrupt(Some(interrupt));
        }
    }
}

pub(crate) struct AtomicU64 {
    value: atomic::AtomicU64,
    /// Always 0.
    shadow: atomic::AtomicU64,
}

impl AtomicU64 {
    pub(crate) fn new(value: u64) -> Self {
        Self {
            value: atomic::AtomicU64::new(value),
            shadow: atomic::AtomicU64::new(0),
        }
    }

    /// loom remembers only the last access to an atomic, so a writer's own load hides the reader
    /// that its exchange races with. An exchange that always fails makes every two accesses
    /// conflict, and adds no ordering.
    fn access(&self) -> &atomic::AtomicU64 {
        count_operation();
        let _ = self.shadow.compare_exchange(1, 1, Relaxed, Relaxed);
        &self.value
    }

    pub(crate) fn load(&self, order: Ordering) -> u64 {
        self.access().load(order)
    }

    /// A swap, as loom gives impossible results for a plain store that races an exchange.
    pub(crate) fn store(&self, value: u64, order: Ordering) {
        // Guards unlock as a failed model unwinds, and loom would then abort all the tests.
        if !std::thread::panicking() {
            self.swap(value, order);
        }
    }

    pub(crate) fn swap(&self, value: u64, order: Ordering) -> u64 {
        self.access().swap(value, order)
    }

    pub(crate) fn fetch_add(&self, value: u64, order: Ordering) -> u64 {
        self.access().fetch_add(value, order)
    }

    pub(crate) fn fetch_or(&self, value: u64, order: Ordering) -> u64 {
        self.access().fetch_or(value, order)
    }

    pub(crate) fn compare_exchange(
        &self,
        seen: u64,
        new: u64,
        success: Ordering,
        failure: Ordering,
    ) -> Result<u64, u64> {
        self.access().compare_exchange(seen, new, success, failure)
    }
}
