//! The counts that a table keeps, and what depends on their exact values.

use super::{table, tailed_4x16};
use crate::bucket::Plain;
use crate::error::{FailedInserts, InsertError};
use crate::key::KeyHash;
use crate::table::{Blueprint, Census, Insert, Store, Table, Tally};

fn census(entries: i64, twins: i64, weight: i64) -> Census {
    Census {
        entries,
        twins,
        weight,
    }
}

#[test]
fn censuses_add_and_negate_field_by_field() {
    let mut sum = census(10, 3, 100);
    sum += -census(4, 1, 30);
    assert_eq!(sum, census(6, 2, 70));
    assert_eq!([sum.used_slots(), sum.twin_count(), sum.len()], [6, 2, 4]);
}

#[test]
fn counts_that_races_have_left_negative_read_as_zero() {
    let early = census(-2, -1, 0);
    assert_eq!(
        [early.used_slots(), early.twin_count(), early.len()],
        [0; 3]
    );
    assert_eq!(census(2, 0, 0).with_twins(5), census(2, 2, 0));
}

#[test]
fn only_a_growable_capacity_follows_the_entries() {
    let (fixed, growable) = (
        table(Plain::new(4, 16).unwrap(), 2),
        table(tailed_4x16(), 2),
    );
    fixed.tally().add(census(20, 0, 0));
    assert_eq!(fixed.capacity(), 16);
    growable.tally().add(census(10, 3, 0));
    assert_eq!(growable.capacity(), 13);
    growable.tally().add(census(10, 0, 0));
    assert_eq!(growable.capacity(), 17);
}

#[test]
fn a_successor_keeps_the_count_and_gains_shards_only_when_it_needs_them() {
    let first = table(tailed_4x16(), 1);
    let successor = |half| {
        let blueprint = *first.blueprint();
        first.successor(Blueprint { half, ..blueprint }).unwrap()
    };
    let (near, far) = (successor(2), successor(1 << 12));
    // A thread with an old view still adds to the old table's tally.
    first.tally().add(census(5, 2, 9));
    assert_eq!(near.tally().census(), census(5, 2, 9));
    assert_eq!(far.tally().census(), census(5, 2, 9));
    let bytes = |half: u64| Tally::bytes_for(2 * half) as usize;
    assert_eq!(near.tally().bytes(), bytes(1));
    assert_eq!(far.tally().bytes(), bytes(1) + bytes(1 << 12));
}

#[test]
fn a_refusal_is_crowded_only_below_the_threshold() {
    let codec = Plain::new(2, 8).unwrap();
    for (crowded_below, cause) in [(4, InsertError::Full), (5, InsertError::Crowded)] {
        let blueprint = Blueprint {
            crowded_below,
            ..*table(codec, 1).blueprint()
        };
        let table = Table::new(codec, blueprint).unwrap();
        let outcomes = [1, 2, 3, 4, 5].map(|key| table.call::<Insert>(KeyHash(key << 60)));
        assert_eq!(outcomes, [Ok(()), Ok(()), Ok(()), Ok(()), Err(cause)]);
    }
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
