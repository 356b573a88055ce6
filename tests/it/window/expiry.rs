//! A key stays for its window, and is gone within 7/6 of it.

use std::thread;
use std::time::{Duration, Instant};

use cuculus::{Window, WindowFilter};

use crate::support::window::*;
use crate::support::*;

fn exact_filters() -> [WindowFilter; 2] {
    both_kinds(1_000, EXACT).map(manual)
}

#[test]
fn a_key_has_its_whole_window_whenever_it_comes() {
    for filter in exact_filters() {
        // Each second brings a key, through three turns of the stamps.
        for now in 0..2_400 {
            advance(&filter, now);
            assert_eq!(offer(&filter, now), Ok(true));
            for key in [now.saturating_sub(WINDOW), now.saturating_sub(WINDOW / 2)] {
                assert!(has(&filter, key), "key {key} at {now}");
                assert_eq!(offer(&filter, key), Ok(false), "key {key} at {now}");
            }
            assert!(now < SPAN || !has(&filter, now - SPAN), "at {now}");
        }
    }
}

#[test]
fn insert_starts_the_window_again_and_insert_if_absent_does_not() {
    for filter in exact_filters() {
        filter.insert_many(&[1, 2]).unwrap();
        advance(&filter, WINDOW);
        filter.insert_many(&[1]).unwrap();
        let outcomes = filter.insert_many_if_absent(&[2, 3, 3]);
        assert_eq!(outcomes, [Ok(false), Ok(true), Ok(false)]);
        assert_eq!(filter.len(), 3);
        advance(&filter, 2 * WINDOW);
        assert_eq!(filter.contains_many(&[1, 2, 3]), [true, false, true]);
        assert_eq!(filter.len(), 2);
        assert_eq!(offer(&filter, 2), Ok(true));
    }
}

#[test]
fn no_idle_spell_brings_a_key_back() {
    for idle in (SPAN..2_500).step_by(50).chain([1 << 32]) {
        for filter in exact_filters() {
            renew_all(&filter, 0..100);
            for step in 0..20 {
                advance(&filter, idle + step * 100);
                assert_eq!(found(&filter, 0..100), 0, "after {idle} s");
                assert_eq!(filter.is_empty(), step == 0);
                renew_all(&filter, group(1 + step, 5));
            }
        }
    }
}

#[test]
fn a_manual_clock_never_goes_back_and_stops_at_its_end() {
    for filter in exact_filters() {
        assert_eq!(filter.time(), Duration::ZERO);
        advance(&filter, 1_000);
        advance(&filter, 10);
        assert_eq!(filter.time(), Duration::from_secs(1_000));
        renew_all(&filter, 0..10);
        filter.advance_to(Duration::MAX);
        assert_eq!(offer(&filter, 0), Ok(true));
        assert_eq!(found(&restarted(&filter), 0..10), 1);
    }
}

#[test]
fn asking_about_a_later_time_does_not_move_the_clock() {
    for filter in exact_filters() {
        renew_all(&filter, 0..1);
        let before = saved(&filter);
        let [kept, gone] = [WINDOW, SPAN].map(Duration::from_secs);
        assert!(filter.contains_at(&0, kept) && !filter.contains_at(&0, gone));
        assert_eq!(filter.contains_many_at(&[0, 1], kept), [true, false]);
        assert_eq!(filter.contains_many_at(&[0], Duration::MAX), [false]);
        assert!(saved(&filter) == before);
        filter.advance_to(gone);
        assert!(!filter.contains_at(&0, kept));
    }
}

#[test]
fn only_a_manual_clock_can_be_set() {
    for window in [Window::Time(Duration::from_secs(3_600)), Window::Keys(100)] {
        let filter = build_window(seeded().capacity(100), window);
        renew_all(&filter, 0..10);
        filter.advance_to(Duration::MAX);
        assert_eq!((filter.window(), found(&filter, 0..10)), (window, 10));
    }
}

#[test]
fn the_systems_clock_keeps_a_key_for_its_window_and_then_forgets_it() {
    let window = Duration::from_millis(60);
    let longest = window * 7 / 6 + Duration::from_millis(25);
    for make in [WindowFilter::new, WindowFilter::growable] {
        let filter = make(100, EXACT, window).unwrap();
        for key in 0..3 {
            let began = Instant::now();
            assert_eq!(offer(&filter, key), Ok(true));
            // Each bound is taken on the side that a stall of this thread cannot break.
            while has(&filter, key) {
                assert!(began.elapsed() < Duration::from_secs(60));
                thread::sleep(Duration::from_millis(1));
            }
            assert!(began.elapsed() >= window);
        }
        renew_all(&filter, 0..50);
        // The coarse clock of a virtual machine can miss some ticks.
        thread::sleep(2 * longest);
        assert_eq!((found(&filter, 0..50), filter.len()), (0, 0));
    }
}

/// The keys below 10,000 have expired and are not swept yet, and as many more are live.
fn half_expired() -> [WindowFilter; 2] {
    both_kinds(20_000, EXACT).map(|settings| {
        let filter = manual(settings);
        renew_all(&filter, 0..10_000);
        advance(&filter, WINDOW);
        renew_all(&filter, 10_000..20_000);
        advance(&filter, SPAN);
        filter
    })
}

#[test]
fn sweep_frees_the_slots_of_expired_keys_and_changes_no_answer() {
    for filter in half_expired() {
        let before = filter.stats();
        filter.sweep();
        let after = filter.stats();
        assert_eq!((before.len, after.len), (10_000, 10_000));
        assert!((after.load_factor / before.load_factor - 0.5).abs() < 0.01);
        assert_eq!(found(&filter, 0..10_000), 0);
        assert_eq!(found(&filter, 10_000..20_000), 10_000);
    }
}

#[test]
fn clear_forgets_every_key_even_in_the_middle_of_a_sweep() {
    for filter in half_expired() {
        renew_all(&filter, 0..2);
        filter.clear();
        assert_eq!((filter.len(), found(&filter, 0..20_000)), (0, 0));
        renew_all(&filter, 0..20_000);
        assert_eq!((filter.len(), found(&filter, 0..20_000)), (20_000, 20_000));
    }
}
