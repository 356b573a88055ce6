//! A refused insert names its cause and changes nothing.

use cuculus::InsertError;

use crate::support::*;

#[test]
fn refused_inserts_drop_no_other_key() {
    for filter in layouts::fixed(64).map(build) {
        let accepted = overfill(&filter, 100);
        assert!(accepted.len() >= 64);
        assert_eq!(filter.stats().failed_inserts.total(), 100);
        assert_drains(&filter, accepted);
    }
}

#[test]
fn a_refusal_moves_no_entry() {
    for filter in [fixed(500, 0.001), fixed(500, 1e-7)] {
        let mut table = to_bytes(&filter);
        for key in 0..2_000 {
            let refused = filter.insert(&key).is_err();
            let after = to_bytes(&filter);
            assert_eq!(after == table, refused, "key {key}");
            table = after;
        }
        assert!(filter.stats().failed_inserts.full > 100);
    }
}

#[test]
fn a_full_filter_says_full_until_keys_are_removed() {
    let filter = fixed(200, 1e-6);
    let accepted = overfill(&filter, 300);
    assert_eq!(filter.insert("late"), Err(InsertError::Full));
    assert_eq!(filter.insert_if_absent("late"), Err(InsertError::Full));
    assert_eq!(filter.insert_if_absent(&accepted[0]), Ok(false));
    assert_eq!(filter.stats().failed_inserts.full, 302);

    remove_all(&filter, accepted[100..].iter().copied());
    assert_eq!(filter.insert("late"), Ok(()));
}

#[test]
fn with_the_budget_spent_a_key_that_fills_both_its_buckets_has_too_many_copies() {
    for filter in layouts::all(1_000).map(layouts::without_stash).map(build) {
        let copies = 2 * filter.stats().layout.bucket_slots as usize;
        insert_all(&filter, vec![7; copies]);
        assert_eq!(filter.insert(&7), Err(InsertError::TooManyCopies));
        assert_eq!(filter.count(&7), copies);
        assert_eq!(filter.stats().failed_inserts.too_many_copies, 1);
        assert_drains(&filter, vec![7; copies]);
    }
}

#[test]
fn with_the_budget_spent_many_repeated_keys_crowd_a_filter() {
    for filter in layouts::families(2_000)
        .map(layouts::without_stash)
        .map(build)
    {
        let copies = 2 * filter.stats().layout.bucket_slots as usize;
        let mut accepted = Vec::new();
        for key in group(0, 800 / copies).flat_map(|key| vec![key; copies]) {
            match filter.insert(&key) {
                Ok(()) => accepted.push(key),
                // Two keys that collide count as copies of one.
                Err(InsertError::Crowded | InsertError::TooManyCopies) => {}
                Err(other) => panic!("{other}"),
            }
        }
        let stats = filter.stats();
        assert!(stats.failed_inserts.crowded > stats.failed_inserts.too_many_copies);
        assert_eq!(
            stats.failed_inserts.total(),
            (800 / copies * copies - accepted.len()) as u64
        );
        assert_eq!(stats.resizes, 0);
        assert_drains(&filter, accepted);
    }
}

#[test]
fn a_fixed_filter_reserves_only_the_room_that_it_has() {
    let filter = fixed(1_000, 0.001);
    insert_all(&filter, 0..400);
    let room = filter.capacity() - 400;
    assert_eq!(filter.reserve(room), Ok(()));
    assert_eq!(filter.reserve(room + 1), Err(InsertError::Full));
    assert_eq!(filter.reserve(usize::MAX), Err(InsertError::Full));
}

#[test]
fn each_cause_says_what_to_do_next() {
    assert_mentions(InsertError::Full, &["full", "remove", "merges"]);
    assert_mentions(
        InsertError::TooManyCopies,
        &["copies", "budget", "merge", "insert_if_absent"],
    );
    assert_mentions(InsertError::Crowded, &["budget", "merge", "Key"]);
    assert_mentions(InsertError::OutOfMemory, &["memory"]);
}
