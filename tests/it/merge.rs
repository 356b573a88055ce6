//! Building parts with `empty_like` and combining them.

use cuculus::{InsertError, MergeError};

use crate::support::churn::during_churn;
use crate::support::threads::{race, with_watchdog};
use crate::support::*;

#[test]
fn empty_like_has_the_settings_and_starting_size_but_no_keys() {
    for filter in layouts::fixed(1_000).chain(layouts::tailed(10)).map(build) {
        let new = to_bytes(&filter);
        insert_all(&filter, 0..1_000);
        assert_eq!(to_bytes(&filter.empty_like().unwrap()), new);
    }
}

#[test]
fn parts_merge_up_to_capacity_in_every_layout() {
    for whole in layouts::all(2_000).map(build) {
        for keys in [0..0, 0..700, 700..1_999, 1_999..2_000] {
            let part = part_of(&whole, keys.clone());
            whole.merge(&reloaded(&part)).unwrap();
            assert_drains(&part, keys);
        }
        assert_drains(&whole, 0..2_000);
    }
}

#[test]
fn merging_an_empty_filter_works_at_any_load() {
    let all = layouts::bounded(0).into_iter().chain(layouts::tailed(0));
    for target in all.map(build) {
        let empty = target.empty_like().unwrap();
        with_watchdog(|| {
            for key in 0..300 {
                let outcome = target.insert(&key);
                assert_eq!(target.merge(&empty), Ok(()), "after {outcome:?}");
            }
        });
    }
}

#[test]
fn copies_add_up_and_the_source_is_unchanged() {
    for target in layouts::families(1_000).map(build) {
        insert_all(&target, 0..100);
        let source = part_of(&target, 50..150);
        target.merge(&source).unwrap();
        assert_drains(&target, (0..100).chain(50..150));
        assert_drains(&source, 50..150);
    }
}

#[test]
fn growable_filters_of_any_two_sizes_merge() {
    let sizes = [(10, 5_000), (5_000, 10), (5_000, 5_000), (0, 60_000)];
    for template in layouts::tailed(10).map(build) {
        for (in_target, in_source) in sizes.into_iter().chain([(60_000, 10)]) {
            let target = part_of(&template, group(0, in_target));
            let source = part_of(&template, group(1, in_source));
            target.merge(&source).unwrap();
            insert_all(&target, group(2, 1_000));
            let merged = group(0, in_target).chain(group(1, in_source));
            assert_drains(&target, merged.chain(group(2, 1_000)));
        }
    }
}

#[test]
fn a_large_but_sparse_filter_merges_into_a_small_one() {
    for target in layouts::tailed(10).map(build) {
        let source = target.empty_like().unwrap();
        source.reserve(50_000).unwrap();
        insert_all(&source, 0..20);
        target.merge(&source).unwrap();
        assert_drains(&target, 0..20);
    }
}

#[test]
fn merging_many_small_parts_stops_before_it_breaks_the_rate() {
    // Entries from small tables know few bits of their keys, so each matches many strangers.
    let whole = growable(10, 0.01);
    let mut merged = Vec::new();
    let refusal = (0..2_000).find_map(|number| {
        let outcome = whole.merge(&part_of(&whole, group(number, 50)));
        outcome.map(|()| merged.extend(group(number, 50))).err()
    });
    assert_eq!(refusal, Some(MergeError::RateExceeded));
    assert_rate_holds(&whole, 0.01);
    assert_drains(&whole, merged);
}

#[test]
fn merging_with_itself_doubles_each_key() {
    for filter in layouts::families(1_000).map(build) {
        insert_all(&filter, 0..200);
        with_watchdog(|| filter.merge(&filter)).unwrap();
        assert_drains(&filter, (0..200).chain(0..200));
    }
}

#[test]
fn two_filters_can_merge_into_each_other_at_once() {
    for template in layouts::families(2_000).map(build) {
        for _ in 0..40 {
            let pair = [0, 1].map(|number| part_of(&template, group(number, 150)));
            race(2, |thread| {
                let target = thread as usize;
                pair[target].merge(&pair[1 - target]).unwrap();
            });
            for filter in &pair {
                assert!((300..=450).contains(&filter.len()));
                remove_all(filter, group(0, 150).chain(group(1, 150)));
            }
        }
    }
}

#[test]
fn a_merge_loses_nothing_while_both_filters_are_written() {
    for target in layouts::growing(6_000).map(build) {
        let source = part_of(&target, 0..3_000);
        let left = during_churn(&target, 2, 2_000, || {
            during_churn(&source, 1, 500, || target.merge(&source).unwrap());
        });
        remove_all(&target, left.into_iter().chain(0..3_000));
    }
}

#[test]
fn too_little_room_is_an_error_that_leaves_the_target_as_it_was() {
    for target in layouts::bounded(1_000).map(build) {
        let most = target.stats().max_capacity;
        insert_all(&target, group(0, most - 10));
        let error = target.merge(&part_of(&target, group(1, most))).unwrap_err();
        assert_eq!(error, MergeError::NoRoom(InsertError::Full));
        assert_drains(&target, group(0, most - 10));
    }
}

#[test]
fn too_many_copies_fail_a_merge_and_leave_the_target_as_it_was() {
    for target in layouts::families(1_000)
        .map(layouts::without_stash)
        .map(build)
    {
        let copies = vec![7; 2 * target.stats().layout.bucket_slots as usize];
        insert_all(&target, copies.clone());
        let error = target.merge(&part_of(&target, 0..100)).unwrap_err();
        assert_eq!(error, MergeError::NoRoom(InsertError::TooManyCopies));
        assert_drains(&target, copies);
    }
}

#[test]
fn filters_that_address_keys_differently_do_not_merge() {
    let base = || layouts::explicit(4, 16).capacity(1_000);
    let cases = [
        (base(), base().seed(1), MergeError::SeedMismatch),
        (
            base(),
            base().fingerprint_bits(12),
            MergeError::LayoutMismatch,
        ),
        (base(), base().growable(), MergeError::LayoutMismatch),
        (base(), base().capacity(1_500), MergeError::SizeMismatch),
    ];
    for (first, second, expected) in cases {
        let pair = [first, second].map(build);
        pair.iter().for_each(|filter| insert_all(filter, 0..100));
        assert_eq!(pair[0].merge(&pair[1]).unwrap_err(), expected);
        assert_eq!(pair[1].merge(&pair[0]).unwrap_err(), expected);
        pair.iter().for_each(|filter| assert_drains(filter, 0..100));
    }
}

#[test]
fn each_merge_error_says_what_to_do_next() {
    assert_mentions(MergeError::SeedMismatch, &["seed", "empty_like"]);
    assert_mentions(MergeError::LayoutMismatch, &["layout", "empty_like"]);
    assert_mentions(MergeError::SizeMismatch, &["size", "empty_like"]);
    assert_mentions(MergeError::RateExceeded, &["rate"]);
    assert_mentions(MergeError::NoRoom(InsertError::Full), &["room"]);
}

#[test]
fn layouts_of_one_family_do_not_merge() {
    let compact = Vec::from_iter(layouts::compact(10_000).map(build));
    let tailed = Vec::from_iter(layouts::tailed(100).map(build));
    for [first, second] in compact.array_windows().chain(tailed.array_windows()) {
        assert_eq!(first.merge(second), Err(MergeError::LayoutMismatch));
    }
}

#[test]
fn a_merge_that_just_fits_does_not_grow_the_target() {
    let target = growable(1_000, 0.001);
    let keys = group(0, target.capacity());
    with_watchdog(|| target.merge(&part_of(&target, keys.clone()))).unwrap();
    assert_eq!(target.stats().resizes, 0);
    assert_drains(&target, keys);
}

#[test]
fn a_growable_filter_grows_when_shared_keys_jam_it_below_its_capacity() {
    for settings in layouts::tailed(20_000) {
        let filter = build(settings);
        let keys = 0..filter.capacity() as u64 / 2;
        insert_all(&filter, keys.clone());
        let layout = filter.stats().layout;
        // Two-slot buckets jam with pairs before they are half full, which is the keys' fault.
        if layout.bucket_slots > 2 {
            assert_eq!(filter.merge(&filter), Ok(()), "{layout}");
            assert_drains(&filter, keys.clone().chain(keys));
        }
    }
}
