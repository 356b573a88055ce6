//! Window filters on a clock that the test moves, and their calls, compiled once.

use std::ops::Range;
use std::time::Duration;

use cuculus::{Builder, InsertError, Window, WindowFilter};

use super::seeded;

/// The window of [`manual`] filters, in seconds, and the longest that they may keep a key.
pub const WINDOW: u64 = 600;
pub const SPAN: u64 = 700;

/// Low enough that no two keys of a test collide.
pub const EXACT: f64 = 5e-7;

pub fn build_window(settings: Builder, window: Window) -> WindowFilter {
    println!("{settings:?}, {window:?}");
    settings.build_window(window).unwrap()
}

pub fn manual(settings: Builder) -> WindowFilter {
    build_window(settings, Window::ManualTime(Duration::from_secs(WINDOW)))
}

/// A fixed filter, and a growable one that starts from nothing.
pub fn both_kinds(capacity: usize, rate: f64) -> [Builder; 2] {
    let settings = seeded().false_positive_rate(rate);
    [settings.clone().capacity(capacity), settings.growable()]
}

pub fn advance(filter: &WindowFilter, seconds: u64) {
    filter.advance_to(Duration::from_secs(seconds));
}

#[inline(never)]
pub fn renew(filter: &WindowFilter, key: u64) -> Result<(), InsertError> {
    filter.insert(&key)
}

#[inline(never)]
pub fn offer(filter: &WindowFilter, key: u64) -> Result<bool, InsertError> {
    filter.insert_if_absent(&key)
}

#[inline(never)]
pub fn has(filter: &WindowFilter, key: u64) -> bool {
    filter.contains(&key)
}

#[track_caller]
pub fn renew_all(filter: &WindowFilter, keys: Range<u64>) {
    for key in keys {
        assert_eq!(renew(filter, key), Ok(()), "key {key}, {filter:?}");
    }
}

pub fn found(filter: &WindowFilter, keys: Range<u64>) -> usize {
    keys.filter(|&key| has(filter, key)).count()
}

pub fn saved(filter: &WindowFilter) -> Vec<u8> {
    let mut bytes = Vec::new();
    filter.write_to(&mut bytes).unwrap();
    bytes
}

pub fn restarted(filter: &WindowFilter) -> WindowFilter {
    WindowFilter::read_from(saved(filter).as_slice()).unwrap()
}
