//! Threads that race each other, the clock and the sweep.

use std::sync::Barrier;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use cuculus::{Window, WindowFilter};

use crate::support::threads::{beside, race};
use crate::support::window::*;
use crate::support::*;

#[test]
fn each_id_has_one_winner_while_generations_turn() {
    const THREADS: u64 = 4;
    const IDS: u64 = 200;
    for filter in both_kinds(3 * IDS as usize, EXACT).map(manual) {
        let round_ends = Barrier::new(THREADS as usize);
        let outcomes = race(THREADS, |thread| {
            let round = |round: u64| {
                // A round takes under half a window, and its ids come again after two.
                let deliver = |id: u64| {
                    advance(&filter, round * WINDOW / 2 + id + thread);
                    offer(&filter, round % 4 * IDS + id)
                };
                let outcomes = Vec::from_iter((0..IDS).map(deliver));
                round_ends.wait();
                outcomes
            };
            Vec::from_iter((0..200).flat_map(round))
        });
        for index in 0..outcomes[0].len() {
            let winners = outcomes.iter().filter(|all| all[index].unwrap()).count();
            assert_eq!(winners, 1, "delivery {index}");
        }
    }
}

#[test]
fn a_key_that_is_renewed_in_time_is_never_absent() {
    for filter in both_kinds(200, EXACT).map(manual) {
        renew_all(&filter, 0..20);
        let watch = |thread, writer: &threads::Foreground| {
            while writer.goes_on() {
                match thread {
                    0 => assert_eq!(found(&filter, 0..20), 20),
                    1 => (0..20).for_each(|key| assert_eq!(offer(&filter, key), Ok(false))),
                    2 => filter.sweep(),
                    _ => assert_eq!(found(&restarted(&filter), 0..20), 20),
                }
            }
        };
        beside(4, watch, || {
            for round in 1..3_000 {
                advance(&filter, round * WINDOW / 2);
                renew_all(&filter, 0..20);
                renew_all(&filter, group(round, 60));
                assert!(round < 4 || found(&filter, group(round - 3, 60)) == 0);
            }
        });
    }
}

#[test]
fn threads_that_find_a_table_full_of_expired_keys_are_not_refused_and_do_not_grow_it() {
    const THREADS: u64 = 4;
    let settings = seeded().capacity(300);
    for filter in [settings.clone(), settings.growable()].map(manual) {
        let share = filter.capacity() * 7 / 6 / THREADS as usize;
        let (round_ends, refusals) = (Barrier::new(THREADS as usize), AtomicUsize::new(0));
        race(THREADS, |thread| {
            for round in 0..1_000 {
                advance(&filter, round * SPAN);
                let keys = group(round * THREADS + thread, share);
                refusals.fetch_add(
                    keys.filter(|&key| renew(&filter, key).is_err()).count(),
                    Relaxed,
                );
                round_ends.wait();
            }
        });
        assert_eq!((refusals.into_inner(), filter.stats().resizes), (0, 0));
    }
}

#[test]
fn a_filter_of_the_last_keys_is_never_full_under_threads_that_stall() {
    for last in [60, 1_200, 30_000] {
        let filter = WindowFilter::of_last(last, 0.001).unwrap();
        let next = AtomicU64::new(0);
        // Each waking preempts a writer in the middle of its call, and each save holds up the sweep.
        let interrupt = |_, writers: &threads::Foreground| {
            while writers.goes_on() {
                thread::sleep(Duration::from_micros(50));
                saved(&filter);
            }
        };
        beside(2, interrupt, || {
            race(16, |_| {
                for _ in 0..scaled(3_000_000, 100_000) {
                    offer(&filter, next.fetch_add(1, Relaxed)).unwrap();
                }
            });
        });
        assert!((last * 99 / 100..last * 7 / 6 + 12).contains(&(filter.len() + 1)));
    }
}

#[test]
fn racing_writers_lose_no_key_as_the_filter_grows_and_sweeps() {
    for seed in 0..6 {
        let filter = build_window(seeded().growable().seed(seed), Window::Keys(24_000));
        let next = AtomicU64::new(0);
        race(4, |thread| {
            let mut recent = std::collections::VecDeque::new();
            for key in group(thread, 15_000) {
                recent.push_back((next.fetch_add(1, Relaxed), key));
                renew(&filter, key).unwrap();
                if recent.len() > 3_000 {
                    let (began, old) = recent.pop_front().unwrap();
                    // Each of the other threads may have had one insert under way.
                    assert!(has(&filter, old) || next.load(Relaxed) - began > 24_000 - 4);
                }
            }
        });
    }
}
