//! loom's primitives, adjusted so that it explores the races that matter here.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{self, Relaxed, SeqCst};

use loom::sync::atomic;
pub(crate) use loom::sync::{Mutex, MutexGuard};
pub(crate) use loom::thread::yield_now;

/// How many threads of a model run at once.
const THREADS: usize = 2;

// All the threads of a model share one system thread, and so these.
thread_local! {
    /// How many threads of this execution have a number.
    static NUMBERED: Cell<usize> = const { Cell::new(0) };
    static INTERRUPT: Cell<Option<Interrupt>> = const { Cell::new(None) };
}

loom::thread_local! {
    static NUMBER: usize = NUMBERED.replace(NUMBERED.get() + 1);
}

pub(crate) fn start_execution() {
    NUMBERED.set(0);
    INTERRUPT.set(None);
}

pub(crate) fn thread_number() -> usize {
    NUMBER.with(|&number| number)
}

/// What the only thread must do once it has made some more atomic operations.
pub(crate) struct Interrupt {
    pub(crate) after: usize,
    pub(crate) action: Box<dyn FnOnce()>,
}

/// Sets the interrupt, and returns the last one unless it has fired.
pub(crate) fn replace_interrupt(interrupt: Option<Interrupt>) -> Option<Interrupt> {
    INTERRUPT.replace(interrupt)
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

#[derive(Default)]
pub(crate) struct AtomicU64 {
    value: atomic::AtomicU64,
    /// One for each thread. Always 0.
    shadows: [atomic::AtomicU64; THREADS],
    /// Whether the newest value was written with `SeqCst`. loom does not see it.
    is_seq_cst: AtomicBool,
}

impl AtomicU64 {
    pub(crate) fn new(value: u64) -> Self {
        Self {
            value: atomic::AtomicU64::new(value),
            shadows: Default::default(),
            is_seq_cst: AtomicBool::new(false),
        }
    }

    /// loom remembers only the last access to an atomic, so a writer's own load hides the reader
    /// that its exchange races with. So a load also touches its own thread's shadow, and a write the
    /// other's. An exchange that always fails makes those two conflict, and adds no ordering.
    fn access(&self, writes: bool) -> &atomic::AtomicU64 {
        count_operation();
        let shadow = &self.shadows[(thread_number() + usize::from(writes)) % THREADS];
        let _ = shadow.compare_exchange(1, 1, Relaxed, Relaxed);
        &self.value
    }

    fn wrote(&self, order: Ordering) {
        self.is_seq_cst.store(order == SeqCst, Relaxed);
    }

    fn modify(&self, order: Ordering, change: impl FnOnce(&atomic::AtomicU64) -> u64) -> u64 {
        // Guards unlock as a failed model unwinds, and loom would then abort all the tests.
        if std::thread::panicking() {
            return 0;
        }
        let old = change(self.access(true));
        self.wrote(order);
        old
    }

    pub(crate) fn load(&self, order: Ordering) -> u64 {
        let value = self.access(false);
        if order == SeqCst && self.is_seq_cst.load(Relaxed) {
            // loom would let it miss that write. An exchange never does, and this one changes nothing.
            let (Ok(newest) | Err(newest)) = value.compare_exchange(!0, !0, order, order);
            return newest;
        }
        value.load(order)
    }

    /// A swap, as loom gives impossible results for a plain store that races an exchange.
    pub(crate) fn store(&self, value: u64, order: Ordering) {
        self.modify(order, |atomic| atomic.swap(value, order));
    }

    pub(crate) fn compare_exchange(
        &self,
        seen: u64,
        new: u64,
        success: Ordering,
        failure: Ordering,
    ) -> Result<u64, u64> {
        let outcome = self
            .access(true)
            .compare_exchange(seen, new, success, failure);
        outcome.inspect(|_| self.wrote(success))
    }
}

macro_rules! forward {
    ($($method:ident),*) => {
        impl AtomicU64 {$(
            pub(crate) fn $method(&self, value: u64, order: Ordering) -> u64 {
                self.modify(order, |atomic| atomic.$method(value, order))
            }
        )*}
    };
}
forward!(fetch_add, fetch_sub, fetch_and, fetch_or, fetch_max);
