//! Whatever loads must work: no panic, hang or stray read, and no key lost afterwards.
#![no_main]

use std::ops::Range;

use cuculus::{CuckooFilter, LoadError};
use libfuzzer_sys::fuzz_target;

/// The header, without its checksum. See `docs/format.md`.
const HEADER_BYTES: usize = 84;
const CHECKSUM_BYTES: usize = 4;
/// Where the header gives the size of the table.
const HALF_OFFSET: usize = 40;
/// A larger table is left truncated, to keep each run short.
const MOST_BUCKETS: u64 = 512;

const OLD_KEYS: Range<u32> = 1_000..1_032;
const NEW_KEYS: Range<u32> = 0..48;

fuzz_target!(|input: &[u8]| {
    let Some(file) = repaired(input) else { return };
    match CuckooFilter::read_from(file.as_slice()) {
        Ok(filter) => exercise(filter),
        Err(LoadError::HeaderChecksum | LoadError::BodyChecksum) => panic!("a checksum is wrong"),
        Err(_) => {}
    }
});

/// The input with right checksums, and cut or padded to the size that its header claims.
fn repaired(input: &[u8]) -> Option<Vec<u8>> {
    let (header, rest) = input.split_at_checked(HEADER_BYTES)?;
    let half = u64::from_le_bytes(*header[HALF_OFFSET..].first_chunk()?);
    let buckets = half.saturating_mul(2).min(MOST_BUCKETS);
    let mut body = rest.get(CHECKSUM_BYTES..)?.to_vec();
    body.resize(buckets as usize * size_of::<u64>(), 0);
    let checksum = |bytes: &[u8]| crc32fast::hash(bytes).to_le_bytes();
    let whole = checksum(&[header, &body].concat());
    Some([header, &checksum(header), &body, &whole].concat())
}

fn exercise(mut filter: CuckooFilter) {
    let mut present = Vec::from_iter(OLD_KEYS.filter(|key| filter.contains(key)));
    let loaded_len = filter.len();
    let added = Vec::from_iter(NEW_KEYS.filter(|key| filter.insert(key).is_ok()));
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
    if fresh.stats().memory_bytes < 1 << 16 && fresh.merge(filter).is_ok() {
        assert_eq!(fresh.len(), filter.len());
        assert_holds(&fresh, keys);
    }
}

fn assert_holds(filter: &CuckooFilter, keys: &[u32]) {
    for key in keys {
        assert!(filter.contains(key) && filter.count(key) > 0, "lost {key}");
    }
    let stats = filter.stats();
    assert!((0.0..=1.0).contains(&stats.load_factor), "{stats:?}");
    assert!(
        (0.0..=1.0).contains(&stats.false_positive_rate),
        "{stats:?}"
    );
}

fn reloaded(filter: &CuckooFilter) -> CuckooFilter {
    let bytes = saved(filter);
    let copy = CuckooFilter::read_from(bytes.as_slice()).unwrap();
    assert!(saved(&copy) == bytes, "a reloaded filter saves differently");
    copy
}

fn saved(filter: &CuckooFilter) -> Vec<u8> {
    let mut bytes = Vec::new();
    filter.write_to(&mut bytes).unwrap();
    bytes
}
