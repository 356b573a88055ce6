//! A snapshot is a point in time, and nobody waits for its reader.

use std::io::{self, BufRead, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use cuculus::{CuckooFilter, Snapshot};

use crate::support::file::File;
use crate::support::heap::{Heap, measure};
use crate::support::sink::Sink;
use crate::support::skew::{repeated, skewed};
use crate::support::threads::{beside, with_watchdog};
use crate::support::*;

/// Enough for a table to be read in several pieces.
const LARGE: usize = 160_000;

/// A snapshot, what it must give, and what it has given so far.
struct Reading<'a> {
    snapshot: Snapshot<'a>,
    expected: Vec<u8>,
    bytes: Vec<u8>,
}

impl<'a> Reading<'a> {
    fn begin(filter: &'a CuckooFilter) -> Self {
        Self {
            expected: to_bytes(filter),
            snapshot: filter.snapshot(),
            bytes: Vec::new(),
        }
    }

    fn read(&mut self, bytes: u64) {
        let mut part = self.snapshot.by_ref().take(bytes);
        part.read_to_end(&mut self.bytes).unwrap();
    }

    #[track_caller]
    fn finish(mut self) {
        self.read(u64::MAX);
        assert_eq!(self.snapshot.size(), self.expected.len() as u64);
        assert!(self.bytes == self.expected, "the snapshot has changed");
    }
}

#[test]
fn a_snapshot_gives_the_bytes_of_write_to_at_any_pace_and_then_ends() {
    for filter in layouts::families(100).map(build) {
        insert_all(&filter, skewed(100, 300, SEED));
        let mut reading = Reading::begin(&filter);
        (0..200).for_each(|bytes| reading.read(bytes % 3));
        reading.finish();

        let mut snapshot = filter.snapshot();
        assert_eq!(snapshot.read(&mut []).unwrap(), 0);
        let size = io::copy(&mut snapshot, &mut io::sink()).unwrap();
        assert_eq!(size, snapshot.size());
        (0..3).for_each(|_| assert!(snapshot.fill_buf().unwrap().is_empty()));
    }
}

#[test]
fn snapshots_that_overlap_each_keep_their_moment_through_every_kind_of_write() {
    let text = skewed(5_000, 20_000, SEED);
    for filter in layouts::growing(LARGE).map(build) {
        let part = filter.empty_like().unwrap();
        insert_all(&part, repeated(group(3, 1_000), 2));
        let writes: [&dyn Fn(); 9] = [
            &|| insert_all(&filter, group(1, 100_000)),
            &|| insert_all(&filter, text.clone()),
            &|| insert_all(&filter, group(2, LARGE - 106_000)),
            &|| remove_all(&filter, text.iter().copied().step_by(2)),
            &|| filter.merge(&part).unwrap(),
            &|| remove_all(&filter, group(1, 50_000)),
            &|| _ = filter.reserve(2 * LARGE),
            &|| filter.clear(),
            &|| filter.union(&part).unwrap(),
        ];
        let mut readings = Vec::new();
        for write in writes {
            readings.push(Reading::begin(&filter));
            drop(filter.snapshot());
            write();
            readings.iter_mut().for_each(|reading| reading.read(70_001));
        }
        readings.into_iter().for_each(Reading::finish);
    }
}

#[test]
fn a_snapshot_that_began_in_a_resize_outlives_the_next_ones() {
    let filter = growable(20_000, 0.001);
    insert_until_resize(&filter);
    let (snapshot, len) = (filter.snapshot(), filter.len());
    insert_all(&filter, group(1, 100_000));
    filter.clear();
    assert_drains(&CuckooFilter::read_from(snapshot).unwrap(), group(0, len));
}

#[test]
fn a_snapshot_under_a_writer_is_a_state_that_the_filter_had() {
    const LIVE: u64 = 1_000;
    // Every fourth key has copies in the stash.
    let copies = |key: u64| vec![key; if key.is_multiple_of(4) { 3 } else { 1 }];
    for filter in [fixed(LIVE as usize + 1, 1e-8), growable(0, 1e-7)] {
        insert_all(&filter, (0..LIVE).flat_map(copies));
        let oldest = AtomicU64::new(0);
        let write = |_, reader: &threads::Foreground| {
            for key in (0..).take_while(|_| reader.goes_on()) {
                insert_all(&filter, copies(key + LIVE));
                remove_all(&filter, copies(key));
                oldest.store(key + 1, Ordering::Release);
            }
        };
        beside(1, write, || {
            for _ in 0..150 {
                let before = oldest.load(Ordering::Acquire);
                let snapshot = filter.snapshot();
                let after = oldest.load(Ordering::Acquire);
                thread::yield_now();
                let copy = CuckooFilter::read_from(snapshot).unwrap();
                // One of these moments, with the keys at its two ends perhaps part of the way.
                let is_the_moment = |first: u64| {
                    let whole = || (first + 1..first + LIVE).rev();
                    whole().all(|key| copy.count(&key) >= copies(key).len())
                        && copy.len() <= whole().flat_map(copies).count() + 6
                };
                assert!((before..=after).any(is_the_moment), "{copy:?}");
            }
        });
    }
}

#[test]
fn a_snapshot_can_be_read_on_another_thread_and_shows_no_seed() {
    let filter = build(seeded().capacity(100).seed(987_654_321));
    insert_all(&filter, 0..100);
    let snapshot = filter.snapshot();
    assert!(!format!("{snapshot:?}").contains("987654321"));
    let copy = thread::scope(|scope| scope.spawn(|| CuckooFilter::read_from(snapshot)).join());
    assert_drains(&copy.unwrap().unwrap(), 0..100);
}

#[test]
fn a_snapshot_takes_at_most_20_bytes_for_each_bucket_written_and_gives_them_back() {
    for filter in layouts::families(LARGE).map(build) {
        let before = File::parse(&to_bytes(&filter)).buckets;
        let mut heap = Heap::default();
        let snapshot = heap.track(|| filter.snapshot());
        assert!(heap.peak < 2_048, "{heap:?}");
        for (round, keys) in (1..).zip([1_000, 10_000, 100_000]) {
            heap.track(|| insert_all(&filter, group(round, keys)));
            // Writing the same buckets again must cost no more.
            for _ in 0..2 {
                heap.track(|| remove_all(&filter, group(round, keys / 10)));
                heap.track(|| insert_all(&filter, group(round, keys / 10)));
            }
            let after = File::parse(&to_bytes(&filter)).buckets;
            let written = before.iter().zip(after).filter(|(a, b)| *a != b).count();
            assert!(heap.peak <= 20 * written + 4_096, "{heap:?} for {written}");
        }
        heap.track(|| drop(snapshot));
        heap.assert_is_about(0);
    }
}

#[test]
fn a_snapshot_that_has_been_read_costs_writers_nothing() {
    let filter = fixed(LARGE, 0.001);
    let mut snapshot = filter.snapshot();
    io::copy(&mut snapshot, &mut io::sink()).unwrap();
    assert_eq!(measure(|| insert_all(&filter, 0..50_000)).allocations, 0);
}

#[test]
fn a_full_filter_turns_over_while_its_sink_is_blocked() {
    let filter = Arc::new(build(seeded().memory_budget(scaled(1 << 30, 200_000))));
    let live = filter.capacity() as u64;
    for first in (0..live).step_by(MIB) {
        let batch = Vec::from_iter(first..live.min(first + MIB as u64));
        filter.insert_many(&batch).unwrap();
    }
    let ((entered, is_blocked), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let shared = Arc::clone(&filter);
    let saver = thread::spawn(move || {
        shared.write_to(Sink(|bytes: &[u8]| {
            _ = (entered.send(()), released.recv());
            Ok(bytes.len())
        }))
    });
    is_blocked.recv().unwrap();
    with_watchdog(|| {
        for oldest in 0..50_000 {
            remove_all(&filter, [oldest]);
            insert_all(&filter, [oldest + live]);
        }
        filter.write_to(io::sink()).unwrap();
    });
    drop(release);
    saver.join().unwrap().unwrap();
}

#[test]
fn the_thread_that_drains_a_save_can_insert_meanwhile() {
    for filter in layouts::growing(LARGE).map(build) {
        insert_all(&filter, 0..140_000);
        let expected = to_bytes(&filter);
        let (mut drain, sink) = io::pipe().unwrap();
        let (mut bytes, mut keys) = (Vec::new(), 140_000..LARGE as u64);
        thread::scope(|scope| {
            scope.spawn(|| filter.write_to(sink).unwrap());
            with_watchdog(|| {
                while drain.by_ref().take(4_096).read_to_end(&mut bytes).unwrap() > 0 {
                    insert_all(&filter, keys.by_ref().take(300));
                }
            });
        });
        assert!(bytes == expected);
    }
}

#[test]
#[cfg(feature = "rayon")]
fn a_sink_can_use_rayon_while_its_threads_insert() {
    let keys = Vec::from_iter(0..LARGE as u64);
    for filter in layouts::growing(LARGE).map(build) {
        let insert = |_, _: &_| filter.par_insert(&keys).unwrap();
        beside(1, insert, || {
            while filter.len() < keys.len() {
                let sink = Sink(|bytes: &[u8]| {
                    assert_eq!(filter.par_contains(&keys[..10_000]).len(), 10_000);
                    Ok(bytes.len())
                });
                with_watchdog(|| filter.write_to(sink)).unwrap();
            }
        });
        assert_holds(&filter, 0..LARGE as u64);
    }
}
