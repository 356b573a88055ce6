//! Batch and parallel calls mean the same as single ones.

use cuculus::InsertError;

use crate::support::calls::{Caller, Style};
use crate::support::layouts::without_stash;
use crate::support::*;

#[test]
fn every_batch_length_gives_the_answers_of_single_calls() {
    // The lengths fall on each side of any likely prefetch window or parallel chunk.
    let lengths = (0..=70).chain([127, 128, 129, 255, 256, 257, 4_097, 20_000]);
    for length in lengths {
        let keys = Vec::from_iter(group(0, length));
        let probes = Vec::from_iter(keys.iter().map(|key| key * 2));
        for filter in layouts::families(length).map(build) {
            for &style in Style::ALL {
                let mut caller = Caller::new(&filter, style);
                assert_eq!(caller.offer(&keys), keys);
                assert_eq!(filter.len(), length);
                let singly = Vec::from_iter(probes.iter().map(|key| filter.contains(key)));
                assert_eq!(caller.contains(&probes), singly);
                caller.assert_holds(&keys);
                caller.remove_all(&keys);
                assert!(filter.is_empty());
            }
        }
    }
}

#[test]
fn an_overfull_batch_reports_exactly_the_keys_that_it_left_out() {
    let keys = Vec::from_iter(0..3_000);
    for &style in Style::ALL {
        let filter = fixed(2_000, 1e-6);
        let accepted = Caller::new(&filter, style).offer(&keys);
        assert!((2_000..3_000).contains(&accepted.len()));
        let found = keys.iter().copied().filter(|key| filter.contains(key));
        assert_eq!(Vec::from_iter(found), accepted);
        let refused = (keys.len() - accepted.len()) as u64;
        assert_eq!(filter.stats().failed_inserts.total(), refused);
        assert_drains(&filter, accepted);
    }
}

#[test]
fn a_batch_goes_on_past_a_refused_key() {
    let filter = build(without_stash(layouts::explicit(4, 16).capacity(1_000)));
    let mut keys = vec!["hot"; 10];
    keys.push("cold");
    let error = filter.insert_many(&keys).unwrap_err();
    assert_eq!(error.refused().len(), 2);
    for &(index, cause) in error.refused() {
        assert_eq!((keys[index], cause), ("hot", InsertError::TooManyCopies));
    }
    assert_mentions(&error, &["2", &InsertError::TooManyCopies.to_string()]);
    assert!(filter.contains("cold"));
}

#[test]
fn of_equal_keys_in_a_batch_the_first_wins() {
    // Near capacity the first copy often needs a kick, which must not let a later one overtake it.
    let keys = Vec::from_iter((0..5_000).flat_map(|key| [key, key]));
    for filter in [fixed(5_000, 1e-6), growable(10, 1e-6)] {
        let outcomes = filter.insert_many_if_absent(&keys);
        assert_eq!(outcomes, [Ok(true), Ok(false)].repeat(5_000));
        assert_drains(&filter, 0..5_000);
    }
}

#[test]
fn a_batch_removes_no_more_copies_than_there_are() {
    for filter in layouts::families(100).map(build) {
        for &style in Style::ALL {
            insert_all(&filter, [7, 7]);
            let removed = Caller::new(&filter, style).remove(&[7; 5]);
            assert_eq!(removed.iter().filter(|&&took| took).count(), 2);
            assert!(filter.is_empty());
        }
    }
}

#[test]
fn one_batch_can_double_a_filter_many_times() {
    let keys = Vec::from_iter(0..30_000);
    for &style in Style::ALL {
        for filter in layouts::tailed(0).map(build) {
            assert_eq!(Caller::new(&filter, style).offer(&keys).len(), keys.len());
            assert_drains(&filter, 0..30_000);
        }
    }
}

#[test]
fn a_refusal_late_in_a_long_batch_has_its_own_index() {
    let mut keys = Vec::from_iter(1..20_000);
    keys.push(0);
    for &style in Style::ALL {
        let filter = build(without_stash(layouts::explicit(4, 16).capacity(40_000)));
        insert_all(&filter, [0; 8]);
        let accepted = Caller::new(&filter, style).offer(&keys);
        assert!(accepted.into_iter().eq(1..20_000), "{style:?}");
    }
}

#[test]
fn batches_meet_full_buckets_in_a_table_beyond_the_cache() {
    // Such a table looks ahead for full buckets. Four copies of a key fill both of its own.
    let filter = build(layouts::explicit(2, 32).memory_budget(9 * MIB));
    let copies = Vec::from_iter((0..200).flat_map(|key| [key; 4]));
    let others = Vec::from_iter(group(1, 5_000));
    filter.insert_many(&copies).unwrap();
    let error = filter.insert_many(&copies).unwrap_err();
    assert_eq!(error.refused().len(), copies.len());
    filter.insert_many(&others).unwrap();
    assert_drains(&filter, copies.into_iter().chain(others));
}
