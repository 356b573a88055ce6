//! Cells that publish a value. Each keeps it out of the checker's sight, beside an atomic that has
//! the orderings of the real cell.

use std::ops::Deref;
use std::sync::Arc;

use super::{AtomicBool, AtomicU64, Mutex, Ordering};

pub(crate) type ArcSwap<T> = Swap<Arc<T>>;
pub(crate) type ArcSwapOption<T> = Swap<Option<Arc<T>>>;

/// An atomic index into a list of every value stored so far. `SeqCst`, as arc-swap's pointer is.
pub(crate) struct Swap<T> {
    current: AtomicU64,
    /// Not the checker's mutex, which would add ordering that hides faults.
    values: std::sync::Mutex<Vec<T>>,
}

impl<T: Clone> Swap<T> {
    pub(crate) fn new(value: T) -> Self {
        Self {
            current: AtomicU64::new(0),
            values: vec![value].into(),
        }
    }

    pub(crate) fn load(&self) -> Guard<T> {
        let index = self.current.load(Ordering::SeqCst) as usize;
        Guard(self.values.lock().unwrap()[index].clone())
    }

    pub(crate) fn store(&self, value: T) {
        let mut values = self.values.lock().unwrap();
        let index = values.len() as u64;
        values.push(value);
        // The checker may switch threads at the store, and they all share one system thread.
        drop(values);
        self.current.store(index, Ordering::SeqCst);
    }
}

impl<T> ArcSwapOption<T> {
    pub(crate) fn empty() -> Self {
        Self::new(None)
    }
}

pub(crate) struct Guard<T>(T);

impl<T> Deref for Guard<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub(crate) struct OnceLock<T> {
    value: std::sync::OnceLock<T>,
    is_set: AtomicBool,
    setting: Mutex<()>,
}

impl<T> OnceLock<T> {
    pub(crate) fn new() -> Self {
        Self {
            value: std::sync::OnceLock::new(),
            is_set: AtomicBool::new(false),
            setting: Mutex::new(()),
        }
    }

    pub(crate) fn get(&self) -> Option<&T> {
        let is_set = self.is_set.load(Ordering::Acquire);
        is_set.then(|| self.value.get().unwrap())
    }

    pub(crate) fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| {
            let _setting = self.setting.lock().unwrap();
            self.get().unwrap_or_else(|| {
                let value = self.value.get_or_init(make);
                self.is_set.store(true, Ordering::Release);
                value
            })
        })
    }
}
