//! atomic-cuckoo-filter, the one peer that is both concurrent and able to delete.

use std::hash::Hash;

use atomic_cuckoo_filter::{CuckooFilter, CuckooFilterBuilder};
use support::adapter::{Adapter, Calls, slots_for};

use super::hasher::FastHasher;

/// Buckets of four slots, with evictions on: without them it cannot fill its table.
pub struct AtomicCuckoo {
    filter: CuckooFilter<FastHasher>,
    fingerprint_bits: usize,
}

/// The fingerprint size, of the four on offer, whose rate is nearest to `rate`.
pub fn fingerprint_bits_for(rate: f64) -> usize {
    // A look-up compares eight slots.
    let ideal_bits = (8.0 / rate).log2().round() as usize;
    let sizes = [32_usize, 16, 8, 4].into_iter();
    sizes.min_by_key(|bits| bits.abs_diff(ideal_bits)).unwrap()
}

impl AtomicCuckoo {
    pub fn new(capacity: usize, rate: f64) -> Self {
        let fingerprint_bits = fingerprint_bits_for(rate);
        let filter = CuckooFilterBuilder::default()
            .capacity(slots_for(capacity))
            .fingerprint_size(fingerprint_bits)
            .build()
            .expect("the settings are valid");
        Self {
            filter,
            fingerprint_bits,
        }
    }
}

impl<K: Hash> Adapter<K> for AtomicCuckoo {
    fn view(&self) -> impl Calls<K> {
        self
    }

    fn bytes(&self) -> usize {
        self.filter.capacity() / 8 * self.fingerprint_bits
    }
}

impl<K: Hash> Calls<K> for &AtomicCuckoo {
    #[inline(always)]
    fn insert(&mut self, key: &K) -> bool {
        self.filter.insert(key).is_ok()
    }

    #[inline(always)]
    fn insert_if_absent(&mut self, key: &K) -> bool {
        self.filter.insert_unique(key) == Ok(true)
    }

    #[inline(always)]
    fn contains(&mut self, key: &K) -> bool {
        self.filter.contains(key)
    }

    #[inline(always)]
    fn remove(&mut self, key: &K) -> bool {
        self.filter.remove(key)
    }
}
