//! Keys that repeat as real ones do.

use std::collections::BTreeMap;

use cuculus::CuckooFilter;

/// Keys below `distinct`, each about as often as the inverse of its rank, like the words of a text.
pub fn skewed(distinct: u64, length: usize, seed: u64) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut draw = || {
        let floor = 1 << random.u32(..=distinct.ilog2());
        (floor - 1 + random.u64(..floor)) % distinct
    };
    Vec::from_iter((0..length).map(|_| draw()))
}

/// Each key `copies` times in a row.
pub fn repeated(keys: impl IntoIterator<Item = u64>, copies: usize) -> Vec<u64> {
    let runs = keys.into_iter().map(|key| std::iter::repeat_n(key, copies));
    runs.flatten().collect()
}

#[track_caller]
pub fn assert_counts_cover(filter: &CuckooFilter, copies: &[u64]) {
    let mut counts = BTreeMap::new();
    for key in copies {
        *counts.entry(key).or_insert(0) += 1;
    }
    for (key, count) in counts {
        assert!(filter.count(key) >= count, "key {key}, {filter:?}");
    }
}
