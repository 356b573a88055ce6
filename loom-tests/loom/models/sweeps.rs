//! A sweep drops every doomed entry, and no other.

use super::prelude::*;
use crate::tiny_window::*;

/// With `A`, the sweep comes before the next generation opens, while the insert's own is still open.
#[test]
fn a_stalled_insert_leaves_no_entry_behind_the_sweep() {
    let insert: fn(&FixedWindow) = |f| f.insert(P).unwrap();
    let sweep: fn(&FixedWindow) = |f| f.advance_to(MUCH_LATER).sweep();
    for others in [&[][..], &[(A, Age::Expired)]] {
        for (running, stalled) in [(sweep, insert), (insert, sweep)] {
            model_within(1, move || {
                let filter = FixedWindow::with(others, &[]);
                race(&filter, running, stalled);
                filter.assert_no_entry_has_a_free_stamp();
            });
        }
    }
}

#[test]
fn a_move_carries_no_entry_behind_the_sweep() {
    model_within(2, || {
        let filter = FixedWindow::with(&[], &[(P, Age::Expired)]);
        race(&filter, |f| f.kick(P), FixedWindow::sweep);
        filter.owner.assert_holds(&[]);
    });
}

/// The placeholder has the bits of the doomed stamp.
#[test]
fn a_sweep_keeps_a_live_entry_that_is_put_back() {
    model_within(2, || {
        let right = [(B, Age::New), (C, Age::New)];
        let filter = FixedWindow::with(&[(P, Age::New), (A, Age::Expired)], &right);
        race(&filter, |f| f.kick(P), FixedWindow::sweep);
        filter.owner.assert_holds(&[P, B, C]);
    });
}

#[test]
fn a_stalled_mover_keeps_a_new_entry_with_the_bits_of_a_doomed_one() {
    model_within(2, || {
        let filter = FixedWindow::with(&[(P, Age::Expired)], &[]);
        let (_, inserted) = race(
            &filter,
            |f| f.kick(P),
            |f| f.advance_to(NEXT_TICK).insert(P),
        );
        assert!(inserted.is_ok() && filter.contains(P));
    });
}

/// Both want the one slot of the expired `A`, so one is refused.
#[test]
fn a_stalled_insert_keeps_a_new_entry_with_the_bits_of_an_expired_one() {
    model_within(1, || {
        let left = [(B, Age::New), (A, Age::Expired)];
        let filter = FixedWindow::with(&left, &[(C, Age::New), (D, Age::New)]);
        let (early, late) = race(
            &filter,
            |f| f.insert(P),
            |f| f.advance_to(NEXT_TICK).insert(A),
        );
        assert_ne!(early.is_ok(), late.is_ok());
        assert!(filter.contains(if early.is_ok() { P } else { A }));
    });
}

#[test]
fn a_sweep_that_meets_a_resize_goes_on_in_the_new_table() {
    for start in [GrowableWindow::with, GrowableWindow::half_swept] {
        model_within(2, move || {
            let filter = start(&[(A, Age::New)], &[(P, Age::Expired)]);
            race(&filter, |f| f.owner.double(), GrowableWindow::sweep);
            filter.owner.assert_holds(&[A]);
        });
    }
}

#[test]
fn an_insert_gets_the_room_that_another_thread_sweeps_free() {
    fn check<O: Tiny>() {
        let left = [(A, Age::Expired), (B, Age::New)];
        let filter = TinyWindow::<O>::with(&left, &[(C, Age::New), (D, Age::New)]);
        let (inserted, ()) = race(&filter, |f| f.insert(P), TinyWindow::sweep);
        assert_eq!(inserted, Ok(()));
        assert_eq!(filter.owner.resizes(), 0);
    }
    model_within(2, check::<FixedStamped>);
    model_within(2, check::<GrowableStamped>);
}

/// The table is never full of live keys.
#[test]
fn a_stalled_insert_gets_the_room_of_a_key_that_has_expired_since() {
    model_within(1, || {
        let filter = FixedWindow::with(&[(A, Age::Oldest), (B, Age::New)], &[(C, Age::New)]);
        let fill = |f: &FixedWindow| f.advance_to(NEXT_TICK).try_add(D);
        let ((), inserted) = race(&filter, fill, |f| f.insert_slowly(P));
        assert_eq!(inserted, Ok(()));
    });
}
