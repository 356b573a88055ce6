//! Long runs with 16 threads, which are off by default:
//!
//! ```text
//! SOAK_SECONDS=1200 cargo test --release --test it soak -- --ignored --nocapture
//! ```

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{env, thread};

use cuculus::{CuckooFilter, Window, WindowFilter};

use crate::support::calls::Caller;
use crate::support::churn::during_churn;
use crate::support::heap::growth_in_all_threads;
use crate::support::threads::race;
use crate::support::usage::resident_bytes;
use crate::support::window::{build_window, has, renew, restarted};
use crate::support::*;

const DEFAULT_SECONDS: u64 = 1_200;
const WRITERS: u64 = 12;
const READERS: u64 = 3;
/// With the writers and readers, the one thread that copies makes 16.
const COPIER: u64 = READERS;
const SPELL: Duration = Duration::from_secs(1);
/// What the heap may gain after the first lap, besides what the filters report.
const HEAP_SLACK: isize = 256 * 1_024;

/// A filter that lasts the whole soak, so that any drift adds up.
struct Subject {
    filter: CuckooFilter,
    steady: Vec<u64>,
    churned: usize,
}

impl Subject {
    fn new(filter: CuckooFilter, steady: usize, churned: usize) -> Self {
        let steady = Vec::from_iter(group(0, steady));
        filter.insert_many(&steady).unwrap();
        Self {
            filter,
            steady,
            churned,
        }
    }

    fn run_spell(&mut self) {
        let end = Instant::now() + SPELL;
        let left = during_churn(&self.filter, WRITERS, self.churned, || {
            race(READERS + 1, |thread| match thread {
                COPIER => self.copy_until(end),
                _ => self.read_until(end, thread),
            });
        });
        assert_eq!(self.filter.len(), self.steady.len() + left.len());
        remove_all(&self.filter, left);
        // A growable filter has to grow again in its next spell.
        self.filter.shrink_to_fit();
        assert_eq!(self.filter.len(), self.steady.len());
        assert_holds(&self.filter, self.steady.iter().copied());
    }

    fn read_until(&self, end: Instant, thread: u64) {
        let mut reader = Caller::for_thread(&self.filter, thread);
        let batches = self.steady.chunks(256).cycle();
        for keys in batches.take_while(|_| Instant::now() < end) {
            reader.assert_holds(keys);
        }
    }

    fn copy_until(&self, end: Instant) {
        while Instant::now() < end {
            let sample = self.steady.iter().copied().take(10_000);
            assert_holds(
                &CuckooFilter::read_from(self.filter.snapshot()).unwrap(),
                sample,
            );
            // Writers must also run with no snapshot open.
            thread::sleep(SPELL / 10);
        }
    }
}

/// A window of keys, and how many inserts into it have begun.
struct Stream {
    filter: WindowFilter,
    last: u64,
    begun: AtomicU64,
}

impl Stream {
    fn new(settings: cuculus::Builder, last: usize) -> Self {
        Self {
            filter: build_window(settings, Window::Keys(last)),
            last: last as u64,
            begun: AtomicU64::new(0),
        }
    }

    fn run_spell(&self) {
        let end = Instant::now() + SPELL;
        race(WRITERS + READERS + 1, |thread| {
            while Instant::now() < end {
                let keys = [(); 8].map(|()| self.begun.fetch_add(1, SeqCst));
                keys.iter()
                    .for_each(|&key| renew(&self.filter, key).unwrap());
                let copy = (thread == COPIER).then(|| restarted(&self.filter));
                for key in keys {
                    // Every other thread may have had its keys still to insert.
                    let is_due = || self.begun.load(SeqCst) - key + 8 * 16 > self.last;
                    assert!(has(copy.as_ref().unwrap_or(&self.filter), key) || is_due());
                }
            }
        });
        assert!(
            self.filter.len() as u64 <= self.last * 7 / 6 + 16,
            "{:?}",
            self.filter
        );
    }

    fn generations(&self) -> u64 {
        self.begun.load(SeqCst) * 6 / self.last
    }
}

#[test]
#[ignore = "runs for SOAK_SECONDS, 20 minutes by default"]
fn sixteen_threads_cause_no_false_negative_drift_or_hang() {
    let seconds = env::var("SOAK_SECONDS").map_or(DEFAULT_SECONDS, |seconds| {
        seconds.parse().expect("SOAK_SECONDS is a whole number")
    });
    let [tiny_plain, tiny_compact, tiny_tailed] = layouts::bounded(40).map(build);
    let [large_plain, large_compact, _] = layouts::families(4_000_000).map(build);
    let mut subjects = [
        Subject::new(tiny_plain, 20, 48),
        Subject::new(tiny_compact, 20, 48),
        Subject::new(tiny_tailed, 20, 96),
        Subject::new(growable(0, 0.01), 20, 50_000),
        Subject::new(large_plain, 3_900_000, 100_000),
        Subject::new(large_compact, 3_900_000, 100_000),
        Subject::new(growable(1_000, 0.001), 500_000, 500_000),
    ];

    let streams = [
        Stream::new(seeded(), 1_200),
        Stream::new(seeded().growable(), 30_000),
    ];

    let start = Instant::now();
    let mut after_first_lap = None;
    loop {
        subjects.iter_mut().for_each(Subject::run_spell);
        streams.iter().for_each(Stream::run_spell);
        let stats = subjects.iter().map(|subject| subject.filter.stats());
        let stats = stats.chain(streams.iter().map(|stream| stream.filter.stats()));
        let reported: usize = stats.map(|stats| stats.memory_bytes).sum();
        let generations = streams.each_ref().map(Stream::generations);
        // Resident memory is only shown: the allocator keeps freed tables in each thread's arena.
        let (heap, resident) = (growth_in_all_threads(), resident_bytes());
        let elapsed = start.elapsed().as_secs();
        println!(
            "{elapsed} s: {reported} bytes reported, {heap:+} on the heap, {resident} resident, \
             generations {generations:?}"
        );

        let gained = reported as isize - *after_first_lap.get_or_insert(reported) as isize;
        assert!(gained <= MIB as isize, "the filters keep growing");
        assert!(heap <= gained + HEAP_SLACK, "memory leaks");
        if elapsed >= seconds {
            break;
        }
    }
    assert!(streams[0].generations() > 1_000);
    for subject in subjects {
        assert_drains(&subject.filter, subject.steady);
    }
}
