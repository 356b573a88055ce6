//! Calls that must finish wherever another thread is suspended.

use super::prelude::*;
use crate::explore::suspend_at_each_step;
use crate::tiny_window::*;

fn look_up(filter: &impl TableOwner) {
    assert!(filter.contains(P));
    assert!(!filter.contains(A));
}

#[test]
fn look_ups_finish_while_a_writer_is_suspended_mid_kick() {
    suspend_at_each_step(|| Fixed::with(&[P], &[]), |f| assert!(f.kick(P)), look_up);
}

#[test]
fn look_ups_finish_while_a_writer_is_suspended_mid_resize() {
    suspend_at_each_step(|| Growable::with(&[], &[P]), Growable::double, look_up);
}

#[test]
fn writes_to_other_classes_finish_while_a_writer_is_suspended_mid_kick() {
    suspend_at_each_step(
        || Fixed::with(&[P], &[]),
        |f| assert!(f.kick(P)),
        |f| assert!(f.wins(A) && f.remove(A) && !f.remove(A)),
    );
}

/// The writer copies a pinned map, and then empties the shard of all but `P`.
#[test]
fn look_ups_finish_while_a_writer_is_suspended_in_the_stash() {
    let write = |f: &Fixed| {
        let _pins = f.stash.snapshot(|| ());
        assert!(f.insert(P).is_ok() && f.remove(B));
    };
    suspend_at_each_step(|| Fixed::with_stashed(&[P, B], &[], &[]), write, look_up);
}

#[test]
fn look_ups_finish_while_a_snapshot_is_suspended() {
    let start = || Fixed::with_stashed(&[P], &[B], &[]);
    suspend_at_each_step(start, |f| drop(f.cloned()), look_up);
}

#[test]
fn look_ups_finish_while_a_sweeper_is_suspended() {
    suspend_at_each_step(
        || FixedWindow::with(&[(P, Age::New), (A, Age::Expired)], &[]),
        |f| f.advance_to(NEXT_TICK).sweep(),
        |f| assert!(f.contains(P) && !f.contains(A)),
    );
}

/// A call that waited for the reader would never end, as the reader is the thread that makes it.
#[test]
fn every_call_finishes_while_a_snapshot_is_stopped_between_blocks() {
    model(|| {
        let filter = Growable::with_stashed(&[B], &[P], &[A]);
        let write = || {
            assert!(filter.insert(C).is_ok() && filter.kick(C) && filter.remove(C));
            assert!(filter.insert(B).is_ok() && filter.cloned().contains(B));
            filter.double();
            filter.clear();
        };
        let (image, codec) = (Image::of(&*filter), *filter.view().table().codec());
        let (mut copy, mut blocks) = (empty_contents(codec, 1), 0);
        let read = copy.table.restore_all(|block, words| {
            blocks += 1;
            image.buckets.read_block(block, words).map(|()| write())
        });
        assert!(read.is_ok() && blocks == 2);
        copy.assert_holds(&[P, A]);
    });
}
