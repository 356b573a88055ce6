//! A small index for each thread.
//!
//! A counter that only the owner of one index writes needs no locked instruction.

use std::cell::Cell;

use super::{AtomicBool, Counter, Ordering};

/// Each index below this belongs to one live thread. Further threads share those above it.
pub(crate) const OWNED_INDEXES: usize = 256;

const NOT_ASKED: usize = usize::MAX;

static TAKEN: [AtomicBool; OWNED_INDEXES] = [const { AtomicBool::new(false) }; OWNED_INDEXES];
static IN_USE: Counter = Counter::new(0);
static SHARERS: Counter = Counter::new(0);

thread_local! {
    // Kept apart from `LEASE`: a thread-local with no destructor is read by one instruction.
    static NUMBER: Cell<usize> = const { Cell::new(NOT_ASKED) };
    static LEASE: Lease = const { Lease };
}

/// This thread's index, which it does not own until it has called [`assign_thread_index`].
#[inline(always)]
pub(crate) fn thread_index() -> usize {
    NUMBER.get()
}

/// This thread's index. The first call takes the lowest free one.
pub(crate) fn assign_thread_index() -> usize {
    if thread_index() == NOT_ASKED {
        // A thread that is already exiting could not give an index back.
        let free = LEASE.try_with(|_| TAKEN.iter().position(try_take));
        let index = free.ok().flatten().unwrap_or_else(shared_index);
        // Relaxed: whoever must see this thread's counts is ordered after them, and so after this.
        IN_USE.fetch_max(index as u64 + 1, Ordering::Relaxed);
        NUMBER.set(index);
    }
    thread_index()
}

/// One more than the highest index that a thread has had, so that a sum can skip unused shards.
#[inline]
pub(crate) fn indexes_in_use() -> usize {
    // Relaxed: see `assign_thread_index`.
    IN_USE.load(Ordering::Relaxed) as usize
}

fn try_take(taken: &AtomicBool) -> bool {
    // Acquire pairs with `Lease::drop`: the last holder's counts are seen before they are added to.
    taken
        .compare_exchange(false, true, Ordering::Acquire, Ordering::Relaxed)
        .is_ok()
}

fn shared_index() -> usize {
    // Relaxed: it only spreads threads out.
    OWNED_INDEXES + SHARERS.fetch_add(1, Ordering::Relaxed) as usize % OWNED_INDEXES
}

/// Frees the index when its thread exits.
struct Lease;

impl Drop for Lease {
    fn drop(&mut self) {
        // From now on it counts in the shared part of the first shard.
        if let Some(taken) = TAKEN.get(NUMBER.replace(OWNED_INDEXES)) {
            // Release pairs with `try_take`.
            taken.store(false, Ordering::Release);
        }
    }
}
