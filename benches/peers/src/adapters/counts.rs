//! A DashMap from each key to its number of copies: the exact way to count.

use dashmap::DashMap;
use support::adapter::{Adapter, Calls};
use support::keys::BenchKey;

use super::hasher::FastState;

pub struct Counts<K>(DashMap<K, u32, FastState>);

impl<K: BenchKey> Counts<K> {
    /// Has room for `capacity` distinct keys from the start.
    pub fn new(capacity: usize) -> Self {
        Self(DashMap::with_capacity_and_hasher(
            capacity,
            FastState::new(),
        ))
    }
}

impl<K: BenchKey> Adapter<K> for Counts<K> {
    fn view(&self) -> impl Calls<K> {
        self
    }
}

impl<K: BenchKey> Calls<K> for &Counts<K> {
    #[inline(always)]
    fn insert(&mut self, key: &K) -> bool {
        // A second search costs less than cloning a key that owns memory.
        if std::mem::needs_drop::<K>()
            && let Some(mut copies) = self.0.get_mut(key)
        {
            *copies += 1;
        } else {
            *self.0.entry(key.clone()).or_insert(0) += 1;
        }
        true
    }

    #[inline(always)]
    fn insert_if_absent(&mut self, key: &K) -> bool {
        let mut added = false;
        self.0.entry(key.clone()).or_insert_with(|| {
            added = true;
            1
        });
        added
    }

    #[inline(always)]
    fn contains(&mut self, key: &K) -> bool {
        self.0.contains_key(key)
    }

    #[inline(always)]
    fn remove(&mut self, key: &K) -> bool {
        let mut found = false;
        self.0.remove_if_mut(key, |_, copies| {
            found = true;
            *copies -= 1;
            *copies == 0
        });
        found
    }
}
