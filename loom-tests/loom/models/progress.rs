//! Calls that must finish wherever another thread is suspended.

use super::prelude::*;
use crate::explore::suspend_at_each_step;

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
