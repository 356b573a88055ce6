//! The counts that a table keeps, and what depends on their exact values.

use super::{table, tailed_4x16};

use crate::error::FailedInserts;

use crate::table::{Counts, Geometry};

fn counts(entries: i64, twins: i64, weight: i64) -> Counts {
    Counts {
        entries,
        twins,
        weight,
    }
}

#[test]
fn counts_add_and_negate_field_by_field() {
    let mut sum = counts(10, 3, 100);
    sum += -counts(4, 1, 30);
    assert_eq!(sum, counts(6, 2, 70));
    assert_eq!([sum.used_slots(), sum.twin_count(), sum.len()], [6, 2, 4]);
}

#[test]
fn counts_that_races_have_left_negative_read_as_zero() {
    let early = counts(-2, -1, 0);
    assert_eq!(
        [early.used_slots(), early.twin_count(), early.len()],
        [0; 3]
    );
    assert_eq!(counts(2, 0, 0).with_twins(5), counts(2, 2, 0));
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
    first.counters().add(counts(5, 2, 9));
    assert_eq!(near.counts(), counts(5, 2, 9));
    assert_eq!(far.counts(), counts(5, 2, 9));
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
