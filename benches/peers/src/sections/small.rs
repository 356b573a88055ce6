//! What it costs to have thousands of small filters: the time to build one, and its memory.

use std::collections::HashSet;
use std::hint::black_box;

use cuculus::{BuildError, CuckooFilter};
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::{nanos, percent, rounded};
use support::target::Score;
use support::target::Target::AtMost;
use support::timing::nanos_to_succeed;
use support::workload::bits_per_key;

use crate::checks::Checks;
use crate::heap;
use crate::options::Options;
use crate::rounds::repeat;

const KEYS: usize = 100;
/// Filters built for one timing.
const BUILDS: usize = 2000;
const USUAL_RATES: [f64; 3] = [0.01, 0.001, 0.0001];
const MEMORY_RATE: f64 = 0.001;

type Constructor = fn(usize, f64) -> Result<CuckooFilter, BuildError>;

pub fn run(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Small filters\n\n\
         Each is built for {KEYS} `u64` keys, and dropped. The `HashSet` is the standard one, \
         filled from `new`. Memory is the filter's own size and its blocks on the heap."
    );
    check_building(options.rounds, score)?;
    check_memory(score)
}

fn check_building(rounds: usize, score: &mut Score) -> Fallible {
    let keys = u64::range(0..KEYS as u64);
    let fill_set = || {
        let mut set = HashSet::new();
        for &key in &keys {
            set.insert(key);
        }
        Ok(set)
    };
    let constructors: [(_, Constructor); 2] = [
        ("new", CuckooFilter::new),
        ("growable", CuckooFilter::growable),
    ];
    let mut checks = Checks::new("Building", score);
    for (name, construct) in constructors {
        for rate in USUAL_RATES {
            let build = || Ok(construct(black_box(KEYS), black_box(rate))?);
            let fill = || holding(build()?, &keys);
            let [built, filled, set] =
                repeat(rounds, || Ok([mean(build)?, mean(fill)?, mean(fill_set)?]))?;
            let label = |ratio| format!("{name} at {}{ratio}", percent(rate));
            checks.ratio(&label(" / limit"), nanos, [built, 1000.0], AtMost(1.0));
            checks.ratio(
                &label(" / filling a HashSet"),
                nanos,
                [built, set],
                AtMost(1.0),
            );
            checks.ratio(
                &label(", and filling it / the same"),
                nanos,
                [filled, set],
                None,
            );
        }
    }
    checks.print();
    Ok(())
}

fn check_memory(score: &mut Score) -> Fallible {
    let mut checks = Checks::new(format!("Memory at {}", percent(MEMORY_RATE)), score);
    let fixed = bytes(CuckooFilter::new, KEYS, KEYS)? as f64;
    let grown = bytes(CuckooFilter::growable, 0, KEYS)? as f64;
    let bits = bits_per_key(bytes(CuckooFilter::new, 1000, 1000)?, 1000);
    for (label, figures) in [
        ("bytes for 100 keys, fixed / limit", [fixed, 730.0]),
        ("bytes for 100 keys, grown from 0 / limit", [grown, 1250.0]),
        ("bits per key for 1,000 keys / limit", [bits, 18.0]),
    ] {
        checks.ratio(label, rounded, figures, AtMost(1.0));
    }
    checks.print();
    Ok(())
}

/// The mean of many filters, so that what a thread allocates once does not count.
fn bytes(construct: Constructor, capacity: usize, len: usize) -> Fallible<usize> {
    let keys = u64::range(0..len as u64);
    let usage = heap::measure(|| {
        let mut filters = Vec::with_capacity(BUILDS);
        for _ in 0..BUILDS {
            filters.push(holding(construct(capacity, MEMORY_RATE)?, &keys)?);
        }
        Fallible::Ok(filters)
    });
    Ok(usage.kept as usize / usage.output?.len())
}

fn holding(filter: CuckooFilter, keys: &[u64]) -> Fallible<CuckooFilter> {
    keys.iter().try_for_each(|key| filter.insert(key))?;
    Ok(filter)
}

/// The nanoseconds to make one thing and drop it.
fn mean<T>(make: impl Fn() -> Fallible<T>) -> Fallible<f64> {
    let make_all = || (0..BUILDS).try_for_each(|_| black_box(make()).map(drop));
    Ok(nanos_to_succeed(make_all)? / BUILDS as f64)
}
