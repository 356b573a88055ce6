//! Calls through a pinned view, whose table may have been replaced.

use super::prelude::*;
use crate::table::{Contains, Insert, Remove};

#[test]
fn a_stale_insert_survives_the_migration() {
    model(|| {
        let filter = Growable::with(&[], &[]);
        let mut pin = filter.pin();
        filter.start_resize();
        let insert = |f: &Growable| f.call_pinned(Insert, &mut pin, P);
        let ((), inserted) = race(&filter, Growable::finish_resize, insert);
        assert_eq!(inserted, Ok(()));
        filter.assert_holds(&[P]);
    });
}

#[test]
fn a_stale_remove_survives_the_migration() {
    model(|| {
        let filter = Growable::with(&[P], &[]);
        let mut pin = filter.pin();
        filter.start_resize();
        let remove = |f: &Growable| f.call_pinned(Remove, &mut pin, P);
        let ((), removed) = race(&filter, Growable::finish_resize, remove);
        assert!(removed);
        filter.assert_holds(&[]);
    });
}

/// The kick word that the view reads is the old table's, which the move does not touch.
#[test]
fn a_stale_look_up_finds_a_key_that_moves_in_the_new_table() {
    model_within(2, || {
        let filter = Growable::with(&[], &[P]);
        let mut pin = filter.pin();
        filter.start_resize();
        let look_up = |f: &Growable| f.call_pinned(Contains, &mut pin, P);
        let (moved, found) = race(&filter, |f| f.kick(P), look_up);
        assert!(moved && found);
    });
}

#[test]
fn a_view_pinned_at_any_moment_finds_a_key_through_two_resizes() {
    model_within(2, || {
        let filter = mid_resize(&[P], &[]);
        let look_up = |f: &Growable| f.call_pinned(Contains, &mut f.pin(), P);
        let ((), found) = race(&filter, Growable::double, look_up);
        assert!(found);
    });
}
