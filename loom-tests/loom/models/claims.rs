//! `insert_if_absent` has one winner.

use super::prelude::*;
use crate::table::InsertIfAbsent;

/// The remove lets the two choose different buckets, so that neither exchange fails.
#[test]
fn racing_claims_have_one_winner() {
    model(|| {
        let filter = Fixed::with(&[A], &[]);
        let (first, second) = race(&filter, |f| f.wins(P), |f| f.remove(A) && f.wins(P));
        assert_ne!(first, second);
        filter.assert_holds(&[P]);
    });
}

#[test]
fn a_claim_never_wins_a_moving_key() {
    model(|| {
        let filter = Fixed::with(&[P], &[]);
        let (_, won) = race(&filter, |f| f.kick(P), |f| f.wins(P));
        assert!(!won);
    });
}

#[test]
fn a_claim_wins_a_removed_key_that_a_mover_still_names() {
    model_within(2, || {
        let filter = Fixed::with(&[P], &[]);
        let (_, outcomes) = race(&filter, |f| f.kick(P), |f| [f.remove(P), f.wins(P)]);
        assert_eq!(outcomes, [true, true]);
        filter.assert_holds(&[P]);
    });
}

/// Each table has its own claim locks, so these two callers need not share one.
#[test]
fn claims_in_the_old_and_the_new_table_have_one_winner() {
    // With the left bucket the fuller, the claim in the old table writes to the right one.
    for others in [&[][..], &[A]] {
        model_within(2, move || {
            let filter = Growable::with(others, &[]);
            let mut pin = filter.pin();
            filter.start_resize();
            let in_old = move |f: &Growable| f.call_pinned(InsertIfAbsent, &mut pin, P).unwrap();
            let (first, second) = race(&filter, in_old, |f| f.wins(P));
            assert_ne!(first, second);
            filter.assert_holds(&[others, &[P]].concat());
        });
    }
}
