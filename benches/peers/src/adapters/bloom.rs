//! fastbloom's atomic Bloom filter: the reference for those who need no delete.

use std::hash::Hash;

use fastbloom::AtomicBloomFilter;
use support::adapter::{Adapter, Calls};

use super::hasher::FastState;

/// A Bloom filter of optimal size.
pub struct Bloom(AtomicBloomFilter<FastState>);

impl Bloom {
    /// Meets `rate` with `capacity` keys.
    pub fn new(capacity: usize, rate: f64) -> Self {
        let builder = AtomicBloomFilter::with_false_pos(rate).hasher(FastState::new());
        Self(builder.expected_items(capacity))
    }
}

impl<K: Hash> Adapter<K> for Bloom {
    fn view(&self) -> impl Calls<K> {
        self
    }

    fn bytes(&self) -> usize {
        self.0.num_bits() / 8
    }
}

impl<K: Hash> Calls<K> for &Bloom {
    #[inline(always)]
    fn insert(&mut self, key: &K) -> bool {
        self.0.insert(key);
        true
    }

    #[inline(always)]
    fn insert_if_absent(&mut self, key: &K) -> bool {
        !self.0.insert(key)
    }

    #[inline(always)]
    fn contains(&mut self, key: &K) -> bool {
        self.0.contains(key)
    }

    #[inline(always)]
    fn remove(&mut self, _: &K) -> bool {
        unreachable!("a Bloom filter cannot delete")
    }
}
