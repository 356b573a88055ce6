//! Threads racing on one filter, mostly in tables so small that kicks and resizes are the usual path.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use cuculus::CuckooFilter;

use crate::support::calls::Caller;
use crate::support::churn::{Churner, assert_refusals_were_due, during_churn};
use crate::support::threads::{beside, race};
use crate::support::*;

/// Churns `keys` keys between the writers, who also watch `steady` keys that nobody removes.
fn churn(filter: &CuckooFilter, writers: u64, steady: usize, keys: usize, steps: usize) {
    insert_all(filter, group(0, steady));
    let left = race(writers, |thread| {
        let mut churner = Churner::new(filter, thread, keys.div_ceil(writers as usize));
        for watched in group(0, steady).cycle().take(steps) {
            churner.step();
            assert_holds(filter, [watched]);
            assert!(filter.count(&watched) > 0);
            assert_eq!(filter.insert_if_absent(&watched), Ok(false));
        }
        churner.into_live_keys()
    });
    assert_refusals_were_due(filter, steady + keys.next_multiple_of(writers as usize));
    assert_drains(filter, left.into_iter().flatten().chain(group(0, steady)));
}

/// Each tailed layout at its smallest, under several seeds: a resize is over too soon for one try.
fn growing_filters(seeds: u64) -> impl Iterator<Item = CuckooFilter> {
    (0..seeds).flat_map(|seed| layouts::tailed(0).map(move |settings| build(settings.seed(seed))))
}

/// How many keys fit before the first refusal.
fn room_in(filter: &CuckooFilter) -> usize {
    overfill(&filter.empty_like().unwrap(), 1).len()
}

#[test]
fn churn_in_a_nearly_full_table_loses_nothing_in_any_layout() {
    for filter in layouts::fixed(100).map(build) {
        churn(&filter, 3, 20, room_in(&filter) - 22, 3_000);
        assert!(filter.stats().kicks > 0);
        assert_eq!(filter.stats().load_factor, 0.0);
        assert_eq!(false_positives(&filter, 2_000), 0);
    }
}

#[test]
fn churn_at_capacity_is_never_refused_in_any_layout() {
    for filter in layouts::fixed(100).map(build) {
        churn(&filter, 3, filter.capacity() - 90, 90, 1_000);
    }
}

#[test]
fn two_writers_lose_nothing_in_millions_of_calls() {
    let filter = build(layouts::explicit(4, 16).capacity(900));
    churn(&filter, 2, 100, room_in(&filter) - 130, 200_000);
}

#[test]
fn twelve_writers_in_the_smallest_tables_all_finish() {
    for capacity in [0, 20] {
        for filter in layouts::bounded(capacity).map(build) {
            churn(&filter, 12, 2, room_in(&filter), 5_000);
        }
    }
}

#[test]
fn churn_loses_nothing_while_the_filter_grows() {
    for filter in growing_filters(30) {
        churn(&filter, 6, 50, 20_000, 800);
    }
}

#[test]
fn readers_never_miss_a_key_that_is_being_kicked() {
    for filter in layouts::compact(30).chain(layouts::bounded(30)).map(build) {
        let steady = Vec::from_iter(0..20);
        insert_all(&filter, 0..20);
        let left = during_churn(&filter, 1, room_in(&filter) - 20, || {
            race(3, |thread| {
                let mut reader = Caller::for_thread(&filter, thread);
                (0..100_000).for_each(|_| reader.assert_holds(&steady));
            });
        });
        assert_drains(&filter, left.into_iter().chain(steady));
    }
}

#[test]
fn readers_see_each_finished_insert_through_every_resize() {
    for filter in growing_filters(5) {
        let inserted = AtomicU64::new(0);
        let mut sleeper = filter.pin();
        beside(
            3,
            |thread, writer| {
                let mut reader = Caller::for_thread(&filter, thread);
                let mut random = fastrand::Rng::with_seed(thread);
                while writer.goes_on() {
                    if let Some(newest) = inserted.load(Ordering::Acquire).checked_sub(1) {
                        reader.assert_holds(&[0, random.u64(..=newest), newest]);
                    }
                }
            },
            || {
                for key in 0..100_000 {
                    insert_all(&filter, [key]);
                    inserted.store(key + 1, Ordering::Release);
                    if key.is_power_of_two() && key.ilog2() % 4 == 0 {
                        assert!(sleeper.contains(&key));
                    }
                }
            },
        );
        assert!(filter.stats().resizes >= 10);
        assert_drains(&filter, 0..100_000);
    }
}

#[test]
fn racing_writers_fill_a_filter_to_capacity_without_a_refusal() {
    for filter in layouts::fixed(4_000).chain(layouts::tailed(0)).map(build) {
        race(4, |thread| {
            let keys = Vec::from_iter(group(thread, 1_000));
            assert_eq!(
                Caller::for_thread(&filter, thread).insert(&keys),
                [Ok(()); 1_000]
            );
        });
        assert_drains(&filter, (0..4).flat_map(|thread| group(thread, 1_000)));
    }
}

/// Returns the keys that some thread won, and checks that none was won twice.
fn race_for_keys(filter: &CuckooFilter, keys: &[u64]) -> Vec<u64> {
    let outcomes = race(8, |thread| {
        Caller::for_thread(filter, thread).insert_if_absent(keys)
    });
    let mut won = Vec::new();
    for (index, &key) in keys.iter().enumerate() {
        let winners = outcomes.iter().filter(|all| all[index].unwrap()).count();
        assert!(winners <= 1, "key {key} has {winners} winners");
        won.extend((winners == 1).then_some(key));
    }
    assert_holds(filter, keys.iter().copied());
    won
}

#[test]
fn at_most_one_thread_wins_each_key_in_any_layout() {
    let keys = Vec::from_iter(0..10_000);
    for filter in layouts::fixed(10_000).chain(layouts::tailed(0)).map(build) {
        assert_drains(&filter, race_for_keys(&filter, &keys));
    }
}

#[test]
fn exactly_one_thread_wins_each_key_when_none_collide() {
    let keys = Vec::from_iter(0..10_000);
    for filter in [fixed(10_000, 1e-8), growable(0, 1e-7)] {
        assert_eq!(race_for_keys(&filter, &keys), keys);
    }
}

#[test]
fn insert_if_absent_and_remove_work_as_a_lock() {
    for filter in layouts::families(0).map(build) {
        let held = AtomicBool::new(false);
        // Rivals that pick the same bucket just fail a CAS. They pick different ones only if other
        // keys come and go while one of them is preempted in the middle of its call.
        let contend = |neighbours: Range<u64>| {
            let inserted = Vec::from_iter(neighbours.filter(|key| filter.insert(key).is_ok()));
            let won = filter.insert_if_absent("lock") == Ok(true);
            assert!(!(won && held.swap(true, Ordering::Relaxed)), "two holders");
            remove_all(&filter, inserted);
            won
        };
        let release = || {
            held.store(false, Ordering::Relaxed);
            assert!(filter.remove("lock"));
        };
        beside(
            2,
            |_, sleeper| {
                while sleeper.goes_on() {
                    contend(0..0).then(release);
                }
            },
            || {
                for round in 0..1_500 {
                    // Each waking preempts a rival.
                    let won = contend(group(round, 8));
                    thread::sleep(Duration::from_micros(20));
                    won.then(release);
                    thread::sleep(Duration::from_micros(20));
                }
            },
        );
        assert!(filter.is_empty());
    }
}

#[test]
fn racing_removes_take_each_copy_once() {
    let keys = Vec::from_iter(0..20_000);
    for filter in [fixed(100_000, 1e-8), growable(10_000, 1e-7)] {
        insert_all(&filter, keys.iter().flat_map(|&key| [key, key]).take(2_000));
        insert_all(&filter, 1_000..20_000);
        let outcomes = race(6, |thread| {
            Caller::for_thread(&filter, thread).remove(&keys)
        });
        for index in 0..keys.len() {
            let taken = outcomes.iter().filter(|removed| removed[index]).count();
            assert_eq!(taken, if index < 1_000 { 2 } else { 1 }, "key {index}");
        }
        assert!(filter.is_empty());
    }
}

#[test]
fn a_clone_taken_under_writes_holds_the_steady_keys() {
    for filter in layouts::families(200).map(build) {
        insert_all(&filter, 0..100);
        during_churn(&filter, 2, 120, || {
            (0..20_000).for_each(|_| remove_all(&filter.clone(), 0..100));
        });
    }
}

#[test]
fn clear_under_writes_takes_the_old_keys_and_keeps_len_exact() {
    const OFFERED: usize = 400;
    for _ in 0..300 {
        for filter in [fixed(1_000, 1e-8), growable(0, 1e-7)] {
            insert_all(&filter, 0..200);
            race(3, |thread| match thread {
                0 => (0..3).for_each(|_| filter.clear()),
                _ => insert_all(&filter, group(thread, OFFERED)),
            });
            assert_eq!(counts(&filter, 0..200), [0; 200]);
            let offered = group(1, OFFERED).chain(group(2, OFFERED));
            assert_drains(&filter, offered.filter(|key| filter.contains(key)));
        }
    }
}

#[test]
fn racing_reserves_and_writes_lose_nothing() {
    for filter in growing_filters(5) {
        insert_all(&filter, 0..50);
        let left = during_churn(&filter, 2, 2_000, || {
            race(2, |_| {
                for power in 6..17 {
                    filter.reserve(1 << power).unwrap();
                    assert!(filter.capacity() >= 1 << power);
                    assert_holds(&filter, 0..50);
                }
            });
        });
        assert!(filter.capacity() < 1 << 18, "{filter:?}");
        assert_drains(&filter, left.into_iter().chain(0..50));
    }
}
