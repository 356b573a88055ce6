//! The counts that a table keeps, and what depends on their exact values.

use super::{table, tailed_4x16};
use crate::error::FailedInserts;
use crate::table::{Amount, Counters, Counts, Geometry};

fn amount(entries: u64, weight: u64) -> Amount {
    Amount { entries, weight }
}

#[test]
fn twins_and_duplicates_are_entries_but_no_further_keys() {
    let counters = Counters::new(2);
    counters.added(amount(10, 100));
    counters.removed(amount(4, 30));
    counters.call_twins(2);
    counters.add_twins(3);
    counters.add_duplicates(1);
    let counts = counters.at_least();
    assert_eq!((counts.entries, counts.twins, counts.weight), (9, 5, 70));
    assert_eq!((counts.len(), counts.distinct_keys()), (4, 3));
}

#[test]
fn counts_that_races_have_left_negative_read_as_zero() {
    let counters = Counters::new(2);
    counters.removed(amount(2, 5));
    counters.add_duplicates(-1);
    assert_eq!(counters.at_least(), Counts::default());
}

#[test]
fn the_upper_count_has_what_came_meanwhile_and_what_went() {
    let counters = Counters::new(2);
    counters.added(amount(5, 0));
    let (counts, ()) = counters.at_most(|| {
        counters.added(amount(2, 0));
        counters.removed(amount(4, 0));
    });
    assert_eq!((counts.len(), counters.at_least().len()), (7, 3));
}

#[test]
fn a_successor_keeps_the_count_whether_or_not_it_gains_shards() {
    let first = table(tailed_4x16(), 1);
    let successor = |half| {
        let geometry = *first.geometry();
        first.successor(Geometry { half, ..geometry }).unwrap()
    };
    let (near, far) = (successor(2), successor(1 << 12));
    // A thread with an old view still adds to the old table's counters.
    first.counters().added(amount(5, 9));
    first.counters().call_twins(2);
    assert_eq!(first.counts().len(), 3);
    assert_eq!([near.counts(), far.counts()], [first.counts(); 2]);
}

#[test]
fn the_total_of_failed_inserts_has_every_cause() {
    let failed = FailedInserts {
        full: 1_000,
        too_many_copies: 200,
        crowded: 30,
        out_of_memory: 4,
    };
    assert_eq!(failed.total(), 1_234);
}
