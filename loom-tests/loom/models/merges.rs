//! A merge adds entries with short tails, and takes them out again if one does not fit.

use super::prelude::*;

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
