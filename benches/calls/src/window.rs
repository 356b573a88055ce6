//! The calls of a window filter, with each kind of time.

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;
use cuculus::{Builder, CuckooFilter, Window, WindowFilter};
use support::subject::count_true;
use support::timing::time;
use support::workload::Workload;

use crate::fixture::{COMPACT_RATE, KEYS, Suite};

/// Longer than a run, so that no key expires by the clock.
const WINDOW: Duration = Duration::from_hours(1);

pub fn bench(criterion: &mut Criterion) {
    let workload = Workload::<u64>::new(KEYS);
    let fixed = CuckooFilter::builder()
        .capacity(KEYS)
        .false_positive_rate(COMPACT_RATE);
    let growable = fixed.clone().capacity(1000).growable();
    for (name, builder, window) in [
        ("window", &fixed, Window::Time(WINDOW)),
        ("growable window", &growable, Window::Time(WINDOW)),
        ("manual window", &fixed, Window::ManualTime(WINDOW)),
        ("last keys", &fixed, Window::Keys(KEYS)),
    ] {
        let build = || Builder::build_window(builder.clone(), window).unwrap();
        let mut suite = Suite {
            criterion,
            name: name.to_owned(),
        };
        suite.call("build", build);
        let full = build();
        full.insert_many(&workload.present).unwrap();
        with_keys(&mut suite, &build(), &full, &workload);
        whole(&mut suite, &full);
        if let Window::ManualTime(_) = window {
            suite.call("advance_to", || full.advance_to(black_box(Duration::ZERO)));
            let keys = &workload.present;
            on_a_copy(&mut suite, "contains_at", &full, |filter| {
                count_true(keys, |key| filter.contains_at(key, WINDOW))
            });
            on_a_copy(&mut suite, "contains_many_at", &full, |filter| {
                filter.contains_many_at(keys, WINDOW)
            });
            on_a_copy(&mut suite, "sweep", &full, |filter| {
                filter.advance_to(2 * WINDOW);
                filter.sweep();
            });
        }
    }
}

fn with_keys(
    suite: &mut Suite<'_>,
    empty: &WindowFilter,
    full: &WindowFilter,
    workload: &Workload<u64>,
) {
    let keys = &workload.present;
    let insert = |filter: &WindowFilter| count_true(keys, |key| filter.insert(key).is_ok());
    let add =
        |filter: &WindowFilter| count_true(keys, |key| filter.insert_if_absent(key) == Ok(true));
    on_a_copy(suite, "insert", empty, insert);
    on_a_copy(suite, "insert a repeat", full, insert);
    on_a_copy(suite, "insert_if_absent", empty, add);
    on_a_copy(suite, "insert_if_absent, present", full, add);
    on_a_copy(suite, "insert_many", empty, |filter| {
        filter.insert_many(keys)
    });
    on_a_copy(suite, "insert_many_if_absent", empty, |filter| {
        filter.insert_many_if_absent(keys)
    });
    on_a_copy(suite, "contains_many", full, |filter| {
        filter.contains_many(keys)
    });
    for (name, keys) in [("hit", &workload.hits[..]), ("miss", workload.misses())] {
        suite.passes(name, keys.len(), || {
            time(|| count_true(keys, |key| full.contains(key))).elapsed
        });
    }
}

fn whole(suite: &mut Suite<'_>, filter: &WindowFilter) {
    suite.call("len", || black_box(filter).len());
    suite.call("stats", || black_box(filter).stats());
    suite.call("clone", || filter.clone());
    suite.call("snapshot", || filter.snapshot());
    on_a_copy(suite, "clear", filter, WindowFilter::clear);
    let mut bytes = Vec::new();
    filter.write_to(&mut bytes).unwrap();
    suite.call("read_from", || WindowFilter::read_from(&bytes[..]).unwrap());
    suite.call("write_to", || {
        bytes.clear();
        filter.write_to(&mut bytes).unwrap();
    });
}

fn on_a_copy<T>(
    suite: &mut Suite<'_>,
    name: &str,
    start: &WindowFilter,
    call: impl Fn(&WindowFilter) -> T,
) {
    suite.passes(name, KEYS, || {
        let filter = start.clone();
        time(|| call(&filter)).elapsed
    });
}
