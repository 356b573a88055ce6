//! Using a cuckoo filter that has loaded.

use std::ops::Range;

use cuculus::CuckooFilter;

use crate::{assert_stats_are_in_range, bytes_of};

/// Some of those in the golden files.
const OLD_KEYS: Range<u32> = 1_000..1_032;
const NEW_KEYS: Range<u32> = 0..48;
const HOT_KEY: [u32; 20] = [7; 20];

pub fn exercise(mut filter: CuckooFilter) {
    let mut present = Vec::from_iter(OLD_KEYS.filter(|key| filter.contains(key)));
    let loaded_len = filter.len();
    let offered = NEW_KEYS.chain(HOT_KEY);
    let added = Vec::from_iter(offered.filter(|key| filter.insert(key).is_ok()));
    assert_eq!(filter.len(), loaded_len + added.len());
    present.extend(&added);
    assert_holds(&filter, &present);

    let (len, copy) = (filter.len(), reloaded(&filter));
    let copies = if filter.merge(&copy).is_ok() { 2 } else { 1 };
    assert_eq!(filter.len(), copies * len);
    assert_holds(&filter, &present);
    merge_into_fresh(&filter, &added);

    for _ in 1..copies {
        assert!(!filter.remove_many(&added).contains(&false));
    }
    filter.shrink_to_fit();
    let filter = reloaded(&filter);
    assert_holds(&filter, &added);
    assert!(added.iter().all(|key| filter.remove(key)));
    assert_eq!(filter.len(), copies * loaded_len);

    filter.clear();
    assert!(filter.is_empty());
    assert!(!filter.contains_many(&present).contains(&true));
}

/// A fresh filter has the starting size, which in a growable filter can be any other.
fn merge_into_fresh(filter: &CuckooFilter, keys: &[u32]) {
    let Ok(fresh) = filter.empty_like() else {
        return;
    };
    if fresh.stats().memory_bytes >= 1 << 16 {
        return;
    }
    if fresh.merge(filter).is_ok() {
        assert_eq!(fresh.len(), filter.len());
        assert_holds(&fresh, keys);
    }
    fresh.clear();
    if fresh.union(filter).is_ok() {
        assert_holds(&fresh, keys);
    }
}

fn assert_holds(filter: &CuckooFilter, keys: &[u32]) {
    for key in keys {
        assert!(filter.contains(key) && filter.count(key) > 0, "lost {key}");
    }
    assert_stats_are_in_range(filter.stats());
}

fn reloaded(filter: &CuckooFilter) -> CuckooFilter {
    let bytes = bytes_of(filter.snapshot());
    let copy = CuckooFilter::read_from(bytes.as_slice()).unwrap();
    assert!(
        bytes_of(copy.snapshot()) == bytes,
        "a reloaded filter saves differently"
    );
    copy
}
