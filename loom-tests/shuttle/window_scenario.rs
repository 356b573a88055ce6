//! Random calls on a small window filter while threads move its clock, and the check of their history.

use std::sync::Mutex;
use std::time::Duration;

use fastrand::Rng;

use crate::history::Outcome::{self, *};
use crate::history::{Event, History, Span};
use crate::key::KeyHasher;
use crate::scenario::{keys_with_distinct_tags, pick_skewed, settings};
use crate::window::{Schedule, Ticks};
use crate::{Family, Stats, Window, WindowFilter};

/// So a generation lasts several ticks, and need not end when a stamp expires.
const WINDOW: Ticks = 18;
/// How long after its insert a key is sure to be forgotten.
const LONGEST_STAY: Ticks = WINDOW * 7 / 6;
const RANDOM_CALLS: usize = 10;

struct WindowScenario {
    filter: WindowFilter,
    keys: Vec<u64>,
    history: History,
    /// Each call that moved the clock, and the time that it gave.
    advances: Mutex<Vec<(Span, Ticks)>>,
}

pub(crate) fn run_scenario(family: Family, rng: &mut Rng) -> Stats {
    let (hasher, settings) = (KeyHasher::new(rng.u64(..)), settings(family, true, rng));
    let schedule = Schedule::new(Window::ManualTime(Duration::from_nanos(WINDOW))).unwrap();
    let scenario = &WindowScenario {
        filter: WindowFilter::empty(hasher, settings, schedule).unwrap(),
        keys: keys_with_distinct_tags(&hasher, settings.slots(settings.max_half) as usize),
        history: History::default(),
        advances: Mutex::default(),
    };
    // So that the threads start with keys of every age.
    for &key in &scenario.keys {
        scenario.insert(key);
        scenario.advance_by(rng.u64(..=2));
    }
    shuttle::thread::scope(|scope| {
        for _ in 0..rng.usize(4..=8) {
            let mut rng = rng.fork();
            scope.spawn(move || (0..RANDOM_CALLS).for_each(|_| scenario.make_a_call(&mut rng)));
        }
    });
    scenario.clone_filter();
    (scenario.keys.iter()).for_each(|&key| scenario.check(&scenario.history.of(key)));
    scenario.filter.stats()
}

impl WindowScenario {
    fn make_a_call(&self, rng: &mut Rng) {
        let key = pick_skewed(&self.keys, rng);
        match rng.u32(..100) {
            0..25 => self.insert(key),
            25..55 => self.insert_if_absent(key),
            55..70 => self.contains_all(),
            70..90 => self.advance_by(rng.u64(1..=4)),
            90..92 => self.advance_by(rng.u64(..2 * WINDOW)),
            92..96 => self.filter.sweep(),
            _ => self.clone_filter(),
        }
    }

    fn record(&self, key: u64, call: impl FnOnce() -> Outcome) {
        self.history.record(&[key], || vec![call()]);
    }

    fn insert(&self, key: u64) {
        self.record(key, || self.filter.insert(&key).map_or(Refused, |()| Added));
    }

    fn insert_if_absent(&self, key: u64) {
        self.record(key, || {
            Outcome::of_claim(self.filter.insert_if_absent(&key))
        });
    }

    fn contains_all(&self) {
        for &key in &self.keys {
            self.record(key, || Found.or_missed(self.filter.contains(&key)));
        }
    }

    fn clone_filter(&self) {
        self.history.record(&self.keys, || {
            let hits = self.filter.clone().contains_many(&self.keys);
            Vec::from_iter(hits.into_iter().map(|hit| Counted(1).or_missed(hit)))
        });
    }

    fn advance_by(&self, ticks: Ticks) {
        let time = self.time_after(|_| true) + ticks;
        let advance = || self.filter.advance_to(Duration::from_nanos(time));
        let (span, ()) = self.history.time(advance);
        self.advances.lock().unwrap().push((span, time));
    }

    /// What the clock shows after some of its advances.
    fn time_after(&self, is_made: impl Fn(Span) -> bool) -> Ticks {
        let advances = self.advances.lock().unwrap();
        let made = advances.iter().filter(|&&(span, _)| is_made(span));
        made.map(|&(_, time)| time).max().unwrap_or(0)
    }

    fn earliest_time(&self, span: Span) -> Ticks {
        self.time_after(|advance| advance.end < span.start)
    }

    fn latest_time(&self, span: Span) -> Ticks {
        self.time_after(|advance| advance.start < span.end)
    }

    /// Checks the calls on one key.
    fn check(&self, events: &[Event]) {
        for &Event { outcome, span, .. } in events {
            let adds = events.iter().filter(|add| {
                matches!(add.outcome, Added | Won) && add.span != span && add.span.start < span.end
            });
            let covers = |add: &Event| {
                let both = add.span.and(span);
                self.latest_time(both) < self.earliest_time(both) + WINDOW
            };
            let is_live = |add: &Event| add.span.end < span.start && covers(add);
            let is_rival = |add: &Event| add.outcome == Won && covers(add);
            let may_linger =
                |add: &Event| self.earliest_time(span) < self.latest_time(add.span) + LONGEST_STAY;
            let any = |test: &dyn Fn(&Event) -> bool| adds.clone().any(test);
            let (kept, promise) = match outcome {
                Missed => (!any(&is_live), "a key stays for the window"),
                Won => (!any(&is_live) && !any(&is_rival), "one winner a window"),
                Lost | Counted(_) => (any(&may_linger), "a key is forgotten in time"),
                // A mover may briefly name a key that has expired.
                Found => (any(&|_| true), "an unknown key is absent"),
                _ => continue,
            };
            assert!(
                kept,
                "broken promise: {promise}. {outcome:?} in {span:?}. The key's history: \
                 {events:?}. The clock's: {:?}",
                self.advances
            );
        }
    }
}
