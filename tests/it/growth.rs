//! Growable filters on one thread.

use cuculus::{CuckooFilter, InsertError};

use crate::support::*;

#[test]
fn removes_after_growth_keep_the_other_keys() {
    for filter in layouts::tailed(100).map(build) {
        insert_all(&filter, 0..20_000);
        remove_all(&filter, (1..20_000).step_by(2));
        assert_drains(&filter, (0..20_000).step_by(2));
    }
}

#[test]
fn every_key_is_found_at_each_step_of_a_resize() {
    for filter in layouts::tailed(0).map(build) {
        for key in 0..20_000 {
            insert_all(&filter, [key]);
            if filter.stats().load_factor < 0.5 && key % 8 == 0 {
                assert_holds(&filter, (0..=key).rev().step_by(11));
            }
        }
        assert_drains(&filter, 0..20_000);
    }
}

#[test]
fn the_oldest_keys_outlive_their_tails() {
    // A slot with a tag and a sentinel in 16 bits has under eight bits of tail to spend.
    let filter = build(layouts::explicit(4, 16).capacity(0).growable());
    insert_all(&filter, 0..200_000);
    assert!(filter.stats().resizes >= 10, "{filter:?}");
    remove_all(&filter, 1_000..200_000);
    assert_drains(&filter, 0..1_000);
}

#[test]
fn a_filter_for_a_thousand_keys_takes_a_million() {
    let filter = growable(1_000, 0.001);
    insert_all(&filter, 0..1_000_000);
    assert_eq!(filter.len(), 1_000_000);
    assert!((1_000_000..2_200_000).contains(&filter.capacity()));
    assert_holds(&filter, 0..1_000_000);
    assert_rate_holds(&filter, 0.001);
}

#[test]
fn every_slot_width_that_can_grow_keeps_its_keys() {
    for (slots, widths) in [(4, 16..=16), (3, 18..=21), (2, 24..=32)] {
        for bits in widths {
            let filter = build(layouts::explicit(slots, bits).capacity(0).growable());
            insert_all(&filter, 0..5_000);
            assert_drains(&filter, 0..5_000);
        }
    }
}

#[test]
fn a_filter_grows_with_few_kicks_or_none() {
    for max_kicks in [0, 1, 8, 50] {
        let filter = build(seeded().capacity(100).growable().max_kicks(max_kicks));
        insert_all(&filter, 0..10_000);
        assert_drains(&filter, 0..10_000);
    }
}

#[test]
fn one_repeated_key_never_drives_growth() {
    let filter = growable(1_000, 0.001);
    insert_all(&filter, [7; 10_000]);
    assert_eq!(filter.stats().resizes, 0);
    assert_eq!(filter.count(&7), 10_000);

    insert_all(&filter, group(1, 10_000));
    assert_drains(&filter, group(1, 10_000).chain([7; 10_000]));
}

#[test]
fn a_repeated_key_does_not_grow_a_filter_at_its_capacity() {
    let filter = growable(1_000, 0.001);
    insert_all(&filter, group(0, filter.capacity()));
    insert_all(&filter, [7; 1_000]);
    assert_eq!(filter.stats().resizes, 0);
}

#[test]
fn churn_within_capacity_never_drives_growth() {
    let filter = growable(1_000, 0.001);
    insert_all(&filter, 0..1_000);
    for oldest in 0..30_000 {
        remove_all(&filter, [oldest]);
        insert_all(&filter, [oldest + 1_000]);
    }
    assert_eq!(filter.stats().resizes, 0);
}

#[test]
fn the_default_ceiling_is_beyond_any_machine() {
    let beyond = usize::try_from(1u64 << 36).unwrap_or(1 << 27);
    for capacity in [0, 1, 1_000, 1_000_000] {
        for rate in [0.01, 0.001, 1e-4, 1e-6] {
            let filter = CuckooFilter::growable(capacity, rate).unwrap();
            assert!(filter.stats().max_capacity >= beyond, "{filter:?}");
        }
    }
}

#[test]
fn growth_stops_at_the_ceiling_that_was_planned() {
    for (capacity, max_capacity) in [(0, 0), (0, 3_000), (100, 5_000), (1_000, 1_001)] {
        let settings = seeded().capacity(capacity).max_capacity(max_capacity);
        let plan = settings.plan().unwrap();
        assert!(plan.max_capacity >= max_capacity);

        let filter = build(settings);
        let accepted = overfill(&filter, 200);
        assert!(accepted.starts_with(&Vec::from_iter(group(0, plan.max_capacity))));
        let stats = filter.stats();
        assert_eq!(stats.max_capacity, plan.max_capacity);
        assert_eq!(stats.failed_inserts.full, 200);
        assert!(stats.memory_bytes <= plan.max_memory_bytes);
        assert_drains(&filter, accepted);
    }
}

#[test]
fn reserve_makes_room_before_it_is_needed() {
    for filter in layouts::tailed(10).map(build) {
        insert_all(&filter, 0..100);
        filter.reserve(20_000).unwrap();
        let reserved = filter.stats();
        assert!((20_100..45_000).contains(&reserved.capacity), "{filter:?}");

        filter.reserve(0).unwrap();
        insert_all(&filter, 100..20_100);
        assert_eq!(filter.stats().resizes, reserved.resizes);
        assert_drains(&filter, 0..20_100);
    }
}

#[test]
fn reserve_allows_for_entries_that_double_with_the_table() {
    // Entries with spent tails go to both halves of a split, and take room that `len` does not show.
    let filter = build(layouts::explicit(4, 16).capacity(1_000).growable());
    insert_all(&filter, 0..1_000);
    filter.reserve(1_000_000).unwrap();
    for step in 0..8 {
        let copy = filter.clone();
        let additional = 2 * filter.capacity() + step * 2_000;
        copy.reserve(additional).unwrap();
        assert!(
            copy.capacity() >= 1_000 + additional,
            "{additional}: {copy:?}"
        );
    }
    assert_drains(&filter, 0..1_000);
}

#[test]
fn reserve_past_the_ceiling_is_refused_without_growing() {
    let filter = build(seeded().capacity(100).max_capacity(10_000));
    insert_all(&filter, 0..50);
    let room = filter.stats().max_capacity - 50;
    assert_eq!(filter.reserve(room + 1), Err(InsertError::Full));
    assert_eq!(filter.reserve(usize::MAX), Err(InsertError::Full));
    assert_eq!(filter.stats().resizes, 0);
    assert_eq!(filter.reserve(room), Ok(()));
}

#[test]
fn views_that_slept_through_resizes_are_not_stale() {
    for filter in layouts::tailed(0).map(build) {
        let [mut a, mut b, mut c, mut d, mut e, mut f] = std::array::from_fn(|_| filter.pin());
        filter.insert("old").unwrap();
        insert_all(&filter, 0..10_000);
        assert!(filter.remove("old"));

        assert!(a.contains(&9_999));
        assert!(!b.contains("old"));
        assert_eq!(c.count(&9_998), 1);
        assert_eq!(d.insert_if_absent(&9_997), Ok(false));
        assert!(e.remove(&9_999));
        assert_eq!(f.insert(&10_000), Ok(()));
        assert_drains(&filter, (0..9_999).chain([10_000]));
    }
}

#[test]
fn clone_and_clear_work_at_each_step_of_a_resize() {
    for further in [0, 1, 2, 5, 10, 100] {
        let [cloned, cleared] = [(); 2].map(|()| {
            let filter = growable(20_000, 0.001);
            insert_until_resize(&filter);
            insert_all(&filter, (filter.len() as u64..).take(further));
            filter
        });
        let mut keys = group(0, cloned.len());
        assert_drains(&cloned.clone(), keys.clone());

        cleared.clear();
        assert!(cleared.is_empty());
        assert!(keys.all(|key| !cleared.contains(&key)));
    }
}

#[test]
fn a_filter_doubles_soon_after_it_reaches_its_capacity() {
    // The larger one looks at its load only on some kicks.
    for start in [2_000, 40_000] {
        let filter = growable(start, 0.01);
        let capacity = filter.capacity();
        insert_all(&filter, group(0, capacity));
        assert_eq!(filter.stats().resizes, 0);
        insert_until_resize(&filter);
        assert!(filter.len() <= capacity + 20, "{filter:?} after {capacity}");
    }
}

#[test]
fn writes_to_any_key_finish_a_resize_and_free_the_old_table() {
    let filter = growable(10_000, 0.001);
    let old_table = to_bytes(&filter).len();
    insert_until_resize(&filter);
    let resizing = filter.stats().memory_bytes;
    for _ in 0..64 {
        insert_all(&filter, strangers(1));
        remove_all(&filter, strangers(1));
    }
    let freed = resizing - filter.stats().memory_bytes;
    assert!((old_table..old_table + 2_048).contains(&freed), "{freed}");
}
