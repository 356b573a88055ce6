//! One move, against each call that could miss the entry in flight.

use super::prelude::*;

#[test]
fn a_look_up_finds_a_moving_key() {
    for (left, right) in [(&[P][..], &[][..]), (&[], &[P])] {
        model(move || {
            let filter = Fixed::with(left, right);
            let (moved, found) = race(&filter, |f| f.kick(P), |f| f.contains(P));
            assert!(moved && found);
            filter.assert_holds(&[P]);
        });
    }
}

#[test]
fn a_look_up_finds_a_key_that_is_put_back() {
    model(|| {
        let filter = Fixed::with(&[P], &[A, B]);
        let (moved, found) = race(&filter, |f| f.kick(P), |f| f.contains(P));
        assert!(!moved && found);
    });
}

#[test]
fn a_move_keeps_its_key_when_the_destination_fills() {
    model(|| {
        let filter = Fixed::with(&[P, A], &[B]);
        let (_, inserted) = race(&filter, |f| f.kick(P), |f| f.insert(C));
        assert_eq!(inserted, Ok(()));
        filter.assert_holds(&[P, A, B, C]);
    });
}

#[test]
fn an_insert_cannot_take_the_slot_of_a_key_in_flight() {
    model(|| {
        let filter = Fixed::with(&[P, A], &[B, C]);
        let (_, inserted) = race(&filter, |f| f.kick(P), |f| f.insert(D));
        assert_eq!((inserted, filter.stash.copies(D)), (Ok(()), 1));
        filter.assert_holds(&[P, A, B, C, D]);
    });
}

#[test]
fn a_remove_takes_a_moving_key_once() {
    model_within(2, || {
        let filter = Fixed::with(&[P], &[]);
        let (_, removes) = race(&filter, |f| f.kick(P), |f| [f.remove(P), f.remove(P)]);
        assert_eq!(removes, [true, false]);
        filter.assert_holds(&[]);
    });
}

#[test]
fn a_count_sees_a_moving_key_once() {
    model(|| {
        let filter = Fixed::with(&[P, P], &[]);
        let (_, copies) = race(&filter, |f| f.kick(P), |f| f.count(P));
        assert_eq!(copies, 2);
    });
}

#[test]
fn a_key_in_flight_answers_only_for_its_own_class() {
    model(|| {
        // `A` has the stripe and the left bucket of `P`.
        let filter = Fixed::with(&[P], &[]);
        let (_, found) = race(&filter, |f| f.kick(P), |f| f.contains(A));
        assert!(!found);
    });
}

#[test]
fn a_look_up_finds_a_key_that_moves_there_and_back() {
    model_within(2, || {
        let filter = Fixed::with(&[P], &[]);
        let (moved, found) = race(&filter, |f| f.kick(P) && f.kick(P), |f| f.contains(P));
        assert!(moved && found);
    });
}

#[test]
fn two_movers_compete_for_one_free_slot() {
    model(|| {
        let filter = Fixed::with(&[P, A], &[B]);
        let (first, second) = race(&filter, |f| f.kick(P), |f| f.kick(A));
        assert_ne!(first, second);
        filter.assert_holds(&[P, A, B]);
    });
}
