//! What a filter must offer to be timed.

/// The single-key calls, as one thread makes them. A write gives `true` if it changed the filter.
pub trait Calls<K> {
    /// Adds a copy of `key`.
    fn insert(&mut self, key: &K) -> bool;
    /// Adds `key` unless it seems present.
    fn insert_if_absent(&mut self, key: &K) -> bool;
    /// Whether `key` seems present.
    fn contains(&mut self, key: &K) -> bool;
    /// Takes a copy of `key`.
    fn remove(&mut self, key: &K) -> bool;
}

/// A filter that threads can share.
pub trait Adapter<K>: Send + Sync {
    /// What one thread makes its calls on.
    fn view(&self) -> impl Calls<K>;
    /// The memory that the filter says it holds, or 0 if it does not say.
    fn bytes(&self) -> usize {
        0
    }
}

/// The slots to ask of a peer that counts slots, not keys: buckets of four fill to about 95%.
pub fn slots_for(capacity: usize) -> usize {
    (capacity as f64 / 0.95).ceil() as usize
}
