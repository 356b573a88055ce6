//! The batch calls, against the speed of memory and against single calls.

use cuculus::{CuckooFilter, Key};
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::nanos;
use support::subject::{Call, Subject};
use support::target::Score;
use support::target::Target::{AtLeast, AtMost};
use support::timing::time;
use support::workload::{LOOK_UPS, Workload};

use super::title;
use crate::checks::Checks;
use crate::contender::Contender;
use crate::limits::RandomReads;
use crate::options::{BEYOND_CACHE, Options};
use crate::rounds::repeat;

const SIZES: [usize; 2] = [123_000, 63_000_000];
/// Keys in one call: few enough that the answers stay in the cache.
const BATCH: usize = 1 << 16;

pub fn run<K: BenchKey>(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Batches\n\n\
         Batches of {BATCH} keys. The limit is two prefetched random reads for each key, from \
         memory of the table's size and kind of page."
    );
    for &size in options.sizes_or(&SIZES) {
        let workload = options.workload::<K>(size);
        for contender in options.ours() {
            check(contender, size, &workload, options, score)?;
        }
    }
    Ok(())
}

fn check<K: BenchKey>(
    contender: Contender,
    size: usize,
    workload: &Workload<K>,
    options: &Options,
    score: &mut Score,
) -> Fallible {
    let (keys, rate) = (&workload.present, options.first_rate());
    let builder = contender.builder(size, rate);
    let plan = builder.plan()?;
    let memory = RandomReads::new(plan.memory_bytes)?;
    let [limit, insert, hit, miss, remove, single_hit, single_miss] =
        repeat(options.rounds, || {
            let limit = time(|| memory.read_pairs(4 * LOOK_UPS)).nanos_per(4 * LOOK_UPS);
            let filter = builder.clone().build()?;
            let inserts = time(|| {
                keys.chunks(BATCH)
                    .try_for_each(|keys| filter.insert_many(keys))
            });
            let insert = inserts.nanos_per(keys.len());
            inserts.output?;
            let [hit, miss] = workload.time_look_ups(1, |keys| contains_in_batches(&filter, keys));
            let [single_hit, single_miss] =
                workload.time_look_ups(1, |keys| filter.run(Call::Contains, keys));
            let remove =
                time(|| in_batches(keys, |keys| filter.remove_many(keys))).nanos_per(keys.len());
            Ok([limit, insert, hit, miss, remove, single_hit, single_miss])
        })?;

    let name = format!(
        "{} ({}), {}",
        contender.name(),
        plan.layout,
        title(size, rate, 1)
    );
    let mut checks = Checks::new(name, score);
    let beyond_cache = size >= BEYOND_CACHE;
    for (label, time, most) in [
        ("contains_many, hits / limit", hit, 1.25),
        ("contains_many, misses / limit", miss, 1.25),
        ("remove_many, to empty / limit", remove, 2.0),
        ("insert_many, from empty / limit", insert, 2.0),
    ] {
        checks.ratio(label, nanos, [time, limit], AtMost(most).when(beyond_cache));
    }
    let gain = AtLeast(if beyond_cache { 2.5 } else { 1.5 });
    checks.ratio(
        "contains / contains_many, hits",
        nanos,
        [single_hit, hit],
        gain,
    );
    checks.ratio(
        "contains / contains_many, misses",
        nanos,
        [single_miss, miss],
        gain,
    );
    checks.print();
    Ok(())
}

/// Looks the keys up in batches, and counts the answers.
pub fn contains_in_batches<K: Key>(filter: &CuckooFilter, keys: &[K]) -> usize {
    in_batches(keys, |keys| filter.contains_many(keys))
}

fn in_batches<K>(keys: &[K], call: impl Fn(&[K]) -> Vec<bool>) -> usize {
    keys.chunks(BATCH)
        .map(|keys| std::hint::black_box(call(keys)).len())
        .sum()
}
