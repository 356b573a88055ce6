//! Whole inserts, with the real search for a path.

use std::sync::Arc;

use super::prelude::*;
use crate::key::KeyHash;
use crate::table::Locate;

const PRESENT: usize = 6;

/// Four buckets, of which only bucket 1 has room. A key of buckets 0 and 2 needs two moves: one
/// entry from 3 to 1, and then one from 0 to 3.
struct Jam {
    filter: Arc<Fixed>,
    /// Two keys each in buckets 0, 2 and 3, in that order.
    present: [KeyHash; PRESENT],
    /// Keys of buckets 0 and 2.
    absent: [KeyHash; 2],
}

impl Jam {
    fn new() -> Self {
        let filter = Fixed::empty(2);
        let mut tags = 0..u16::MAX;
        let mut key_between = |left: u8, right: usize| {
            let mut keys = tags.by_ref().map(|nth| key(nth, left << 7));
            keys.find(|key| {
                filter
                    .view()
                    .index_of(key.place(filter.view()).buckets.right)
                    == right
            })
            .unwrap()
        };
        let mut present = Vec::new();
        for (left, right, side) in [(0, 3, Side::Left), (0, 2, Side::Right), (1, 3, Side::Right)] {
            let pair = [key_between(left, right), key_between(left, right)];
            pair.iter().for_each(|&key| filter.put(key, side));
            present.extend(pair);
        }
        let absent = [key_between(0, 2), key_between(0, 2)];
        Self {
            filter,
            present: present.try_into().unwrap(),
            absent,
        }
    }
}

#[test]
fn look_ups_find_the_keys_along_a_path() {
    for index in 0..PRESENT {
        model_within(2, move || {
            let jam = Jam::new();
            let (new, old) = (jam.absent[0], jam.present[index]);
            let (inserted, found) = race(&jam.filter, move |f| f.insert(new), |f| f.contains(old));
            assert!(inserted.is_ok() && found);
            assert_eq!(jam.filter.view().counters().longest_kick_path(), 2);
        });
    }
}

#[test]
fn two_inserts_that_need_the_same_path_both_fit() {
    model_within(1, || {
        let jam = Jam::new();
        // With bucket 3 empty, each insert needs only one move.
        let (staying, in_the_way) = jam.present.split_at(PRESENT - 2);
        assert!(in_the_way.iter().all(|&key| jam.filter.remove(key)));
        let [first, second] = jam.absent;
        let outcomes = race(&jam.filter, move |f| f.insert(first), |f| f.insert(second));
        assert_eq!(outcomes, (Ok(()), Ok(())));
        jam.filter.assert_holds(&[staying, &jam.absent].concat());
    });
}

#[test]
fn an_insert_waits_out_the_start_of_a_snapshot() {
    model_within(1, || {
        let jam = Jam::new();
        let [new, _] = jam.absent;
        let (inserted, clone) = race(&jam.filter, move |f| f.insert(new), |f| f.cloned());
        assert_eq!(inserted, Ok(()));
        assert!(jam.present.iter().all(|&key| clone.count(key) == 1));
    });
}

#[test]
fn an_insert_that_races_a_clear_finds_a_slot() {
    model_within(2, || {
        let jam = Jam::new();
        let [new, _] = jam.absent;
        let (inserted, ()) = race(&jam.filter, move |f| f.insert(new), Fixed::clear);
        assert_eq!(inserted, Ok(()));
        assert_eq!(jam.filter.stash.bytes(), 0, "the stash was used");
        let survivors = Vec::from_iter(jam.filter.contains(new).then_some(new));
        jam.filter.assert_holds(&survivors);
    });
}

#[test]
fn a_look_up_finds_a_key_while_an_insert_grows_the_table() {
    model_within(2, || {
        let filter = Growable::with(&[P, B], &[A, C]);
        let (inserted, found) = race(&filter, |f| f.insert(D), |f| f.contains(P));
        assert!(inserted.is_ok() && found);
        assert_eq!(filter.resizes(), 1);
        filter.assert_holds(&[P, A, B, C, D]);
    });
}
