//! Calls in the new table while buckets are still arriving.

use super::prelude::*;
use crate::table::{Contains, run_batch};

#[test]
fn a_look_up_finds_a_migrating_key() {
    model(|| {
        let filter = mid_resize(&[], &[P]);
        let ((), found) = race(&filter, Growable::finish_resize, |f| f.contains(P));
        assert!(found);
    });
}

#[test]
fn a_batch_finds_migrating_keys() {
    model(|| {
        let filter = mid_resize(&[P], &[A]);
        let mut found = Vec::new();
        race(&filter, Growable::finish_resize, |f| {
            run_batch(Contains, f, &[P, A], |&key| key, |_, hit| found.push(hit));
        });
        assert_eq!(found, [true, true]);
    });
}

#[test]
fn a_look_up_finds_a_key_that_moves_mid_resize() {
    model_within(2, || {
        let filter = mid_resize(&[P], &[]);
        let (moved, found) = race(&filter, |f| f.kick(P), |f| f.contains(P));
        assert!(moved && found);
    });
}

#[test]
fn a_migration_does_not_overwrite_a_move() {
    model(|| {
        let filter = mid_resize(&[P], &[A]);
        race(&filter, |f| f.kick(P), Growable::finish_resize);
        filter.assert_holds(&[P, A]);
    });
}

#[test]
fn writers_share_a_migration_and_lose_nothing() {
    model_within(2, || {
        let filter = mid_resize(&[A], &[B]);
        let (inserted, removed) = race(&filter, |f| f.insert(P), |f| f.remove(B));
        assert!(inserted.is_ok() && removed);
        assert!(filter.view().is_settled());
        filter.assert_holds(&[P, A]);
    });
}

#[test]
fn a_clone_mid_resize_holds_every_key() {
    model(|| {
        let filter = mid_resize(&[P], &[A]);
        let ((), clone) = race(&filter, Growable::finish_resize, |f| f.cloned());
        clone.assert_holds(&[P, A]);
    });
}
