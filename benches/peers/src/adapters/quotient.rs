//! qfilter's quotient filter, behind a lock.

use std::hash::{BuildHasher, Hash};
use std::sync::RwLock;

use qfilter::Filter;
use support::adapter::{Adapter, Calls};

use super::hasher::FastState;

/// It accepts hashes, so keys are hashed before the lock is taken.
pub struct Quotient(RwLock<Filter>);

impl Quotient {
    /// Starts at `capacity`, and meets `rate` up to `max_capacity`, which may be the same.
    pub fn new(capacity: usize, max_capacity: usize, rate: f64) -> Self {
        let filter = Filter::new_resizeable(capacity as u64, max_capacity as u64, rate);
        Self(RwLock::new(filter.expect("the settings are valid")))
    }
}

impl<K: Hash> Adapter<K> for Quotient {
    fn view(&self) -> impl Calls<K> {
        self
    }

    fn bytes(&self) -> usize {
        self.0.read().unwrap().memory_usage()
    }
}

impl<K: Hash> Calls<K> for &Quotient {
    #[inline(always)]
    fn insert(&mut self, key: &K) -> bool {
        let hash = FastState::new().hash_one(key);
        self.0
            .write()
            .unwrap()
            .insert_fingerprint(true, hash)
            .is_ok()
    }

    #[inline(always)]
    fn insert_if_absent(&mut self, key: &K) -> bool {
        let hash = FastState::new().hash_one(key);
        self.0
            .write()
            .unwrap()
            .insert_fingerprint(false, hash)
            .unwrap_or(false)
    }

    #[inline(always)]
    fn contains(&mut self, key: &K) -> bool {
        let hash = FastState::new().hash_one(key);
        self.0.read().unwrap().contains_fingerprint(hash)
    }

    #[inline(always)]
    fn remove(&mut self, key: &K) -> bool {
        let hash = FastState::new().hash_one(key);
        self.0.write().unwrap().remove_fingerprint(hash)
    }
}
