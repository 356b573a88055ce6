//! Writing a filter out and reading it back.

use std::assert_matches;
use std::io::{self, ErrorKind, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use cuculus::{CuckooFilter, LoadError};

use crate::support::churn::during_churn;
use crate::support::sink::Sink;
use crate::support::threads::with_watchdog;
use crate::support::*;

/// Hands each read to a closure.
struct Source<F>(F);

impl<F: FnMut(&mut [u8]) -> io::Result<usize>> Read for Source<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0(buffer)
    }
}

/// Allows three bytes a call, and interrupts every other call.
fn trickle(calls: &mut usize, wanted: usize) -> io::Result<usize> {
    *calls += 1;
    if calls.is_multiple_of(2) {
        return Err(ErrorKind::Interrupted.into());
    }
    Ok(wanted.min(3))
}

#[test]
fn a_loaded_filter_answers_removes_and_grows_like_the_saved_one() {
    let special = [
        seeded().capacity(0).max_capacity(700),
        seeded().capacity(0).growable().memory_budget(8_000),
        seeded().capacity(600).max_kicks(5),
        seeded().capacity(600).prefer_speed(),
    ];
    let all = layouts::fixed(600).chain(layouts::tailed(0)).chain(special);
    for saved in all.map(build) {
        insert_all(&saved, 0..600);
        insert_all(&saved, [7; 5]);
        remove_all(&saved, 0..100);
        let loaded = reloaded(&saved);

        let carry_on = |mut filter: CuckooFilter| {
            let stats = filter.stats();
            let description = (filter.seed(), stats.layout, stats.len, stats.load_factor);
            let limits = (stats.capacity, stats.max_capacity);
            let answers = counts(&filter, 0..2_000);
            remove_all(&filter, 100..200);
            let offers = if stats.capacity == stats.max_capacity {
                400
            } else {
                5_000
            };
            let inserts = Vec::from_iter(group(1, offers).map(|key| filter.insert(&key)));
            filter.shrink_to_fit();
            let tables = [&filter, &filter.empty_like().unwrap()].map(to_bytes);
            (description, limits, answers, inserts, tables)
        };
        assert!(carry_on(loaded) == carry_on(saved));
    }
}

#[test]
fn empty_and_overfull_filters_survive_a_round_trip() {
    for filter in layouts::fixed(0).map(build) {
        assert!(reloaded(&filter).is_empty());
        let accepted = overfill(&filter, 50);
        assert_drains(&reloaded(&filter), accepted);
    }
}

#[test]
fn a_filter_can_be_saved_in_the_middle_of_a_resize() {
    let filter = growable(50_000, 0.001);
    insert_until_resize(&filter);
    assert_drains(&reloaded(&filter), group(0, filter.len()));
}

#[test]
fn read_from_takes_exactly_its_own_bytes() {
    let filters = [fixed(100_000, 0.01), growable(10, 0.001), fixed(100, 1e-6)];
    let mut file = Vec::new();
    for filter in &filters {
        insert_all(filter, 0..100);
        filter.write_to(&mut file).unwrap();
    }
    file.extend(b"the rest");

    let mut unread = file.as_slice();
    for _ in filters {
        assert_drains(&CuckooFilter::read_from(&mut unread).unwrap(), 0..100);
    }
    assert_eq!(unread, b"the rest");
}

#[test]
fn short_and_interrupted_reads_and_writes_are_resumed() {
    let filter = fixed(1_000, 0.001);
    insert_all(&filter, 0..1_000);
    let (mut file, mut calls) = (Vec::new(), 0);
    let sink = Sink(|bytes: &[u8]| file.write(&bytes[..trickle(&mut calls, bytes.len())?]));
    filter.write_to(sink).unwrap();

    let mut unread = file.as_slice();
    let source = Source(|buffer: &mut [u8]| {
        let length = trickle(&mut calls, buffer.len())?;
        unread.read(&mut buffer[..length])
    });
    assert_drains(&CuckooFilter::read_from(source).unwrap(), 0..1_000);
}

#[test]
fn a_failing_reader_is_reported_as_itself() {
    let file = to_bytes(&fixed(1_000, 0.001));
    for readable in [0, 20, file.len() / 2, file.len() - 1] {
        let broken = Source(|_: &mut [u8]| Err(io::Error::other("cable cut")));
        let error = CuckooFilter::read_from(file[..readable].chain(broken)).unwrap_err();
        assert_matches!(error, LoadError::Io(_));
        assert_mentions(error, &["cable cut"]);
    }
}

#[test]
fn a_writer_that_fails_or_panics_leaves_the_filter_working() {
    for filter in layouts::families(60_000).map(build) {
        insert_all(&filter, 0..1_000);
        let length = to_bytes(&filter).len();
        for room in [0, 20, length / 2, length - 1] {
            let error = filter.write_to(vec![0; room].as_mut_slice()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::WriteZero);

            let mut written = 0;
            let panicking = Sink(|bytes: &[u8]| {
                written += bytes.len();
                assert!(written <= room, "the sink panics");
                Ok(bytes.len())
            });
            assert!(catch_unwind(AssertUnwindSafe(|| filter.write_to(panicking))).is_err());
        }
        // Kicks, copies and `clear` would all hang in a table that was left frozen.
        with_watchdog(|| {
            insert_all(&filter, 1_000..60_000);
            assert_drains(&reloaded(&filter), 0..60_000);
            filter.clear();
        });
    }
}

#[test]
fn a_failure_that_a_buffered_writer_holds_back_is_reported() {
    let full_disk = Sink(|_: &[u8]| Err(ErrorKind::StorageFull.into()));
    let outcome = fixed(10, 0.001).write_to(io::BufWriter::new(full_disk));
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::StorageFull);
}

/// Runs `other_work` to its end on another thread, during each write that `filter` makes.
fn stall_a_save(filter: &CuckooFilter, other_work: impl Fn() + Sync) {
    let stalling = Sink(|bytes: &[u8]| {
        thread::scope(|scope| scope.spawn(&other_work).join()).unwrap();
        Ok(bytes.len())
    });
    with_watchdog(|| filter.write_to(stalling)).unwrap();
}

#[test]
fn no_call_waits_for_a_save() {
    for filter in layouts::growing(3_000).map(build) {
        stall_a_save(&filter, || {
            insert_all(&filter, (0..3_000).chain(0..100));
            assert_eq!(filter.insert_if_absent(&7), Ok(false));
            assert_drains(&reloaded(&filter), (0..3_000).chain(0..100));
            remove_all(&filter, 0..100);
            filter.merge(&filter.empty_like().unwrap()).unwrap();
            filter.clear();
        });
        assert!(filter.stats().kicks > 0);
    }
}

#[test]
fn every_save_under_writes_loads_and_holds_the_steady_keys() {
    let [plain, compact, _] = layouts::families(1_000);
    let growing = layouts::tailed(0).map(|settings| (settings, 20_000));
    for (settings, churned) in [(plain, 520), (compact, 520)].into_iter().chain(growing) {
        let filter = build(settings);
        insert_all(&filter, 0..500);
        let left = during_churn(&filter, 2, churned, || {
            for _ in 0..1_000 {
                let loaded = reloaded(&filter);
                assert!(loaded.len() >= 500);
                remove_all(&loaded, 0..500);
            }
        });
        assert_drains(&filter, left.into_iter().chain(0..500));
    }
}
