//! Random sequences of calls, checked against an exact map of times.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use cuculus::{Builder, InsertError, Window, WindowFilter};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::file::File;
use crate::support::property::{for_all, skewed_keys};
use crate::support::window::*;
use crate::support::*;

const KEYS: u64 = 2_000;
/// What the system's clock may add to a key's life, in nanoseconds.
const CLOCK_SLACK: u64 = 25_000_000;

#[derive(Clone, Debug)]
enum Step {
    Insert(Vec<u64>),
    InsertIfAbsent(Vec<u64>),
    /// So many sixtieths of the window pass. Under the system's clock, they pass on disk.
    Idle(u64),
    ReloadAfterTheWallClockWentBack,
    Sweep,
    Clear,
    Clone,
}

fn step() -> impl Strategy<Value = Step> {
    let keys = || prop_oneof![8 => skewed_keys(KEYS, 60), 1 => vec(0..KEYS, 0..600)];
    prop_oneof![
        12 => keys().prop_map(Step::Insert),
        12 => keys().prop_map(Step::InsertIfAbsent),
        20 => (0..14u64).prop_map(Step::Idle),
        3 => (50..200u64).prop_map(Step::Idle),
        3 => Just(Step::ReloadAfterTheWallClockWentBack),
        2 => Just(Step::Sweep),
        1 => Just(Step::Clear),
        2 => Just(Step::Clone),
    ]
}

struct Pair {
    filter: WindowFilter,
    /// In nanoseconds or keys, as all times here are.
    window: u64,
    span: u64,
    counted_keys: u64,
    /// The clock before and after each key's last write.
    written: BTreeMap<u64, RangeInclusive<u64>>,
    /// Whether keys collide too seldom to matter, so that each must also be forgotten.
    is_exact: bool,
}

impl Pair {
    fn new(settings: Builder, window: Window, is_exact: bool) -> Self {
        let (length, slack) = match window {
            Window::Time(length) => (length.as_nanos() as u64, CLOCK_SLACK),
            Window::ManualTime(length) => (length.as_nanos() as u64, 0),
            Window::Keys(keys) => (keys as u64, 0),
        };
        Self {
            filter: settings.build_window(window).unwrap(),
            window: length,
            span: (7 * length).div_ceil(6) + slack,
            counted_keys: 0,
            written: BTreeMap::new(),
            is_exact,
        }
    }

    fn now(&self) -> u64 {
        match self.filter.window() {
            Window::Keys(_) => self.counted_keys,
            _ => self.filter.time().as_nanos() as u64,
        }
    }

    fn must_have(&self, key: u64, now: u64) -> bool {
        (self.written.get(&key)).is_some_and(|at| now <= at.start() + self.window)
    }

    fn may_have(&self, key: u64, now: u64) -> bool {
        (self.written.get(&key)).is_some_and(|at| now < at.end() + self.span)
    }

    fn most_keys(&self, now: u64) -> usize {
        let keys = self.written.keys();
        keys.filter(|&&key| self.may_have(key, now)).count()
    }

    /// Checks an answer that was given since the clock read `before`.
    fn check_answer(&self, key: u64, present: bool, before: u64) {
        if present {
            assert!(
                !self.is_exact || self.may_have(key, before),
                "{key} lingers"
            );
        } else {
            assert!(!self.must_have(key, self.now()), "{key} is lost");
        }
    }

    fn write(&mut self, key: u64, renews: bool) {
        let before = self.now();
        let outcome = match renews {
            true => renew(&self.filter, key).map(|()| true),
            false => offer(&self.filter, key),
        };
        if !renews || outcome.is_err() {
            self.check_answer(key, outcome == Ok(false), before);
        }
        match outcome {
            Ok(true) => {
                self.written.insert(key, before..=self.now());
                self.counted_keys += 1;
            }
            Ok(false) => {}
            Err(cause) => {
                assert_eq!(cause, InsertError::Full);
                assert!(!matches!(self.filter.window(), Window::Keys(_)));
                let promised = self.filter.stats().max_capacity.saturating_mul(7) / 6;
                assert!(self.most_keys(before) >= promised, "{key} is refused");
            }
        }
    }

    /// Reloads the filter as if the wall clock had moved on by `away` since the save.
    fn reload(&mut self, away: i64) {
        let (started, before) = (Instant::now(), self.now());
        let file = File::parse(&saved(&self.filter)).with_window(|window| {
            window.wall_time = window.wall_time.saturating_sub_signed(away);
        });
        self.filter = file.read_window().unwrap();
        if let Window::Time(_) = self.filter.window() {
            let (passed, away) = (self.now() - before, away.max(0) as u64);
            // The coarse clock of a virtual machine can lag for longer than a tick.
            let slack = started.elapsed().as_nanos() as u64 + 40 * CLOCK_SLACK;
            assert!(passed + CLOCK_SLACK >= away.min(self.span) && passed <= away + slack);
        } else {
            assert_eq!(self.now(), before);
        }
    }

    fn apply(&mut self, step: Step) {
        match step {
            Step::Insert(keys) => keys.into_iter().for_each(|key| self.write(key, true)),
            Step::InsertIfAbsent(keys) => keys.into_iter().for_each(|key| self.write(key, false)),
            Step::Idle(sixtieths) => {
                let idle = (self.window * sixtieths).div_ceil(60);
                match self.filter.window() {
                    Window::ManualTime(_) => {
                        (self.filter).advance_to(Duration::from_nanos(self.now() + idle));
                    }
                    _ => self.reload(idle as i64),
                }
            }
            Step::ReloadAfterTheWallClockWentBack => self.reload(-1 << 50),
            Step::Sweep => self.filter.sweep(),
            Step::Clear => {
                self.filter.clear();
                self.written.clear();
            }
            Step::Clone => self.filter = self.filter.clone(),
        }
    }

    fn assert_agree(&self) {
        let before = self.now();
        let keys = Vec::from_iter(self.written.keys().copied());
        let (len, answers) = (self.filter.len(), self.filter.contains_many(&keys));
        for (&key, present) in keys.iter().zip(answers) {
            self.check_answer(key, present, before);
        }
        if self.is_exact {
            let now = self.now();
            let fewest = keys.iter().filter(|&&key| self.must_have(key, now)).count();
            assert!((fewest..=self.most_keys(before)).contains(&len), "{len}");
        }
    }
}

fn check(windows: &[Window]) {
    let exact = both_kinds(150, EXACT).map(|settings| (settings, true));
    let narrow = both_kinds(150, 0.01).map(|settings| (settings, false));
    let bounded = (seeded().max_capacity(300), false);
    for (settings, is_exact) in exact.into_iter().chain(narrow).chain([bounded]) {
        for (series, &window) in (0..).zip(windows) {
            println!("{settings:?}, {window:?}");
            let inputs = (any::<u64>(), vec(step(), 1..80));
            for_all(
                series,
                24 / windows.len() as u32,
                inputs,
                |(seed, steps)| {
                    let mut pair = Pair::new(settings.clone().seed(seed), window, is_exact);
                    for step in steps {
                        pair.apply(step);
                        pair.assert_agree();
                    }
                },
            );
        }
    }
}

#[test]
fn a_window_of_manual_time_acts_as_a_map_of_times() {
    let nanoseconds = [1, 13, 600_000_000_000];
    check(&nanoseconds.map(|length| Window::ManualTime(Duration::from_nanos(length))));
}

#[test]
fn a_window_of_the_systems_time_acts_as_a_map_of_times() {
    check(&[Window::Time(Duration::from_secs(3_601))]);
}

#[test]
fn a_window_of_keys_acts_as_a_map_of_times() {
    check(&[1, 8, 150, 500].map(Window::Keys));
}
