//! A short entry may be all that another key has, so a remove takes the longest match.

use std::sync::Arc;

use super::prelude::*;

/// The left bucket has the full entry of `P`, and one for `NEAR_P` that `P` matches too.
fn long_and_short() -> Arc<Growable> {
    let filter = Growable::with(&[P], &[]);
    filter.put(shortened(&filter, NEAR_P, 4), Side::Left);
    assert_eq!(filter.count(P), 2);
    filter
}

#[test]
fn a_remove_leaves_the_shorter_match() {
    model(|| {
        let filter = long_and_short();
        let (removed, found) = race(&filter, |f| f.remove(P), |f| f.contains(NEAR_P));
        assert!(removed && found);
        filter.assert_holds(&[NEAR_P]);
    });
}

#[test]
fn a_remove_waits_for_a_longer_match_in_flight() {
    model_within(2, || {
        let filter = long_and_short();
        let (_, removed) = race(&filter, |f| f.kick(P), |f| f.remove(P));
        assert!(removed);
        filter.assert_holds(&[NEAR_P]);
    });
}
