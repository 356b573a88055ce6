//! Threads that share hot keys.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::thread;

use crate::support::calls::Caller;
use crate::support::skew::{assert_counts_cover, repeated, skewed};
use crate::support::threads::{beside, race};
use crate::support::*;

#[test]
fn threads_that_all_insert_a_whole_capacity_are_never_refused() {
    for seed in 0..10 {
        for settings in [40, 2_000].into_iter().flat_map(layouts::bounded) {
            let filter = build(settings.seed(seed));
            let keys = Vec::from_iter(group(0, filter.stats().max_capacity));
            race(4, |thread| {
                assert_eq!(Caller::for_thread(&filter, thread).offer(&keys), keys);
            });
            assert_drains(&filter, repeated(keys, 4));
        }
    }
}

#[test]
fn threads_that_add_and_remove_one_skewed_set_of_keys_lose_no_copy() {
    for settings in [8, 300, 5_000].into_iter().flat_map(layouts::growing) {
        let filter = build(settings);
        let keys = filter.stats().max_capacity.min(5_000) as u64;
        let left = race(4, |thread| {
            let (mut caller, mut held) = (Caller::for_thread(&filter, thread), Vec::new());
            for (round, batch) in skewed(keys, 20_000, thread).chunks(25).enumerate() {
                assert_eq!(caller.offer(batch), batch);
                held.extend(batch);
                // Lets the stash's shards fill and empty.
                if round % 16 == 7 {
                    assert_counts_cover(&filter, &held);
                    caller.assert_holds(&held);
                    caller.remove_all(&std::mem::take(&mut held));
                }
            }
            held
        });
        assert_drains(&filter, left.concat());
        assert_eq!(filter.stats().stashed_keys, 0);
    }
}

#[test]
fn a_key_that_always_has_a_copy_is_always_found() {
    for filter in layouts::bounded(8).map(build) {
        insert_all(&filter, [7]);
        beside(
            3,
            |thread, writer| {
                let mut reader = Caller::for_thread(&filter, thread);
                while writer.goes_on() {
                    reader.assert_holds(&[7]);
                    assert_eq!(reader.insert_if_absent(&[7u64]), [Ok(false)]);
                    assert!(reader.count(7) > 0 && !filter.is_empty());
                }
            },
            || {
                for copies in (1..12).cycle().take(10_000) {
                    insert_all(&filter, vec![7; copies]);
                    remove_all(&filter, vec![7; copies]);
                }
            },
        );
        assert_drains(&filter, [7]);
    }
}

#[test]
fn len_is_never_below_the_keys_that_stay_as_producers_pass_others_to_consumers() {
    const PAIRS: u64 = 8;
    let filter = growable(1_000, 0.001);
    insert_all(&filter, 0..800);
    let (queue, consumers) = mpsc::sync_channel(100 - 2 * PAIRS as usize);
    let (consumers, next) = (Mutex::new(consumers), AtomicU64::new(800));
    let watch = |_, workers: &threads::Foreground| {
        while workers.goes_on() {
            assert!(filter.len() >= 800 && filter.stats().len >= 800);
            assert!(!filter.is_empty());
            thread::yield_now();
        }
    };
    beside(2, watch, || {
        race(2 * PAIRS, |thread| {
            for _ in 0..scaled(200_000, 5_000) {
                if thread < PAIRS {
                    let key = next.fetch_add(1, Relaxed);
                    insert_all(&filter, [key]);
                    queue.send(key).unwrap();
                } else {
                    let key = consumers.lock().unwrap().recv().unwrap();
                    remove_all(&filter, [key]);
                }
            }
        });
    });
    assert_eq!(filter.stats().resizes, 0);
    assert_drains(&filter, 0..800);
}
