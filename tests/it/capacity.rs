//! Capacity is a promise: that many distinct keys fit.

use cuculus::Builder;

use crate::support::*;

#[track_caller]
fn assert_fits(settings: Builder, wanted: usize) {
    let filter = settings.build().unwrap();
    let promised = filter.capacity();
    assert!(promised >= wanted, "{filter:?}");
    insert_all(&filter, group(0, promised));
    assert_eq!(filter.len(), promised);
    assert_eq!(filter.stats().resizes, 0, "{filter:?}");
}

#[test]
fn every_small_capacity_fits_in_every_layout() {
    for capacity in (0..=64).chain((65..400).step_by(13)) {
        for settings in layouts::all(capacity) {
            assert_fits(settings.seed(capacity as u64), capacity);
        }
    }
}

#[test]
fn a_large_capacity_fits_in_every_layout() {
    for settings in layouts::all(30_000) {
        assert_fits(settings, 30_000);
    }
}

/// Beyond 8 MiB, the search for room checks each bucket a few steps after it has found it.
#[test]
fn a_table_beyond_the_cache_finds_a_slot_for_every_key() {
    let filter = build(layouts::explicit(4, 16).capacity(4_100_000));
    let keys = Vec::from_iter(group(0, filter.capacity()));
    filter.insert_many(&keys).unwrap();
    assert!(filter.stats().memory_bytes > 8_500_000);
    assert_eq!(filter.stats().stashed_keys, 0);
    assert!(!filter.contains_many(&keys).contains(&false));
}

#[test]
fn a_table_beyond_the_cache_checks_the_last_steps_of_a_short_search() {
    let filter = build(layouts::explicit(4, 16).max_kicks(4).capacity(1_300_000));
    assert!(filter.stats().memory_bytes > 8_500_000);
    let refused = group(0, 4_000_000).find(|key| filter.insert(key).is_err());
    assert!(
        refused.is_some() && filter.stats().kicks > 100,
        "{:?}",
        filter.stats()
    );
}

#[test]
fn capacities_around_powers_of_two_fit_with_any_seed() {
    for (capacity, seeds) in [(1_000, 100), (1_024, 100), (62_900, 4), (65_536, 4)] {
        for seed in 0..seeds {
            for rate in [0.01, 0.001, 0.0001] {
                let settings = seeded().capacity(capacity).false_positive_rate(rate);
                assert_fits(settings.seed(seed), capacity);
            }
        }
    }
}

#[test]
fn capacity_still_fits_when_kicks_are_limited() {
    for max_kicks in [0, 1, 2, 8, 50, 500] {
        for capacity in [0, 1, 30, 1_000, 10_000] {
            for settings in layouts::families(capacity) {
                assert_fits(settings.max_kicks(max_kicks), capacity);
            }
        }
    }
}

#[test]
fn capacity_fits_when_speed_is_preferred() {
    for rate in layouts::rates() {
        let settings = seeded().capacity(2_000).false_positive_rate(rate);
        assert_fits(settings.prefer_speed(), 2_000);
    }
}

#[test]
fn churn_at_capacity_is_never_refused() {
    for capacity in [20, 2_000] {
        for filter in layouts::fixed(capacity).map(build) {
            let live = filter.capacity() as u64;
            insert_all(&filter, 0..live);
            for oldest in 0..4_000 {
                remove_all(&filter, [oldest]);
                insert_all(&filter, [oldest + live]);
            }
            assert_drains(&filter, 4_000..4_000 + live);
        }
    }
}
