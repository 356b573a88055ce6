//! Windows and layouts that can be built, and those that cannot.

use std::assert_matches;
use std::time::Duration;

use cuculus::{BuildError, Window, WindowFilter};

use crate::support::window::*;
use crate::support::*;

const YEAR: Duration = Duration::from_secs(365 * 24 * 3_600);

#[test]
fn a_window_that_is_empty_absurd_or_finer_than_the_clock_says_so() {
    for (window, phrase) in [
        (Window::Time(Duration::ZERO), "zero"),
        (Window::ManualTime(Duration::ZERO), "zero"),
        (Window::Keys(0), "zero"),
        (Window::Time(Duration::from_millis(9)), "ManualTime"),
        (Window::Time(101 * YEAR), "100 years"),
        (Window::Time(Duration::MAX), "100 years"),
        (Window::ManualTime(Duration::MAX), "100 years"),
    ] {
        for settings in both_kinds(100, 0.001) {
            let error = settings.build_window(window).unwrap_err();
            assert_matches!(error, BuildError::InvalidWindow { .. });
            assert_mentions(error, &["window", phrase]);
        }
    }
}

#[test]
fn the_shortest_and_the_longest_windows_work() {
    let shortest = Window::Time(Duration::from_millis(10));
    let manual = [Duration::from_nanos(1), 100 * YEAR].map(Window::ManualTime);
    for window in [shortest, Window::Time(100 * YEAR)]
        .into_iter()
        .chain(manual)
    {
        let filter = build_window(seeded().capacity(100), window);
        filter.advance_to(Duration::MAX);
        renew_all(&filter, 0..100);
        let copy = restarted(&filter);
        assert_eq!(copy.window(), window);
        assert!(window == shortest || found(&copy, 0..100) == 100);
    }
}

#[test]
fn a_bad_rate_or_size_is_an_error() {
    let minute = Duration::from_secs(60);
    for make in [WindowFilter::new, WindowFilter::growable] {
        for rate in [0.0, 1.0, f64::NAN, 1e-15] {
            assert_mentions(make(100, rate, minute).unwrap_err(), &["rate"]);
        }
        assert_mentions(make(usize::MAX, 0.01, minute).unwrap_err(), &["capacity"]);
    }
    WindowFilter::of_last(usize::MAX, 0.01).unwrap_err();
    let error = seeded().build_window(Window::Time(minute)).unwrap_err();
    assert_eq!(error, BuildError::MissingSize);
}

#[test]
fn what_an_error_suggests_for_a_window_works() {
    let window = Window::ManualTime(Duration::from_secs(WINDOW));
    for settings in both_kinds(1_000, 1e-15) {
        let error = settings.clone().build_window(window).unwrap_err();
        let BuildError::RateTooSmall { smallest, .. } = error else {
            panic!("{error:?}");
        };
        match settings
            .clone()
            .false_positive_rate(smallest)
            .build_window(window)
        {
            Err(BuildError::RateLimitsGrowth { max_capacity, .. }) => manual(
                settings
                    .false_positive_rate(smallest)
                    .max_capacity(max_capacity),
            ),
            outcome => outcome.unwrap(),
        };
    }
    for settings in both_kinds(1_000, 0.001) {
        let error = settings.clone().memory_budget(0).build_window(window);
        let Err(BuildError::OverBudget { needed, .. }) = error else {
            panic!("{error:?}");
        };
        manual(settings.memory_budget(needed as usize));
    }
}

#[test]
fn a_layout_with_no_room_for_an_age_says_what_a_window_takes() {
    let window = Window::ManualTime(Duration::from_secs(WINDOW));
    let narrow = [layouts::explicit(8, 8), layouts::explicit(4, 16).growable()];
    for settings in narrow {
        let error = settings.capacity(100).build_window(window).unwrap_err();
        assert_matches!(error, BuildError::InvalidWindowLayout { .. });
        assert_mentions(error, &["window"]);
    }
}

#[test]
fn a_budget_too_small_for_the_last_keys_is_an_error_and_not_a_filter_that_fills() {
    let settings = seeded().memory_budget(10_000);
    for settings in [settings.clone(), settings.growable()] {
        let error = settings.build_window(Window::Keys(100_000)).unwrap_err();
        assert_matches!(error, BuildError::OverBudget { .. });
    }
}

#[test]
fn every_layout_that_a_window_can_have_keeps_its_keys() {
    let window = Window::Keys(300);
    let plain = layouts::plain(300);
    let tailed = (2..=4).flat_map(|slots| {
        (16..=64 / slots).map(move |bits| layouts::explicit(slots, bits).growable())
    });
    let filters = plain
        .chain(tailed)
        .flat_map(|each| each.build_window(window));
    let mut layouts = 0;
    for filter in filters {
        renew_all(&filter, 0..3_000);
        assert_eq!(found(&restarted(&filter), 2_700..3_000), 300);
        assert!(found(&filter, 0..2_650) < 100, "{filter:?}");
        layouts += 1;
    }
    assert_eq!(layouts, 22 + 11 + 6 + 2 + 6 + 1);
}

#[test]
fn debug_output_has_the_window_and_not_the_seed() {
    let filter = manual(seeded().capacity(10).seed(987_654_321));
    let summary = format!("{filter:?}");
    assert_mentions(&summary, &["WindowFilter", "600s"]);
    assert!(filter.seed() == 987_654_321 && !summary.contains("987654321"));
}
