//! A key that always has a copy is never missed, even as its copies change buckets.

use super::prelude::*;

/// The insert goes to the emptier bucket, which is the one without `P`.
fn add_and_remove_a_copy(filter: &impl TableOwner) {
    filter.insert(P).unwrap();
    assert!(filter.remove(P));
}

#[test]
fn two_removes_each_find_a_copy() {
    fn check<F: Tiny>() {
        let filter = F::with(&[], &[P]);
        let ((), removed) = race(&filter, add_and_remove_a_copy, |f| f.remove(P));
        assert!(removed);
        filter.assert_holds(&[]);
    }
    model(check::<Fixed>);
    model(check::<Growable>);
}

#[test]
fn a_look_up_finds_a_key_whose_copy_is_replaced() {
    model(|| {
        let filter = Fixed::with(&[P], &[]);
        let ((), found) = race(&filter, add_and_remove_a_copy, |f| f.contains(P));
        assert!(found);
    });
}

#[test]
fn a_clone_holds_a_key_whose_copy_is_replaced() {
    model_within(2, || {
        let filter = Fixed::with(&[P], &[]);
        let ((), clone) = race(&filter, add_and_remove_a_copy, |f| f.cloned());
        assert!(clone.contains(P));
    });
}
