//! An entry with no tail left goes to both halves of a split. Its twin takes a slot, but is no key.

use std::ops::Range;

use cuculus::CuckooFilter;

use crate::support::*;

const KEYS: Range<u64> = 0..10;

/// The smallest table of the layout with the shortest tails.
fn tiny() -> CuckooFilter {
    build(layouts::explicit(4, 16).capacity(0).growable())
}

/// Has doubled more often than a tail has bits.
fn grow(filter: &CuckooFilter) {
    filter.reserve(40_000).unwrap();
    assert!(filter.stats().resizes >= 9, "{filter:?}");
}

fn with_twins() -> CuckooFilter {
    let filter = tiny();
    insert_all(&filter, KEYS);
    grow(&filter);
    filter
}

fn without_twins() -> CuckooFilter {
    let filter = tiny();
    grow(&filter);
    filter
}

#[test]
fn twins_lower_the_capacity_and_leave_the_length() {
    let filter = with_twins();
    let twins_a_key = (1 << (filter.stats().resizes - 7)) - 1;
    let twins = KEYS.count() * twins_a_key;
    assert_eq!(filter.capacity(), without_twins().capacity() - twins);
    assert_drains(&filter, KEYS);
}

#[test]
fn a_clone_and_a_saved_filter_tell_twins_from_keys() {
    let filter = with_twins();
    for copy in [filter.clone(), reloaded(&filter)] {
        let [copied, original] = [&copy, &filter].map(CuckooFilter::stats);
        assert_eq!(copied.capacity, original.capacity);
        assert_eq!(copied.false_positive_rate, original.false_positive_rate);
        assert_drains(&copy, KEYS);
    }
}

#[test]
fn clear_forgets_the_twins() {
    let filter = with_twins();
    filter.clear();
    assert_eq!(filter.stats(), without_twins().stats());
    insert_all(&filter, KEYS);
    assert_drains(&filter, KEYS);
}

#[test]
fn a_filter_with_nothing_but_twins_shrinks_like_an_empty_one() {
    let mut pair = [with_twins(), without_twins()];
    remove_all(&pair[0], KEYS);
    pair.iter_mut().for_each(CuckooFilter::shrink_to_fit);
    assert_eq!(to_bytes(&pair[0]), to_bytes(&pair[1]));
}

#[test]
fn a_merge_grows_to_hold_the_twins_that_it_makes() {
    let (target, source) = (without_twins(), tiny());
    let own_keys = group(1, target.capacity() - KEYS.count());
    insert_all(&target, own_keys.clone());
    insert_all(&source, KEYS);
    let resizes = target.stats().resizes;
    target.merge(&source).unwrap();
    assert_eq!(target.stats().resizes, resizes + 1);
    assert_drains(&target, own_keys.chain(KEYS));
}
