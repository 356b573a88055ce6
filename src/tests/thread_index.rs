//! Handing out indexes, and counting from threads with and without one.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Barrier, Mutex};
use std::thread;

use crate::sync::{OWNED_INDEXES, assign_thread_index, thread_index};
use crate::table::{Amount, Counters};

/// Indexes belong to the process, so a test that takes them all must not run beside another of
/// these.
static ALONE: Mutex<()> = Mutex::new(());

/// Runs `work` on new threads, none of which exits before all have done it.
fn in_a_crowd<T: Send>(threads: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    let all_done = Barrier::new(threads);
    let member = || {
        // A thread that panicked past the barrier would leave the others waiting.
        let result = catch_unwind(AssertUnwindSafe(&work));
        all_done.wait();
        result.unwrap()
    };
    thread::scope(|scope| {
        let spawn = |_| {
            let small = thread::Builder::new().stack_size(256 << 10);
            small.spawn_scoped(scope, member).unwrap()
        };
        let crowd = Vec::from_iter((0..threads).map(spawn));
        // Unlike the end of the scope, a join waits for the thread to give its index back.
        Vec::from_iter(crowd.into_iter().map(|member| member.join().unwrap()))
    })
}

#[test]
fn a_thread_has_no_index_until_it_asks_and_then_keeps_it() {
    let _alone = ALONE.lock();
    let [before, taken, again, after] = in_a_crowd(1, || {
        [
            thread_index(),
            assign_thread_index(),
            assign_thread_index(),
            thread_index(),
        ]
    })[0];
    assert!(before >= OWNED_INDEXES);
    assert!(taken < OWNED_INDEXES);
    assert_eq!([again, after], [taken; 2]);
}

#[test]
fn live_threads_never_share_an_index_and_the_rest_spread_out() {
    let _alone = ALONE.lock();
    let numbers = in_a_crowd(OWNED_INDEXES + 40, assign_thread_index);
    let (owned, shared): (Vec<_>, Vec<_>) = numbers.into_iter().partition(|&n| n < OWNED_INDEXES);
    assert_eq!(BTreeSet::from_iter(&owned).len(), owned.len());
    assert!(shared.iter().all(|&number| number < 2 * OWNED_INDEXES));
    assert!(BTreeSet::from_iter(shared).len() >= 40);
}

#[test]
fn a_thread_that_exits_gives_its_index_back() {
    let _alone = ALONE.lock();
    for _ in 0..=OWNED_INDEXES {
        assert!(in_a_crowd(1, assign_thread_index)[0] < OWNED_INDEXES);
    }
}

#[test]
fn counters_count_every_thread_whether_or_not_it_has_a_shard() {
    let _alone = ALONE.lock();
    let (threads, rounds) = (OWNED_INDEXES + 40, 10);
    let amount = |entries, weight| Amount { entries, weight };
    for shards in [1, OWNED_INDEXES as u64] {
        let counters = Counters::new(shards);
        in_a_crowd(threads, || {
            for _ in 0..rounds {
                counters.added(amount(3, 7));
                counters.removed(amount(1, 2));
            }
        });
        let (counts, times) = (counters.at_least(), threads as u64 * rounds);
        assert_eq!((counts.entries, counts.weight), (2 * times, 5 * times));
    }
}
