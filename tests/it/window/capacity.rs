//! Room, rate and memory in the steady state, and bursts past it.

use std::time::Duration;

use cuculus::{InsertError, Window, WindowFilter};

use crate::support::heap::{Heap, measure};
use crate::support::skew::skewed;
use crate::support::window::*;
use crate::support::*;

/// Brings `pace` keys a window for `windows` of them, and calls `check` after each twelfth of one.
fn run_steadily(filter: &WindowFilter, pace: usize, windows: u64, mut check: impl FnMut()) {
    let (start, pace) = (filter.time(), pace as u64);
    let window = Duration::from_secs(WINDOW).as_nanos() as u64;
    for key in 0..windows * pace {
        let elapsed = u128::from(key) * u128::from(window) / u128::from(pace);
        filter.advance_to(start + Duration::from_nanos(elapsed as u64));
        assert_eq!(renew(filter, key), Ok(()), "key {key}, {filter:?}");
        assert!(has(filter, key.saturating_sub(pace)), "key {key}");
        if (key + 1) % pace.div_ceil(12) == 0 {
            check();
        }
    }
}

#[test]
fn a_steady_pace_at_capacity_is_never_refused_and_never_grows_a_filter() {
    for (seed, capacity) in (0..).zip([1, 2, 5, 30, 100, 1_000, 8_000]) {
        for rate in [0.05, 0.01, 0.001, 1e-4, 1e-6] {
            let settings = seeded().capacity(capacity).false_positive_rate(rate);
            for filter in
                [settings.clone(), settings.growable()].map(|each| manual(each.seed(seed)))
            {
                assert!(filter.capacity() >= capacity);
                run_steadily(&filter, filter.capacity(), 4, || {});
                assert_eq!(filter.stats().resizes, 0, "{filter:?}");
            }
        }
    }
}

#[test]
fn the_rate_is_a_bound_in_the_steady_state() {
    for rate in [0.01, 0.001] {
        for filter in both_kinds(20_000, rate).map(manual) {
            let (mut checks, mut hits, mut estimate) = (0, 0, 0.0);
            run_steadily(&filter, filter.capacity().max(20_000), 4, || {
                checks += 1;
                if checks > 24 {
                    hits += found(&filter, group(checks, 20_000));
                    estimate += 20_000.0 * filter.stats().false_positive_rate;
                }
            });
            assert_within_rate(hits, (checks as usize - 24) * 20_000, rate);
            let noise = 0.1 * estimate + 5.0 * f64::sqrt(estimate);
            assert!((hits as f64 - estimate).abs() < noise, "{hits} {estimate}");
        }
    }
}

#[test]
fn the_rate_holds_in_a_filter_that_grew_while_its_oldest_keys_were_renewed() {
    let filter = manual(seeded().false_positive_rate(0.01).growable());
    for round in 0..16 {
        advance(&filter, round * WINDOW / 2);
        renew_all(&filter, 0..4 << round.min(15));
    }
    assert_eq!(found(&filter, 0..4 << 15), 4 << 15);
    assert_within_rate(found(&filter, strangers(100_000)), 100_000, 0.01);
    assert!(
        filter.len().abs_diff(4 << 15) < (4 << 15) / 50,
        "{filter:?}"
    );
    advance(&filter, 20 * WINDOW);
    filter.sweep();
    assert_eq!((filter.len(), filter.stats().load_factor), (0, 0.0));
}

#[test]
fn a_burst_is_full_loses_nothing_and_ends_as_keys_expire() {
    let settings = seeded().capacity(2_000).false_positive_rate(EXACT);
    for filter in [settings.clone(), settings.max_capacity(2_000)].map(manual) {
        let burst = Vec::from_iter(0..10_000u64);
        let error = filter.insert_many(&burst).unwrap_err();
        let refused = error.refused();
        assert!(refused[0].0 >= 2_000 * 7 / 6);
        assert!(refused.iter().all(|&(_, cause)| cause == InsertError::Full));
        assert!(!refused.iter().any(|&(key, _)| has(&filter, key as u64)));
        assert_eq!(found(&filter, 0..10_000), 10_000 - refused.len());
        assert_eq!(filter.len(), 10_000 - refused.len());
        assert_eq!(filter.stats().failed_inserts.full, refused.len() as u64);

        // A full filter still knows a repeat, and renews a key.
        advance(&filter, WINDOW);
        assert_eq!(offer(&filter, 0), Ok(false));
        renew_all(&filter, 0..100);
        advance(&filter, SPAN);
        renew_all(&filter, group(1, 2_000));
        assert_eq!(found(&filter, 0..10_000), 100);
    }
}

#[test]
fn a_burst_grows_a_growable_filter_and_the_next_one_fits() {
    let filter = manual(seeded().capacity(100).growable());
    let mut resizes = Vec::new();
    for burst in 0..4 {
        advance(&filter, burst * SPAN);
        renew_all(&filter, group(burst, 50_000));
        assert_eq!(found(&filter, group(burst, 50_000)), 50_000);
        resizes.push(filter.stats().resizes);
    }
    assert_eq!(resizes, [resizes[0]; 4]);
}

#[test]
fn a_growable_window_takes_all_that_its_ceiling_promises() {
    for most in [10, 1_000, 60_000] {
        for rate in [0.01, 1e-5] {
            let filter = manual(seeded().max_capacity(most).false_positive_rate(rate));
            let promised = filter.stats().max_capacity;
            assert!(promised >= most);
            run_steadily(&filter, promised, 3, || {});
            assert_eq!(filter.stats().max_capacity, promised);
        }
    }
}

#[test]
fn a_filter_of_the_last_keys_is_never_full_and_has_them_all() {
    for last in (1..60).chain([100, 1_000, 5_000]) {
        for rate in [0.01, 1e-6] {
            let settings = seeded().false_positive_rate(rate);
            let kinds = [
                settings.clone(),
                settings.clone().growable(),
                settings.max_capacity(0),
            ];
            for filter in kinds.map(|each| build_window(each, Window::Keys(last))) {
                let mut keys = Vec::from_iter(group(1, 500 + 3 * last));
                keys.extend(skewed(10 * last as u64, 500 + last, SEED));
                for (index, &key) in keys.iter().enumerate() {
                    assert_eq!(renew(&filter, key), Ok(()), "{index}, {filter:?}");
                    assert!(has(&filter, keys[(index + 1).saturating_sub(last)]));
                }
            }
        }
    }
}

#[test]
fn memory_is_reported_truly_within_a_budget_and_flat_over_many_generations() {
    const BUDGET: usize = 20_000;
    let budgeted = seeded().memory_budget(BUDGET);
    for settings in [budgeted.clone(), budgeted.growable()] {
        let mut heap = Heap::default();
        let window = Window::ManualTime(Duration::from_secs(WINDOW));
        let filter = heap.track(|| Box::new(settings.build_window(window).unwrap()));
        heap.track(|| run_steadily(&filter, filter.stats().max_capacity, 3, || {}));
        heap.assert_is_about(filter.stats().memory_bytes);
        assert!(heap.peak <= BUDGET, "{heap:?}");
        assert_eq!(
            measure(|| run_steadily(&filter, 60, 200, || {})).allocations,
            0
        );
    }
}

#[test]
fn a_large_window_takes_at_most_21_bits_a_key() {
    for capacity in [120_000, 12_000_000] {
        let filter = WindowFilter::new(capacity, 0.001, Duration::from_secs(600)).unwrap();
        assert!(8 * filter.stats().memory_bytes <= 21 * capacity);
    }
}
