//! A window filter's answers, while time passes and stamps change their meaning.

use super::prelude::*;
use crate::key::KeyHash;
use crate::tiny_window::*;

const LOOK_UPS: [fn(&FixedWindow, KeyHash) -> bool; 2] =
    [FixedWindow::contains, FixedWindow::contains_slowly];

#[test]
fn a_look_up_finds_a_key_that_is_renewed_just_in_time() {
    for look_up in LOOK_UPS {
        model(move || {
            let filter = FixedWindow::with(&[(P, Age::Oldest)], &[]);
            let renew = |f: &FixedWindow| {
                f.insert(P).unwrap();
                f.advance_to(NEXT_TICK);
            };
            let ((), found) = race(&filter, renew, |f| look_up(f, P));
            assert!(found);
        });
    }
}

#[test]
fn a_look_up_finds_a_renewed_key_whose_old_stamp_is_freed() {
    for look_up in LOOK_UPS {
        model_within(2, move || {
            let filter = FixedWindow::in_long_generation(&[(P, Age::Oldest)], &[]);
            let renew_and_sweep = |f: &FixedWindow| {
                f.insert(P).unwrap();
                f.advance_to(NEXT_TICK).sweep();
            };
            let ((), found) = race(&filter, renew_and_sweep, |f| look_up(f, P));
            assert!(found);
        });
    }
}

#[test]
fn a_look_up_misses_an_expired_key_whose_stamp_is_reused() {
    for look_up in LOOK_UPS {
        model_within(1, move || {
            let filter = FixedWindow::with(&[(P, Age::Expired)], &[]);
            let reuse = |f: &FixedWindow| f.advance_to(NEXT_TICK).sweep();
            let ((), found) = race(&filter, reuse, |f| look_up(f, P));
            assert!(!found);
        });
    }
}

#[test]
fn a_claim_wins_an_expired_key_whose_stamp_is_reused() {
    model_within(2, || {
        let filter = FixedWindow::with(&[(P, Age::Expired)], &[]);
        let (won, ()) = race(&filter, |f| f.wins(P), |f| f.advance_to(NEXT_TICK).sweep());
        assert!(won && filter.contains(P));
    });
}

/// The sweep of `A` lets the two choose different buckets. The expired `P` has the very bits that
/// the later claim writes.
#[test]
fn claims_in_two_generations_have_one_winner() {
    for old in [(A, Age::Oldest), (P, Age::Expired)] {
        model_within(2, move || {
            let filter = FixedWindow::with(&[old], &[]);
            let (early, late) = race(&filter, |f| f.wins(P), |f| f.advance_to(NEXT_TICK).wins(P));
            assert_ne!(early, late);
            assert_eq!(filter.owner.count(P), 1);
        });
    }
}

#[test]
fn a_key_stays_a_whole_window_whoever_opens_its_generation() {
    model_within(2, || {
        let filter = FixedWindow::with(&[], &[]);
        filter.advance_to(NEXT_TICK);
        let insert = |f: &FixedWindow| f.insert(P).is_ok() && f.contains_at(P, NEXT_TICK + WINDOW);
        let ((), stays) = race(&filter, FixedWindow::sweep, insert);
        assert!(stays);
    });
}

#[test]
fn a_key_is_renewed_while_it_moves() {
    model_within(2, || {
        let filter = FixedWindow::with(&[(P, Age::Oldest)], &[]);
        let (_, renewed) = race(&filter, |f| f.kick(P), |f| f.insert(P));
        assert!(renewed.is_ok() && filter.contains_at(P, NEXT_TICK));
        assert_eq!(filter.owner.count(P), 1);
    });
}

#[test]
fn a_clone_does_not_revive_a_key_whose_stamp_is_reused() {
    model_within(1, || {
        let filter = FixedWindow::with(&[(P, Age::Expired)], &[(A, Age::New)]);
        let ((), clone) = race(&filter, |f| f.advance_to(NEXT_TICK).sweep(), |f| f.cloned());
        assert!(!clone.contains(P) && clone.contains(A));
        clone.assert_no_entry_has_a_free_stamp();
    });
}
