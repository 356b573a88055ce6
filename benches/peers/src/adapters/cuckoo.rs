//! cuckoofilter, behind a lock.

use std::hash::Hash;
use std::sync::RwLock;

use cuckoofilter::CuckooFilter;
use support::adapter::{Adapter, Calls, slots_for};

use super::hasher::FastHasher;

/// Its fingerprints are always 8 bits, so its rate is about 3% whatever the others' is.
pub struct Cuckoo(RwLock<CuckooFilter<FastHasher>>);

impl Cuckoo {
    /// Holds `capacity` keys.
    pub fn new(capacity: usize) -> Self {
        Self(RwLock::new(CuckooFilter::with_capacity(slots_for(
            capacity,
        ))))
    }
}

impl<K: Hash> Adapter<K> for Cuckoo {
    fn view(&self) -> impl Calls<K> {
        self
    }

    fn bytes(&self) -> usize {
        self.0.read().unwrap().memory_usage()
    }
}

impl<K: Hash> Calls<K> for &Cuckoo {
    #[inline(always)]
    fn insert(&mut self, key: &K) -> bool {
        self.0.write().unwrap().add(key).is_ok()
    }

    #[inline(always)]
    fn insert_if_absent(&mut self, key: &K) -> bool {
        self.0.write().unwrap().test_and_add(key).unwrap_or(false)
    }

    #[inline(always)]
    fn contains(&mut self, key: &K) -> bool {
        self.0.read().unwrap().contains(key)
    }

    #[inline(always)]
    fn remove(&mut self, key: &K) -> bool {
        self.0.write().unwrap().delete(key)
    }
}
