//! Nothing is refused below `max_capacity`, whatever the filter has been through.

use cuculus::{CuckooFilter, InsertError};

use crate::support::skew::{repeated, skewed};
use crate::support::*;

/// Fills a filter that holds `held` distinct keys up to what it promises, which must not change.
#[track_caller]
fn assert_ceiling_is_true(filter: &CuckooFilter, held: usize) {
    let promised = filter.stats().max_capacity;
    let keys = group(99, promised.saturating_sub(held));
    insert_all(filter, keys.clone());
    assert!(filter.stats().max_capacity >= promised, "{filter:?}");
    assert_holds(filter, keys);
}

#[test]
fn a_hot_key_that_has_gone_leaves_no_trace_in_a_growing_filter() {
    let early = scaled(2_000_000, 60_000);
    let [with, without] = [8, 0].map(|copies| {
        let filter = growable(100, 0.01);
        insert_all(&filter, vec![7; copies]);
        insert_all(&filter, group(1, early));
        remove_all(&filter, vec![7; copies]);
        insert_all(&filter, group(2, 3 * early));
        filter.stats().memory_bytes
    });
    assert!(with <= without + without / 100, "{with}, not {without}");
}

#[test]
fn a_filter_that_shrank_around_its_oldest_key_grows_again() {
    let keys = scaled(1_000_000, 300_000) as u64;
    let settings = seeded().capacity(scaled(1_000, 100)).growable();
    let mut filter = build(settings.false_positive_rate(0.01).seed(4));
    insert_all(&filter, 0..keys);
    remove_all(&filter, 1..keys);
    filter.shrink_to_fit();
    insert_all(&filter, keys + 1..2 * keys);
    assert_drains(&filter, (keys + 1..2 * keys).chain([0]));
}

#[test]
fn the_ceiling_is_true_after_a_shrink_while_empty() {
    let keys = scaled(10_000_000, 200_000);
    let settings = seeded().capacity(keys).max_capacity(keys);
    let mut filter = build(settings.false_positive_rate(0.01));
    let promised = filter.stats().max_capacity;
    filter.shrink_to_fit();
    assert!(filter.capacity() < 1_000, "{filter:?}");
    assert_eq!(filter.stats().max_capacity, promised);
    assert_ceiling_is_true(&filter, 0);
}

#[test]
fn the_ceiling_is_true_after_many_merges_and_the_refusal_names_them() {
    let (start, part_keys) = (scaled(1_000, 100), scaled(10_000, 1_000));
    let whole = growable(start, 0.01);
    let mut parts = 0;
    // Enough to bring the ceiling within reach: 17 at full size.
    while whole.stats().max_capacity > 250 * part_keys {
        let part = whole.empty_like().unwrap();
        insert_all(&part, group(parts, part_keys));
        whole.merge(&part).unwrap();
        parts += 1;
    }
    println!("{parts} parts, {:?}", whole.stats());
    assert_ceiling_is_true(&whole, whole.len());
    assert_rate_holds(&whole, 0.01);
    let refusal = (0..).find_map(|key| add(&whole, !key).err()).unwrap();
    assert_eq!(refusal, InsertError::Full);
    assert_mentions(refusal, &["merges", "max_capacity"]);
}

#[test]
fn the_ceiling_is_true_with_hot_keys_from_the_start() {
    for settings in layouts::tailed(0) {
        let filter = build(settings.max_capacity(60_000));
        insert_all(&filter, repeated(0..40, 100));
        insert_all(&filter, skewed(5_000, 20_000, SEED));
        insert_all(&filter, 0..5_000);
        assert_ceiling_is_true(&filter, 5_000);
    }
}

#[test]
fn the_ceiling_is_true_after_merges_of_parts_that_overlap() {
    for settings in layouts::bounded(8_000) {
        let whole = build(settings);
        let part = whole.empty_like().unwrap();
        insert_all(&part, 0..1_500);
        (0..2).for_each(|_| whole.merge(&part).unwrap());
        assert_ceiling_is_true(&whole, 1_500);
    }
}

#[test]
fn the_ceiling_is_true_when_keys_come_again_after_growth() {
    for settings in layouts::tailed(0) {
        let mut filter = build(settings.max_capacity(40_000));
        for keys in [100, 1_000, 10_000] {
            insert_all(&filter, 0..keys);
        }
        remove_all(&filter, 1_000..10_000);
        filter.shrink_to_fit();
        assert_ceiling_is_true(&reloaded(&filter), 1_000);
    }
}

#[test]
fn the_ceiling_is_true_after_merges_of_keys_that_the_target_took_at_a_larger_size() {
    // With two slots a bucket, so many shared keys fail the merge.
    for settings in layouts::tailed(0).take(2) {
        let whole = build(settings.max_capacity(8_000));
        let part = part_of(&whole, 0..3_000);
        whole.reserve(8_000).unwrap();
        insert_all(&whole, 0..3_000);
        whole.merge(&part).unwrap();
        assert_ceiling_is_true(&whole, 3_000);
    }
}

#[test]
fn the_ceiling_is_true_after_a_union_with_a_replica_that_was_built_at_another_size() {
    for start in [700, 1_100, 1_900] {
        let settings = layouts::explicit(4, 16)
            .false_positive_rate(0.01)
            .growable();
        let here = build(settings.clone().capacity(1_000).max_capacity(8_000));
        let there = build(settings.capacity(start));
        insert_all(&here, 0..3_000);
        insert_all(&there, 0..3_000);
        here.union(&there).unwrap();
        assert_ceiling_is_true(&here, 3_000);
    }
}

#[test]
fn the_ceiling_stays_as_it_is_while_a_filter_fills_from_its_smallest_size() {
    for most in 100..130 {
        let filter = build(seeded().max_capacity(most).capacity(40));
        let promised = filter.stats().max_capacity;
        for key in group(0, promised) {
            insert_all(&filter, [key]);
            assert_eq!(filter.stats().max_capacity, promised);
        }
    }
}
