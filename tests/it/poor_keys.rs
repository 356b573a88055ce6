//! A `Key` that panics, or encodes everything alike, leaves the filter usable.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use cuculus::{Key, KeyEncoder};

use crate::support::calls::{Caller, Style};
use crate::support::threads::with_watchdog;
use crate::support::*;

/// The key that it holds, except that `BOMB` panics.
struct Risky(u64);

const BOMB: u64 = 1_500;

impl Key for Risky {
    fn encode(&self, encoder: &mut KeyEncoder<'_>) {
        self.0.encode(encoder);
        if self.0 == BOMB {
            // Unlike `panic!`, this prints nothing from rayon's threads.
            resume_unwind(Box::new("a poor key"));
        }
    }
}

#[derive(Clone)]
struct Constant;

impl Key for Constant {
    fn encode(&self, _: &mut KeyEncoder<'_>) {}
}

#[track_caller]
fn assert_panics<T>(call: impl FnOnce() -> T) {
    assert!(catch_unwind(AssertUnwindSafe(call)).is_err());
}

#[test]
fn a_key_that_panics_changes_nothing() {
    for filter in layouts::families(100).map(build) {
        insert_all(&filter, 0..50);
        for &style in Style::ALL {
            let mut caller = Caller::new(&filter, style);
            assert_panics(|| caller.insert(&[Risky(BOMB)]));
            assert_panics(|| caller.insert_if_absent(&[Risky(BOMB)]));
            assert_panics(|| caller.contains(&[Risky(BOMB)]));
            assert_panics(|| caller.remove(&[Risky(BOMB)]));
            caller.assert_holds(&[0, 49]);
        }
        assert_panics(|| filter.count(&Risky(BOMB)));
        with_watchdog(|| assert_eq!(filter.insert_if_absent(&BOMB), Ok(true)));
        assert_drains(&filter, (0..50).chain([BOMB]));
    }
}

#[test]
fn a_batch_cut_short_by_a_panic_keeps_len_exact() {
    let keys = Vec::from_iter((0..1_600).map(Risky));
    for &style in Style::ALL {
        for filter in [fixed(1_600, 1e-7), growable(10, 1e-7)] {
            let present = || (0..1_600).filter(|key| filter.contains(key));
            let mut caller = Caller::new(&filter, style);

            assert_panics(|| caller.insert(&keys));
            assert_drains(&filter, present());

            assert_panics(|| caller.insert_if_absent(&keys));
            assert_drains(&filter, present());

            insert_all(&filter, 0..1_600);
            assert_panics(|| caller.remove(&keys));
            assert_drains(&filter, present());
        }
    }
}

#[test]
fn keys_that_all_encode_alike_are_copies_of_one_key() {
    for &style in Style::ALL {
        for filter in layouts::families(1_000).map(build) {
            let mut caller = Caller::new(&filter, style);
            assert_eq!(caller.insert(&vec![Constant; 2_000]), [Ok(()); 2_000]);
            assert_eq!(caller.insert_if_absent(&[Constant]), [Ok(false)]);
            assert_eq!(filter.count(&Constant), 2_000);
            assert_eq!(filter.stats().stashed_keys, 1);

            assert_eq!(caller.remove(&vec![Constant; 2_000]), [true; 2_000]);
            insert_all(&filter, 0..1_000);
            assert_drains(&filter, 0..1_000);
        }
    }
}
