//! Stands in for `src/sync`, on top of whichever `checker` module the test binary has.

mod counter;
mod published;

pub(crate) use std::sync::atomic::Ordering;

pub(crate) use crossbeam_utils::CachePadded;

pub(crate) use self::counter::{Counter, show_counters};
pub(crate) use self::published::{ArcSwap, ArcSwapOption, Guard, OnceLock};
use crate::checker::yield_now;
pub(crate) use crate::checker::{
    AtomicU64, Mutex, MutexGuard, thread_number as thread_index,
    thread_number as assign_thread_index,
};

pub(crate) const OWNED_INDEXES: usize = 256;

pub(crate) fn indexes_in_use() -> usize {
    OWNED_INDEXES
}

/// So a stash's map places a key by the top of its hash, and a model can make keys collide there.
pub(crate) fn random() -> u64 {
    0
}

pub(crate) struct AtomicBool(AtomicU64);

impl AtomicBool {
    pub(crate) fn new(value: bool) -> Self {
        Self(AtomicU64::new(value.into()))
    }

    pub(crate) fn load(&self, order: Ordering) -> bool {
        self.0.load(order) != 0
    }

    pub(crate) fn store(&self, value: bool, order: Ordering) {
        self.0.store(value.into(), order);
    }
}

#[derive(Default)]
pub(crate) struct AtomicU32(AtomicU64);

impl AtomicU32 {
    pub(crate) fn load(&self, order: Ordering) -> u32 {
        self.0.load(order) as u32
    }

    pub(crate) fn store(&self, value: u32, order: Ordering) {
        self.0.store(value.into(), order);
    }
}

/// It blocks, which gives the checker fewer schedules than spinning would.
pub(crate) struct SpinMutex<T>(Mutex<T>);

impl<T> SpinMutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }
}

/// Tells the checker that this thread cannot go on until another one has.
pub(crate) struct Backoff;

impl Backoff {
    pub(crate) fn new() -> Self {
        Self
    }

    /// A mere pause, which waits for nobody.
    pub(crate) fn spin(&self) {}

    pub(crate) fn snooze(&self) {
        yield_now();
    }
}
