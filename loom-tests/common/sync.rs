//! Stands in for `src/sync`, on top of whichever `checker` module the test binary has.

use std::ops::Deref;
use std::sync::{Arc, LockResult};

/// Counters order nothing, so the checkers do not see them.
pub(crate) use std::sync::atomic::AtomicU64 as Counter;
pub(crate) use std::sync::atomic::Ordering;

pub(crate) use crossbeam_utils::CachePadded;

use crate::checker::{self, yield_now};
pub(crate) use crate::checker::{
    AtomicU64, MutexGuard, thread_number as thread_index, thread_number as assign_thread_index,
};

pub(crate) const OWNED_INDEXES: usize = 256;

/// Boxed, as the source asserts that a filter is small, and a checker's types are not.
pub(crate) struct Mutex<T>(Box<checker::Mutex<T>>);

impl<T> Mutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Box::new(checker::Mutex::new(value)))
    }

    pub(crate) fn lock(&self) -> LockResult<MutexGuard<'_, T>> {
        self.0.lock()
    }
}

/// Boxed like [`Mutex`].
pub(crate) struct AtomicBool(Box<AtomicU64>);

impl AtomicBool {
    pub(crate) fn new(value: bool) -> Self {
        Self(Box::new(AtomicU64::new(value.into())))
    }

    pub(crate) fn load(&self, order: Ordering) -> bool {
        self.0.load(order) != 0
    }

    pub(crate) fn store(&self, value: bool, order: Ordering) {
        self.0.store(value.into(), order);
    }
}

/// Tells the checker that this thread cannot go on until another one has.
pub(crate) struct Backoff;

impl Backoff {
    pub(crate) fn new() -> Self {
        Self
    }

    pub(crate) fn snooze(&self) {
        yield_now();
    }
}

/// An atomic index into a list of every value stored so far.
pub(crate) struct ArcSwap<T> {
    current: AtomicU64,
    /// Not the checker's mutex, which would add ordering that hides faults.
    values: std::sync::Mutex<Vec<Arc<T>>>,
}

impl<T> ArcSwap<T> {
    pub(crate) fn new(value: Arc<T>) -> Self {
        Self {
            current: AtomicU64::new(0),
            values: vec![value].into(),
        }
    }

    pub(crate) fn load(&self) -> Guard<Arc<T>> {
        let index = self.current.load(Ordering::Acquire) as usize;
        Guard(Arc::clone(&self.values.lock().unwrap()[index]))
    }

    pub(crate) fn store(&self, value: Arc<T>) {
        let mut values = self.values.lock().unwrap();
        let index = values.len() as u64;
        values.push(value);
        // The checker may switch threads at the store, and they all share one system thread.
        drop(values);
        self.current.store(index, Ordering::Release);
    }
}

pub(crate) struct Guard<T>(T);

impl<T> Deref for Guard<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
