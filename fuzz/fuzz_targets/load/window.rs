//! Using a window filter that has loaded.

use std::time::Duration;

use cuculus::{Window, WindowFilter};

use crate::{assert_stats_are_in_range, bytes_of};

const KEYS_A_ROUND: u32 = 6;
/// Enough for every stamp to be used again.
const ROUNDS: u32 = 10;

pub fn exercise(filter: WindowFilter) {
    // A forged table can have two entries for one key, of which a look-up sees either.
    turn_over(&filter, |_| {});
    filter.sweep();
    let filter = reloaded(&filter.clone());

    filter.clear();
    assert!(filter.is_empty());
    turn_over(&filter, |Added { key, time }| {
        let is_due =
            || matches!(filter.window(), Window::Time(window) if filter.time() >= time + window);
        assert!(filter.contains(&key) || is_due(), "lost {key}");
    });
    reloaded(&filter);
}

struct Added {
    key: u32,
    time: Duration,
}

/// Adds keys while a manual clock goes through two windows, and hands on each that went in.
fn turn_over(filter: &WindowFilter, check: impl Fn(Added)) {
    for key in 0..ROUNDS * KEYS_A_ROUND {
        let time = filter.time();
        let added = match key % 2 {
            0 => filter.insert(&key).map(|()| true),
            _ => filter.insert_if_absent(&key),
        };
        if added == Ok(true) {
            check(Added { key, time });
        }
        if let (Window::ManualTime(length), 0) = (filter.window(), key % KEYS_A_ROUND) {
            filter.advance_to(time + length / 5 + Duration::from_nanos(1));
        }
    }
    assert_stats_are_in_range(filter.stats());
}

fn reloaded(filter: &WindowFilter) -> WindowFilter {
    WindowFilter::read_from(&bytes_of(filter.snapshot())[..]).unwrap()
}
