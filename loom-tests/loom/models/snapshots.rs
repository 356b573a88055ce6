//! A snapshot holds the filter as it was at one moment, however late it is read.

use std::sync::Arc;

use super::prelude::*;
use crate::key::KeyHash;

/// Takes a snapshot of a filter that holds `keys`, and reads it while `write` runs.
fn check_open_snapshot<F: Tiny>(start: fn() -> Arc<F>, write: fn(&F), keys: &'static [KeyHash]) {
    model_within(2, move || {
        let filter = start();
        let image = Image::of(&*filter);
        let ((), copy) = race(&filter, write, |f| f.read_back(image));
        copy.assert_holds(keys);
    });
}

#[test]
fn an_open_snapshot_shows_no_later_insert_or_remove() {
    check_open_snapshot(
        || Fixed::with(&[P], &[A]),
        |f| assert!(f.insert(B).is_ok() && f.remove(A) && f.remove(P)),
        &[P, A],
    );
}

#[test]
fn an_open_snapshot_shows_no_later_move() {
    check_open_snapshot(|| Fixed::with(&[], &[P]), |f| assert!(f.kick(P)), &[P]);
}

#[test]
fn an_open_snapshot_shows_no_later_clear() {
    check_open_snapshot(
        || Fixed::with_stashed(&[B], &[P], &[A]),
        Fixed::clear,
        &[P, A, B],
    );
}

#[test]
fn an_open_snapshot_outlives_a_resize() {
    let grow_and_remove = |f: &Growable| {
        f.double();
        assert!(f.remove(A));
    };
    check_open_snapshot(|| Growable::with(&[P], &[A]), grow_and_remove, &[P, A]);
}

/// The first write changes only a count, and the second frees a slot. Either must copy the map.
#[test]
fn an_open_snapshot_shows_no_later_write_to_the_stash() {
    let start = || Fixed::with_stashed(&[P, P, A], &[], &[]);
    check_open_snapshot(start, |f| assert!(f.remove(P)), &[P, P, A]);
    check_open_snapshot(start, |f| assert!(f.remove(A)), &[P, P, A]);
}

#[test]
fn a_snapshot_holds_a_key_whose_stashed_copy_is_replaced() {
    model_within(2, || {
        let filter = Fixed::with_stashed(&[P], &[], &[]);
        let ((), clone) = race(&filter, |f| f.replace_stashed_copy(P), |f| f.cloned());
        assert!(clone.contains(P));
    });
}

/// Both writes may come too early to be recorded. The reader must then see the first.
#[test]
fn a_snapshot_holds_no_write_without_the_one_before() {
    model_within(2, || {
        let filter = Fixed::with(&[], &[]);
        let write = |f: &Fixed| f.insert(P).and_then(|()| f.insert(A));
        let (_, clone) = race(&filter, write, |f| f.cloned());
        assert!(clone.contains(P) || !clone.contains(A));
    });
}

/// A stash that has never been used has no shard to lock.
#[test]
fn a_snapshot_holds_no_write_without_the_stashed_copy_before_it() {
    for stashed in [&[][..], &[B]] {
        model_within(2, move || {
            let filter = Fixed::with_stashed(stashed, &[], &[]);
            let write = |f: &Fixed| {
                f.put_in_stash(P);
                f.put(A, Side::Left);
            };
            let ((), clone) = race(&filter, write, |f| f.cloned());
            assert!(clone.contains(P) || !clone.contains(A));
        });
    }
}

/// One writer may stall on its way to record, while the other finds that the block has been read.
#[test]
fn a_late_record_shows_no_later_write() {
    model_within(2, || {
        let filter = Fixed::with(&[P, A], &[]);
        let image = Image::of(&*filter);
        let read = |f: &Fixed| {
            // Lets a writer go first, at no cost in preemptions.
            crate::checker::yield_now();
            f.read_back(image)
        };
        let remove_and_read = |_: &Fixed| race(&filter, |f| f.remove(A), read);
        let (_, (_, copy)) = race(&filter, |f| f.remove(P), remove_and_read);
        copy.assert_holds(&[P, A]);
    });
}

#[test]
fn a_snapshot_is_recorded_for_while_another_ends() {
    model_within(2, || {
        let filter = Fixed::with(&[P], &[]);
        let other = Image::of(&*filter);
        let snapshot_and_remove = |f: &Fixed| {
            let image = Image::of(f);
            assert!(f.remove(P));
            f.read_back(image)
        };
        let (copy, ()) = race(&filter, snapshot_and_remove, |_| drop(other));
        copy.assert_holds(&[P]);
    });
}

#[test]
fn two_open_snapshots_each_keep_their_own_moment() {
    model_within(2, || {
        let filter = Fixed::with(&[P], &[]);
        let first = Image::of(&*filter);
        filter.put(A, Side::Left);
        let second = Image::of(&*filter);
        let read_both = |f: &Fixed| [first, second].map(|image| f.read_back(image));
        let (_, [first, second]) = race(&filter, |f| f.remove(P), read_both);
        first.assert_holds(&[P]);
        second.assert_holds(&[P, A]);
    });
}
