//! What the tests share: seeded filters, sets of keys, and the usual checks.

pub mod calls;
pub mod churn;
pub mod file;
pub mod heap;
pub mod layouts;
pub mod property;
pub mod sink;
pub mod skew;
pub mod threads;
#[cfg(target_os = "linux")]
pub mod usage;
pub mod window;

use std::fmt::Display;
use std::ops::Range;

use cuculus::{Builder, CuckooFilter, InsertError};

pub const SEED: u64 = 0x5eed;
pub const MIB: usize = 1 << 20;

/// The size that a user met a case at if `FULL_SIZE` is set, and otherwise one that is quick.
pub fn scaled(full: usize, quick: usize) -> usize {
    std::env::var_os("FULL_SIZE").map_or(quick, |_| full)
}

pub fn seeded() -> Builder {
    CuckooFilter::builder().seed(SEED)
}

pub fn fixed(capacity: usize, rate: f64) -> CuckooFilter {
    build(seeded().capacity(capacity).false_positive_rate(rate))
}

pub fn growable(capacity: usize, rate: f64) -> CuckooFilter {
    let settings = seeded().capacity(capacity).false_positive_rate(rate);
    build(settings.growable())
}

/// Also prints the settings, so that a failed sweep shows which filter it had reached.
pub fn build(settings: Builder) -> CuckooFilter {
    println!("{settings:?}");
    settings.build().unwrap()
}

/// The first `count` keys of a group. Groups share no key, and ordinary small integers are group 0.
pub fn group(number: u64, count: usize) -> Range<u64> {
    let first = number << 40;
    first..first + count as u64
}

/// Keys that no test inserts.
pub fn strangers(count: usize) -> Range<u64> {
    group(1 << 20, count)
}

// A filter's calls are inlined, so going through these three keeps the build short.

#[inline(never)]
pub fn add(filter: &CuckooFilter, key: u64) -> Result<(), InsertError> {
    filter.insert(&key)
}

#[inline(never)]
pub fn finds(filter: &CuckooFilter, key: u64) -> bool {
    filter.contains(&key)
}

#[inline(never)]
pub fn take(filter: &CuckooFilter, key: u64) -> bool {
    filter.remove(&key)
}

/// A filter like `whole`, with these keys.
pub fn part_of(whole: &CuckooFilter, keys: impl IntoIterator<Item = u64>) -> CuckooFilter {
    let part = whole.empty_like().unwrap();
    insert_all(&part, keys);
    part
}

#[track_caller]
pub fn insert_all(filter: &CuckooFilter, keys: impl IntoIterator<Item = u64>) {
    for key in keys {
        assert_eq!(add(filter, key), Ok(()), "key {key}, {filter:?}");
    }
}

#[track_caller]
pub fn assert_holds(filter: &CuckooFilter, keys: impl IntoIterator<Item = u64>) {
    let lost = keys.into_iter().find(|&key| !finds(filter, key));
    assert_eq!(lost, None, "a key is missing from {filter:?}");
}

#[track_caller]
pub fn remove_all(filter: &CuckooFilter, keys: impl IntoIterator<Item = u64>) {
    let lost = keys.into_iter().find(|&key| !take(filter, key));
    assert_eq!(lost, None, "a key cannot be removed from {filter:?}");
}

/// Checks that the filter holds these copies and no more, by taking them all out.
#[track_caller]
pub fn assert_drains(filter: &CuckooFilter, keys: impl IntoIterator<Item = u64>) {
    let keys = Vec::from_iter(keys);
    assert_eq!(filter.len(), keys.len(), "{filter:?}");
    assert_holds(filter, keys.iter().copied());
    remove_all(filter, keys);
    assert!(filter.is_empty(), "{filter:?}");
}

/// Inserts keys of group 0 until `refusals` have been refused, and returns those that went in.
pub fn overfill(filter: &CuckooFilter, refusals: usize) -> Vec<u64> {
    let mut accepted = Vec::new();
    let mut key = 0;
    while (key as usize) < accepted.len() + refusals {
        if add(filter, key).is_ok() {
            accepted.push(key);
        }
        key += 1;
    }
    accepted
}

/// Inserts further keys of group 0, and stops at the one that starts a resize.
pub fn insert_until_resize(filter: &CuckooFilter) {
    let before = filter.stats();
    let keys = (before.len as u64..).take_while(|_| filter.stats().resizes == before.resizes);
    insert_all(filter, keys);
}

pub fn counts(filter: &CuckooFilter, keys: impl IntoIterator<Item = u64>) -> Vec<usize> {
    keys.into_iter().map(|key| filter.count(&key)).collect()
}

pub fn false_positives(filter: &CuckooFilter, probes: usize) -> usize {
    let mut view = filter.pin();
    strangers(probes).filter(|key| view.contains(key)).count()
}

/// Allows four standard deviations of sampling noise.
#[track_caller]
pub fn assert_within_rate(hits: usize, probes: usize, rate: f64) {
    let expected = rate * probes as f64;
    assert!(
        hits as f64 <= expected + 4.0 * expected.sqrt() + 1.0,
        "{hits} false positives in {probes} probes break a rate of {rate}"
    );
}

/// Probes until about 500 false positives would be expected at `rate`.
#[track_caller]
pub fn assert_rate_holds(filter: &CuckooFilter, rate: f64) {
    let probes = ((500.0 / rate) as usize).min(500_000);
    assert_within_rate(false_positives(filter, probes), probes, rate);
}

pub fn to_bytes(filter: &CuckooFilter) -> Vec<u8> {
    let mut bytes = Vec::new();
    filter.write_to(&mut bytes).unwrap();
    bytes
}

pub fn reloaded(filter: &CuckooFilter) -> CuckooFilter {
    CuckooFilter::read_from(to_bytes(filter).as_slice()).unwrap()
}

#[track_caller]
pub fn assert_mentions(error: impl Display, phrases: &[&str]) {
    let message = error.to_string();
    for phrase in phrases {
        assert!(message.contains(phrase), "{message:?} lacks {phrase:?}");
    }
}
