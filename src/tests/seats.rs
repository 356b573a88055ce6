//! Handing out seats, and counting from threads with and without one.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Barrier, Mutex};
use std::thread;

use crate::sync::{SEATS, seat, take_seat};
use crate::table::{Census, Tally};

/// Seats belong to the process, so a test that takes them all must not run beside another of these.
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
        // Unlike the end of the scope, a join waits for the thread to give its seat back.
        Vec::from_iter(crowd.into_iter().map(|member| member.join().unwrap()))
    })
}

#[test]
fn a_thread_has_no_seat_until_it_asks_and_then_keeps_it() {
    let _alone = ALONE.lock();
    let [before, taken, again, after] =
        in_a_crowd(1, || [seat(), take_seat(), take_seat(), seat()])[0];
    assert!(before >= SEATS);
    assert!(taken < SEATS);
    assert_eq!([again, after], [taken; 2]);
}

#[test]
fn live_threads_never_share_a_seat_and_the_rest_spread_out() {
    let _alone = ALONE.lock();
    let numbers = in_a_crowd(SEATS + 40, take_seat);
    let (seated, standing): (Vec<_>, Vec<_>) = numbers.into_iter().partition(|&n| n < SEATS);
    assert_eq!(BTreeSet::from_iter(&seated).len(), seated.len());
    assert!(standing.iter().all(|&number| number < 2 * SEATS));
    assert!(BTreeSet::from_iter(standing).len() >= 40);
}

#[test]
fn a_thread_that_exits_gives_its_seat_back() {
    let _alone = ALONE.lock();
    for _ in 0..=SEATS {
        assert!(in_a_crowd(1, take_seat)[0] < SEATS);
    }
}

#[test]
fn a_tally_counts_every_thread_whether_or_not_it_has_a_shard() {
    let _alone = ALONE.lock();
    let (threads, rounds) = (SEATS + 40, 10);
    let times = |count: i64| Census {
        entries: 3 * count,
        twins: count,
        weight: -7 * count,
    };
    for buckets in [2, 1 << 30] {
        let tally = Tally::new(buckets);
        in_a_crowd(threads, || (0..rounds).for_each(|_| tally.add(times(1))));
        assert_eq!(tally.census(), times(threads as i64 * rounds));
    }
}
