//! A stream that never ends, in a sliding window, beside the other ways to forget keys on time.

use std::time::Duration;

use cuculus::{CuckooFilter, Window, WindowFilter};
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::{grouped, nanos, percent, rounded};
use support::subject::{Call, Subject};
use support::target::Score;
use support::target::Target::{AtLeast, AtMost};
use support::timing::nanos_to_succeed;
use support::workload::{LOOK_UPS, Workload, bits_per_key};

use super::title;
use crate::adapters::windows::{self, Generations, LIVE, PER_WINDOW};
use crate::checks::Checks;
use crate::comparison::{Column, Comparison, Rival};
use crate::contender::Contender;
use crate::heap;
use crate::options::{LARGE, Options};
use crate::rounds::{by_figure, interleave};

const SIZES: [usize; 2] = [120_000, 12_000_000];
const EXPIRING: Column = Column::peer("expiring-atomic");
const MOKA: Column = Column::peer("moka");
const RING: Column = Column::peer("ring of seven");
/// A round has as many generations as bring about this many keys, and at least one.
const ADDS_PER_ROUND: usize = 240_000;
const MEMORY_RATES: [f64; 6] = [0.03, 0.01, 0.001, 0.0001, 0.000_01, 0.000_001];

pub fn run<K: BenchKey>(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Windows\n\n\
         The steady state: a sixth of a window's keys come in each generation, and seven \
         generations are held. An add takes a new key unless it seems present, and includes the \
         clean-up; only moka, whose clock cannot be moved, has its old keys taken out for free. \
         cuculus has a manual clock; the `calls` benchmark times it with a real one. A false \
         positive is not added, and may then be forgotten early. The ring is \
         of our plain filters. Bits are from the heap, for each key of one window. From {} keys \
         there are {} round(s).",
        grouped(LARGE),
        options.large_rounds,
    );
    let rate = options.first_rate();
    for &size in options.sizes_or(&SIZES) {
        let columns = [Contender::Cuculus.into(), EXPIRING, MOKA, RING];
        let streams = columns
            .iter()
            .map(|&column| Stream::<K>::steady(column, size, rate));
        let mut streams = streams.collect::<Fallible<Vec<_>>>()?;
        for &threads in &options.threads {
            let mut table = Comparison::new(title(size, rate, threads), columns);
            compare(&mut streams, size, threads, options, &mut table)?;
            table.print(score);
        }
        check_memory(size, score)?;
        check_idle_spell(size, rate, score)?;
        if size >= LARGE {
            // moka takes longer to free its keys than all the timings do. This section is the last.
            std::mem::forget(streams);
        }
    }
    Ok(())
}

/// One filter, and how far its stream has come.
struct Stream<K> {
    filter: Box<dyn Generations<K>>,
    keys_per_generation: usize,
    generations: usize,
    heap_bytes: usize,
}

impl<K: BenchKey> Stream<K> {
    fn steady(column: Column, size: usize, rate: f64) -> Fallible<Self> {
        let usage = heap::measure(|| {
            let filter: Box<dyn Generations<K>> = match column {
                EXPIRING => Box::new(windows::expiring(size, rate)),
                MOKA => Box::new(windows::moka(size)),
                RING => Box::new(windows::ring(size, rate)?),
                _ => Box::new(windows::ours(size, rate)?),
            };
            let mut stream = Self {
                filter,
                keys_per_generation: (size / PER_WINDOW).max(1),
                generations: 0,
                heap_bytes: 0,
            };
            stream.add_generations(Call::Insert, LIVE, 1);
            Fallible::Ok(stream)
        });
        let heap_bytes = usage.kept as usize;
        Ok(Self {
            heap_bytes,
            ..usage.output?
        })
    }

    fn keys_of(&self, generation: usize) -> Vec<K> {
        let first = generation * self.keys_per_generation;
        K::range(first as u64..(first + self.keys_per_generation) as u64)
    }

    /// The nanoseconds for an add, and the share of adds that did not take their key.
    fn add_generations(&mut self, call: Call, count: usize, threads: usize) -> [f64; 2] {
        let (mut elapsed, mut added) = (Duration::ZERO, 0);
        for _ in 0..count {
            let expired = self
                .generations
                .checked_sub(LIVE)
                .map(|old| self.keys_of(old));
            elapsed += self.filter.turn(&expired.unwrap_or_default());
            let filter: &dyn Subject<K> = &*self.filter;
            let adds = filter.time(call, &self.keys_of(self.generations), threads);
            elapsed += adds.elapsed;
            added += adds.output;
            self.generations += 1;
        }
        let keys = (count * self.keys_per_generation) as f64;
        [elapsed.as_nanos() as f64 / keys, 1.0 - added as f64 / keys]
    }

    /// Hits on keys from all of the last window.
    fn look_ups(&self) -> Workload<K> {
        let first = (self.generations - PER_WINDOW) * self.keys_per_generation;
        let len = PER_WINDOW * self.keys_per_generation;
        let stride = len.div_ceil(LOOK_UPS);
        Workload::of(len / stride, |index| {
            K::nth((first + index * stride) as u64)
        })
    }
}

fn compare<K: BenchKey>(
    streams: &mut [Stream<K>],
    size: usize,
    threads: usize,
    options: &Options,
    table: &mut Comparison,
) -> Fallible {
    let indexes: Vec<_> = (0..streams.len()).collect();
    let results = interleave(options.rounds_at(size), &indexes, |&index, _| {
        let stream = &mut streams[index];
        let generations = (ADDS_PER_ROUND / stream.keys_per_generation).clamp(1, 100);
        let [add, not_taken] = stream.add_generations(Call::InsertIfAbsent, generations, threads);
        let (workload, filter) = (stream.look_ups(), &*stream.filter);
        let look_up = |keys: &[K]| filter.run(Call::Contains, keys);
        let [hit, miss] = workload.time_look_ups(threads, look_up);
        let sample = &workload.hits[..workload.hits.len().min(LOOK_UPS / 8)];
        let found = look_up(sample) as f64 / sample.len() as f64;
        Ok([add, hit, miss, not_taken, 1.0 - found])
    })?;
    let [adds, hits, misses, not_taken, not_found] = by_figure(&results);

    let peers = Rival::BestOf(&[EXPIRING, MOKA]);
    table.times("add", adds.clone(), peers, AtLeast(2.0));
    table.times("hit", hits, peers, AtLeast(2.0));
    table.times("miss", misses.clone(), peers, AtLeast(2.0));
    let ring = Rival::BestOf(&[RING]);
    table.times("add", adds, ring, AtLeast(2.0).when(size >= LARGE));
    table.times("miss", misses, ring, AtLeast(4.0));
    table.facts("new keys not added", percent, not_taken);
    table.facts("hits not found", percent, not_found);
    let bits = streams
        .iter()
        .map(|stream| bits_per_key(stream.heap_bytes, size));
    table.facts("bits per key", rounded, bits);
    Ok(())
}

/// A full filter gets one key in each window, so that one insert has the whole table to sweep.
fn check_idle_spell(size: usize, rate: f64, score: &mut Score) -> Fallible {
    const WINDOW: Duration = Duration::from_mins(10);

    let slowest_insert = |sweeps: bool| {
        let builder = Contender::Cuculus.builder(size, rate);
        let filter = builder.build_window(Window::ManualTime(WINDOW))?;
        filter.insert_many(&u64::range(0..size as u64))?;
        (2..12).try_fold(0.0, |slowest: f64, windows| {
            filter.advance_to(WINDOW * windows);
            if sweeps {
                filter.sweep();
            }
            Fallible::Ok(slowest.max(nanos_to_succeed(|| filter.insert(&windows))?))
        })
    };
    let mut checks = Checks::new(format!("Idle after {} keys", grouped(size)), score);
    let times = [slowest_insert(false)?, slowest_insert(true)?];
    checks.ratio("the slowest insert / after `sweep`", nanos, times, None);
    checks.print();
    Ok(())
}

fn check_memory(size: usize, score: &mut Score) -> Fallible {
    let heading = format!(
        "Bits per key in `stats`, for {} keys a window",
        grouped(size)
    );
    let mut checks = Checks::new(heading, score);
    for rate in MEMORY_RATES {
        let stats = WindowFilter::new(size, rate, Duration::from_mins(10))?.stats();
        let bits = bits_per_key(stats.memory_bytes, size);
        let in_rotation = 2 * CuckooFilter::new(size, rate / 2.0)?.stats().memory_bytes;
        let label = format!("{} ({})", percent(rate), stats.layout);
        let figures = [bits, bits_per_key(in_rotation, size)];
        checks.ratio(
            &format!("{label} / two filters in rotation"),
            rounded,
            figures,
            None,
        );
        if rate == 0.001 {
            checks.ratio(
                &format!("{label} / limit"),
                rounded,
                [bits, 21.0],
                AtMost(1.0),
            );
        }
    }
    checks.print();
    Ok(())
}
