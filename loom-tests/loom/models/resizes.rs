//! Each table has its own gate, and whoever gets through a retired one must start again.

use super::prelude::*;
use crate::stash::NO_BUDGET;
use crate::sync::show_counters;

#[test]
fn two_threads_that_find_a_table_full_double_it_once() {
    model_within(2, || {
        let filter = Growable::with(&[], &[]);
        let grow_and_insert = |key| {
            let full = filter.pin().unwrap();
            move |f: &Growable| f.grow(&full).and_then(|()| f.insert(key))
        };
        let outcomes = race(&filter, grow_and_insert(P), grow_and_insert(A));
        assert_eq!(outcomes, (Ok(()), Ok(())));
        filter.assert_holds(&[P, A]);
        assert_eq!(filter.resizes(), 1);
    });
}

#[test]
fn a_resize_starts_only_after_the_last_one_ends() {
    model(|| {
        let filter = mid_resize(&[P], &[A]);
        race(&filter, Growable::finish_resize, Growable::start_resize);
        filter.assert_holds(&[P, A]);
    });
}

#[test]
fn a_clear_that_races_a_resize_takes_every_key() {
    model(|| {
        let filter = Growable::with(&[P], &[A]);
        race(&filter, Growable::double, Growable::clear);
        filter.assert_holds(&[]);
    });
}

#[test]
fn a_clone_that_races_a_resize_holds_every_key() {
    model(|| {
        let filter = Growable::with(&[P], &[A]);
        let ((), clone) = race(&filter, Growable::double, |f| f.cloned());
        clone.assert_holds(&[P, A]);
    });
}

#[test]
fn a_resize_has_the_budget_that_the_last_one_gave_back() {
    show_counters(true);
    model_within(1, || {
        let settings = growable_settings(1, false);
        let filter = Growable::with(&[], &[]);
        let spare = settings.peak_bytes() - settings.bytes(1);
        assert!(filter.stash().budget().try_take(NO_BUDGET - spare));
        filter.start_resize();
        let (_, grown) = race(&filter, |f| f.finish_resize(), |f| f.grow(&f.settle()));
        assert_eq!(grown, Ok(()));
    });
    show_counters(false);
}
