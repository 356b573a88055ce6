//! A sum that other threads tear is wrong only in the safe direction.

use std::sync::Arc;

use super::prelude::*;
use crate::sync::show_counters;

/// The thread that made the filter owns its one shard, and any other shares it. Each writes in turn.
fn check(start: fn() -> Arc<Fixed>, write: fn(&Fixed), read: fn(&Fixed)) {
    show_counters(true);
    model_within(2, move || _ = race(&start(), write, read));
    model_within(2, move || _ = race(&start(), read, write));
    show_counters(false);
}

#[test]
fn len_counts_a_key_that_stays_while_another_comes_and_goes() {
    check(
        || Fixed::with(&[A], &[]),
        |f| assert!(f.insert(P).is_ok() && f.remove(P)),
        |f| assert!(f.len() >= 1),
    );
}

#[test]
fn len_counts_a_key_that_stays_while_another_is_taken_from_its_insert() {
    check(
        || Fixed::with(&[A], &[]),
        |f| f.insert(P).unwrap(),
        |f| assert!(!f.remove(P) || f.len() >= 1),
    );
}

#[test]
fn len_counts_a_key_whose_stashed_copy_is_replaced() {
    check(
        || Fixed::with_stashed(&[P], &[], &[]),
        |f| f.replace_stashed_copy(P),
        |f| assert!(f.len() >= 1),
    );
}

#[test]
fn the_count_that_decides_growth_is_never_too_high() {
    check(
        || Fixed::with(&[A], &[]),
        |f| assert!(f.remove(A) && f.insert(P).is_ok()),
        |f| assert!(f.table.counts().entries <= 1),
    );
}
