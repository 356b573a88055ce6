//! `shrink_to_fit` gives memory back, and keeps every key and the rate.

use crate::support::*;

#[test]
fn shrinking_after_removes_keeps_every_key() {
    // The oldest keys have the shortest tails, and the newest the longest.
    for (kept, removed) in [(0..500, 500..5_000), (4_500..5_000, 0..4_500)] {
        for settings in layouts::tailed(100) {
            let mut filter = build(settings.clone());
            insert_all(&filter, 0..5_000);
            remove_all(&filter, removed.clone());
            let grown = filter.stats().memory_bytes;
            filter.shrink_to_fit();
            let (shrunk, least) = (
                filter.stats().memory_bytes,
                settings.capacity(500).plan().unwrap().memory_bytes,
            );
            assert!(shrunk < grown && shrunk < 2 * least, "{filter:?}");
            assert!(filter.capacity() >= 500);
            assert_drains(&filter, kept.clone());
        }
    }
}

#[test]
fn repeated_growing_and_shrinking_keeps_the_keys_and_the_rate() {
    let mut filter = growable(0, 0.01);
    insert_all(&filter, 0..300);
    for round in 1..=4 {
        insert_all(&filter, group(round, 40_000));
        assert_rate_holds(&filter, 0.01);
        remove_all(&filter, group(round, 40_000));
        filter.shrink_to_fit();
        assert_rate_holds(&filter, 0.01);
    }
    assert!(filter.capacity() < 40_000, "{filter:?}");
    assert_drains(&filter, 0..300);
}

#[test]
fn after_a_thousandfold_growth_the_floor_is_at_most_half_until_the_last_key_goes() {
    let mut filter = growable(100, 0.01);
    insert_all(&filter, 0..100_000);
    remove_all(&filter, 0..99_900);
    let grown = filter.stats().memory_bytes;
    filter.shrink_to_fit();
    assert!(filter.stats().memory_bytes < grown * 6 / 10, "{filter:?}");
    assert_drains(&filter, 99_900..100_000);
    filter.shrink_to_fit();
    assert!(filter.capacity() < 200, "{filter:?}");
}

#[test]
fn an_emptied_filter_shrinks_to_no_more_than_a_new_one_and_grows_again() {
    let mut filter = growable(100, 0.001);
    let new = filter.stats();
    insert_all(&filter, 0..10_000);
    remove_all(&filter, 0..10_000);
    filter.shrink_to_fit();
    assert!(filter.stats().memory_bytes <= new.memory_bytes);
    assert_eq!(filter.stats().max_capacity, new.max_capacity);
    insert_all(&filter, 0..10_000);
    assert_drains(&filter, 0..10_000);
}

#[test]
fn shrinking_keeps_every_copy_of_repeated_keys() {
    for mut filter in layouts::tailed(0).map(build) {
        filter.reserve(50_000).unwrap();
        let copies = || (0..100).flat_map(|key| [key; 3]);
        insert_all(&filter, copies());
        filter.shrink_to_fit();
        assert_drains(&filter, copies());
    }
}

#[test]
fn a_fixed_or_well_filled_filter_does_not_shrink() {
    for mut filter in [fixed(50_000, 0.001), growable(100, 0.001)] {
        insert_all(&filter, 0..5_000);
        let before = to_bytes(&filter);
        filter.shrink_to_fit();
        assert_eq!(to_bytes(&filter), before);
    }
}
