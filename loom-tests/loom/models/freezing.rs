//! No entry moves under a `clear`, or the start of a snapshot or a resize.

use super::prelude::*;

#[test]
fn a_clone_holds_a_moving_key_once() {
    for (left, right) in [(&[P][..], &[][..]), (&[], &[P])] {
        model_within(2, move || {
            let filter = Fixed::with(left, right);
            let (_, clone) = race(&filter, |f| f.kick(P), |f| f.cloned());
            clone.assert_holds(&[P]);
            filter.assert_holds(&[P]);
        });
    }
}

#[test]
fn a_clear_takes_a_moving_key() {
    model(|| {
        let filter = Fixed::with(&[], &[P]);
        race(&filter, |f| f.kick(P), Fixed::clear);
        filter.assert_holds(&[]);
    });
}

#[test]
fn a_resize_keeps_a_moving_key() {
    model(|| {
        let filter = Growable::with(&[P], &[]);
        race(&filter, |f| f.kick(P), Growable::double);
        filter.assert_holds(&[P]);
    });
}

/// Without the gate, the first thaw would end the second freeze.
#[test]
fn one_clone_does_not_thaw_another() {
    model_within(2, || {
        let filter = Fixed::with(&[], &[P]);
        let clone_and_kick = |f: &Fixed| (f.cloned(), f.kick(P));
        let ((first, _), second) = race(&filter, clone_and_kick, |f| f.cloned());
        first.assert_holds(&[P]);
        second.assert_holds(&[P]);
    });
}
