//! scalable_cuckoo_filter, behind a lock.

use std::hash::Hash;
use std::sync::RwLock;

use rand::SeedableRng;
use rand::rngs::SmallRng;
use scalable_cuckoo_filter::{ScalableCuckooFilter, ScalableCuckooFilterBuilder};
use support::adapter::{Adapter, Calls, slots_for};

use super::hasher::FastHasher;

/// A chain of tables, each twice the size of the last and with half its rate.
pub struct Scalable<K>(RwLock<ScalableCuckooFilter<K, FastHasher, SmallRng>>);

impl<K: Hash> Scalable<K> {
    /// Holds `capacity` keys at `rate` in its first table.
    pub fn fixed(capacity: usize, rate: f64) -> Self {
        // The first table is given half of the rate, and the rest is kept for growth.
        Self::growable(slots_for(capacity), (2.0 * rate).min(1.0))
    }

    /// Starts at `capacity`, and meets `rate` at every size.
    pub fn growable(capacity: usize, rate: f64) -> Self {
        let builder = ScalableCuckooFilterBuilder::new()
            .initial_capacity(capacity)
            .false_positive_probability(rate)
            .hasher(FastHasher::default())
            // The default generator is slower, and cannot be shared between threads.
            .rng(SmallRng::seed_from_u64(1));
        Self(RwLock::new(builder.finish()))
    }
}

impl<K: Hash + Send + Sync> Adapter<K> for Scalable<K> {
    fn view(&self) -> impl Calls<K> {
        self
    }

    fn bytes(&self) -> usize {
        (self.0.read().unwrap().bits() / 8) as usize
    }
}

impl<K: Hash> Calls<K> for &Scalable<K> {
    #[inline(always)]
    fn insert(&mut self, key: &K) -> bool {
        self.0.write().unwrap().insert(key);
        true
    }

    #[inline(always)]
    fn insert_if_absent(&mut self, key: &K) -> bool {
        // It returns whether the key was there already.
        !self.0.write().unwrap().insert_if_not_contained(key)
    }

    #[inline(always)]
    fn contains(&mut self, key: &K) -> bool {
        self.0.read().unwrap().contains(key)
    }

    #[inline(always)]
    fn remove(&mut self, key: &K) -> bool {
        self.0.write().unwrap().remove(key)
    }
}
