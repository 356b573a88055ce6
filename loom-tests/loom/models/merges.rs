//! A merge adds entries and stashed keys, and takes them out again if one does not fit.

use super::prelude::*;
use crate::table::{Locate, Merge, MergeFailure, StoredEntry};

/// The remove passes over the short entry on the left, which the reader may have come too early for.
#[test]
fn a_look_up_finds_a_key_whose_entry_is_replaced_by_a_merged_one() {
    model(|| {
        let filter = Growable::with(&[], &[P]);
        let short = shortened(&filter, P, 4);
        let replace = move |f: &Growable| f.merge_entries(&[short]).is_ok() && f.remove(P);
        let (replaced, found) = race(&filter, replace, |f| f.contains(P));
        assert!(replaced && found);
        filter.assert_holds(&[P]);
    });
}

/// The remove may take the merged entry, as the longer. The rollback must then take the other.
#[test]
fn a_failed_merge_rolls_back_while_a_remove_races() {
    model_within(2, || {
        let filter = Growable::with(&[A], &[B]);
        filter.put(shortened(&filter, P, 4), Side::Left);
        let entries = [
            shortened(&filter, NEAR_P, 6),
            shortened(&filter, C, TAIL_BITS),
        ];
        let (removed, merged) = race(&filter, |f| f.remove(P), |f| f.merge_entries(&entries));
        assert!(removed);
        match merged {
            // The remove came early enough to make room.
            Ok(()) => filter.assert_holds(&[A, B, NEAR_P, C]),
            Err(_) => filter.assert_holds(&[A, B]),
        }
    });
}

/// The remove may take a merged copy from the stash. The rollback must then take the table's.
#[test]
fn a_failed_merge_of_stashed_keys_rolls_back_while_a_remove_races() {
    model_within(2, || {
        let filter = Fixed::with_stashed(&[A], &[P], &[]);
        let stashed = [copies_of(P, 2), copies_of(A, u32::MAX)];
        let merge = |f: &Fixed| f.take_in(Merge::AddCopies, &[], &stashed);
        let outcomes = race(&filter, |f| f.remove(P), merge);
        let refused = MergeFailure::Refused(InsertError::TooManyCopies);
        assert_eq!(outcomes, (true, Err(refused)));
        filter.assert_holds(&[A]);
    });
}

#[test]
fn a_union_does_not_add_a_moving_key_again() {
    model_within(2, || {
        let filter = Fixed::with(&[P], &[]);
        let entry = P.place(&filter.table).entry;
        let union = |f: &Fixed| f.take_in(Merge::Union, &[StoredEntry { entry, bucket: 0 }], &[]);
        let (_, outcome) = race(&filter, |f| f.kick(P), union);
        assert_eq!(outcome, Ok(()));
        filter.assert_holds(&[P]);
    });
}

#[test]
fn a_union_adds_one_copy_of_each_stashed_key_that_is_new() {
    model_within(1, || {
        let filter = Fixed::with_stashed(&[P], &[], &[]);
        let union = |f: &Fixed| f.take_in(Merge::Union, &[], &[copies_of(P, 2), copies_of(A, 2)]);
        let ((), outcome) = race(&filter, |f| f.replace_stashed_copy(P), union);
        assert_eq!(outcome, Ok(()));
        filter.assert_holds(&[P, A]);
    });
}

#[test]
fn a_union_adds_a_removed_key_that_a_mover_still_names() {
    model_within(2, || {
        let filter = Fixed::with(&[P], &[]);
        let remove_and_union =
            |f: &Fixed| f.remove(P) && f.take_in(Merge::Union, &[], &[copies_of(P, 1)]).is_ok();
        let (_, succeeded) = race(&filter, |f| f.kick(P), remove_and_union);
        assert!(succeeded);
        filter.assert_holds(&[P]);
    });
}
