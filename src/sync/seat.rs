//! Seats: small numbers that each belong to one live thread.
//!
//! A counter that only the holder of one seat writes needs no locked instruction.

use std::cell::Cell;

use super::{AtomicBool, Counter, Ordering};

/// Numbers below this are seats. Threads that find none free share the numbers above it.
pub(crate) const SEATS: usize = 256;

const NOT_ASKED: usize = usize::MAX;

static TAKEN: [AtomicBool; SEATS] = [const { AtomicBool::new(false) }; SEATS];
static STANDING: Counter = Counter::new(0);

thread_local! {
    // Kept apart from `LEASE`: a thread-local with no destructor is read by one instruction.
    static NUMBER: Cell<usize> = const { Cell::new(NOT_ASKED) };
    static LEASE: Lease = const { Lease };
}

/// This thread's number, which is no seat until it has called [`take_seat`].
#[inline(always)]
pub(crate) fn seat() -> usize {
    NUMBER.get()
}

/// This thread's number. The first call takes the lowest free seat.
pub(crate) fn take_seat() -> usize {
    if seat() == NOT_ASKED {
        // A thread that is already exiting could not give a seat back.
        let free = LEASE.try_with(|_| TAKEN.iter().position(try_take));
        NUMBER.set(free.ok().flatten().unwrap_or_else(standing_number));
    }
    seat()
}

fn try_take(taken: &AtomicBool) -> bool {
    // Acquire pairs with `Lease::drop`: the last holder's counts are seen before they are added to.
    taken
        .compare_exchange(false, true, Ordering::Acquire, Ordering::Relaxed)
        .is_ok()
}

fn standing_number() -> usize {
    // Relaxed: it only spreads threads out.
    SEATS + STANDING.fetch_add(1, Ordering::Relaxed) as usize % SEATS
}

/// Frees the seat when its thread exits.
struct Lease;

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(taken) = TAKEN.get(NUMBER.replace(SEATS)) {
            // Release pairs with `try_take`.
            taken.store(false, Ordering::Release);
        }
    }
}
