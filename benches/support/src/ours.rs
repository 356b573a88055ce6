//! This crate's filter, called directly or through a pinned view.

use cuculus::{CuckooFilter, Key, Pinned};

use crate::adapter::{Adapter, Calls};

/// A filter that each thread pins before its loop.
pub struct Pinning(pub CuckooFilter);

impl<K: Key> Adapter<K> for CuckooFilter {
    fn view(&self) -> impl Calls<K> {
        self
    }

    fn bytes(&self) -> usize {
        self.stats().memory_bytes
    }
}

impl<K: Key> Calls<K> for &CuckooFilter {
    #[inline(always)]
    fn insert(&mut self, key: &K) -> bool {
        CuckooFilter::insert(self, key).is_ok()
    }

    #[inline(always)]
    fn insert_if_absent(&mut self, key: &K) -> bool {
        CuckooFilter::insert_if_absent(self, key) == Ok(true)
    }

    #[inline(always)]
    fn contains(&mut self, key: &K) -> bool {
        CuckooFilter::contains(self, key)
    }

    #[inline(always)]
    fn remove(&mut self, key: &K) -> bool {
        CuckooFilter::remove(self, key)
    }
}

impl<K: Key> Adapter<K> for Pinning {
    fn view(&self) -> impl Calls<K> {
        self.0.pin()
    }

    fn bytes(&self) -> usize {
        self.0.stats().memory_bytes
    }
}

impl<K: Key> Calls<K> for Pinned<'_> {
    #[inline(always)]
    fn insert(&mut self, key: &K) -> bool {
        Pinned::insert(self, key).is_ok()
    }

    #[inline(always)]
    fn insert_if_absent(&mut self, key: &K) -> bool {
        Pinned::insert_if_absent(self, key) == Ok(true)
    }

    #[inline(always)]
    fn contains(&mut self, key: &K) -> bool {
        Pinned::contains(self, key)
    }

    #[inline(always)]
    fn remove(&mut self, key: &K) -> bool {
        Pinned::remove(self, key)
    }
}
