//! What more threads add, and what a busy writer costs a reader.

use cuculus::CuckooFilter;
use support::churn::Churn;
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::nanos;
use support::subject::{Call, Subject};
use support::target::Score;
use support::target::Target::{AtLeast, AtMost};
use support::timing::{Latencies, time};
use support::workload::LOOK_UPS;

use super::{USUAL_SIZES, title};
use crate::checks::Checks;
use crate::contender::fill;
use crate::options::{BEYOND_CACHE, Options};
use crate::rounds::repeat;
use crate::writer;

/// How a set of calls is timed: the nanoseconds for a look-up, a remove and an insert.
type Timer<K> = fn(&CuckooFilter, &Turn<K>, usize) -> Fallible<[f64; 3]>;

pub fn run<K: BenchKey>(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Scaling\n\n\
         A filled filter, in which the oldest keys are removed and as many new ones inserted. \
         Half of the look-ups hit. The p99.9 includes one reading of the clock."
    );
    let sizes = options.sizes_or(&USUAL_SIZES);
    let (size, rate) = (
        sizes.iter().copied().fold(1, usize::max),
        options.first_rate(),
    );
    let threads = options.most_threads().max(2);
    let keys = options.workload::<K>(size).present;
    let large = size >= BEYOND_CACHE;
    let timers: &[([&str; 3], Timer<K>)] = &[
        (["contains", "remove", "insert"], time_single_calls),
        #[cfg(feature = "rayon")]
        (
            ["par_contains", "par_remove", "par_insert"],
            time_rayon_calls,
        ),
    ];
    for contender in options.ours() {
        let filter = fill(contender.builder(size, rate), &keys)?;
        let mut churn = Churn::new(keys.len(), 0, 1);
        let name = format!("{}, {}", contender.name(), title(size, rate, threads));
        let mut checks = Checks::new(name, score);

        for (calls, timer) in timers {
            let times: [f64; 6] = repeat(options.rounds, || {
                let mut take_turn =
                    |threads| timer(&filter, &Turn::new(&mut churn, keys.len()), threads);
                let pairs = [take_turn(1)?, take_turn(threads)?];
                Ok(pairs.as_flattened().try_into()?)
            })?;
            let (alone, together) = times.split_at(calls.len());
            for ((call, &alone), &together) in calls.iter().zip(alone).zip(together) {
                let label = format!("{call}: 1 thread / {threads} threads");
                checks.ratio(&label, nanos, [alone, together], AtLeast(1.8).when(large));
            }
        }

        let [alone, beside, tail] = repeat(options.rounds, || {
            let wanted: Vec<K> = (0..LOOK_UPS).map(|_| churn.wanted()).collect();
            let look_up = || time(|| filter.run(Call::Contains, &wanted)).nanos_per(wanted.len());
            let tail = || tail_latency(&filter, &wanted);
            let mut write = || {
                filter.follow(&churn.script::<K>(256, 0));
            };
            Ok([
                look_up(),
                writer::beside(&mut write, look_up),
                writer::beside(&mut write, tail),
            ])
        })?;
        checks.ratio(
            "contains: alone / beside a writer",
            nanos,
            [alone, beside],
            AtLeast(0.8).when(large),
        );
        checks.ratio(
            "contains: p99.9 beside a writer / limit",
            nanos,
            [tail, 1000.0],
            AtMost(1.0),
        );
        checks.print();
    }
    Ok(())
}

/// The keys for one timing of each call.
struct Turn<K> {
    wanted: Vec<K>,
    oldest: Vec<K>,
    fresh: Vec<K>,
}

impl<K: BenchKey> Turn<K> {
    fn new(churn: &mut Churn, len: usize) -> Self {
        let writes = len.min(LOOK_UPS);
        Self {
            wanted: (0..2 * LOOK_UPS).map(|_| churn.wanted()).collect(),
            oldest: (0..writes).map(|_| churn.oldest()).collect(),
            fresh: (0..writes).map(|_| churn.fresh()).collect(),
        }
    }
}

fn time_single_calls<K: BenchKey>(
    filter: &CuckooFilter,
    turn: &Turn<K>,
    threads: usize,
) -> Fallible<[f64; 3]> {
    let filter: &dyn Subject<K> = filter;
    let time = |call, keys: &[K]| filter.time(call, keys, threads).nanos_per(keys.len());
    Ok([
        time(Call::Contains, &turn.wanted),
        time(Call::Remove, &turn.oldest),
        time(Call::Insert, &turn.fresh),
    ])
}

#[cfg(feature = "rayon")]
fn time_rayon_calls<K: BenchKey>(
    filter: &CuckooFilter,
    turn: &Turn<K>,
    threads: usize,
) -> Fallible<[f64; 3]> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;
    // Waits for every thread to have started.
    pool.broadcast(|_| ());
    Ok(pool.install(|| {
        [
            time(|| filter.par_contains(&turn.wanted)).nanos_per(turn.wanted.len()),
            time(|| filter.par_remove(&turn.oldest)).nanos_per(turn.oldest.len()),
            time(|| filter.par_insert(&turn.fresh)).nanos_per(turn.fresh.len()),
        ]
    }))
}

fn tail_latency<K: BenchKey>(filter: &CuckooFilter, keys: &[K]) -> f64 {
    let mut latencies = Latencies::default();
    for key in keys {
        latencies.record(|| filter.contains(key));
    }
    latencies.quantile(0.999) as f64
}
