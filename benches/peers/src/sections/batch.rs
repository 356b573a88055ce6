//! The batch calls, against the speed of memory and against single calls.

use cuculus::{CuckooFilter, Key};
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::nanos;
use support::subject::{Call, Subject};
use support::timing::time;
use support::workload::LOOK_UPS;

use super::title;
use crate::checks::Checks;
use crate::limits::RandomReads;
use crate::options::{BEYOND_CACHE, Options};
use crate::rounds::repeat;
use crate::target::Score;
use crate::target::Target::{AtLeast, AtMost};

/// Keys in one call: few enough that the answers stay in the cache.
const BATCH: usize = 1 << 16;

pub fn run<K: BenchKey>(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Batches\n\n\
         Batches of {BATCH} keys. The limit is two prefetched random reads for each key, from \
         memory of the table's size and kind of page."
    );
    let (size, rate) = (options.largest_size(), options.first_rate());
    let workload = options.workload::<K>(size);
    let keys = &workload.present;
    for contender in options.ours() {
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
                let [hit, miss] =
                    workload.time_look_ups(1, |keys| contains_in_batches(&filter, keys));
                let [single_hit, single_miss] =
                    workload.time_look_ups(1, |keys| filter.run(Call::Contains, keys));
                let remove = time(|| in_batches(keys, |keys| filter.remove_many(keys)))
                    .nanos_per(keys.len());
                Ok([limit, insert, hit, miss, remove, single_hit, single_miss])
            })?;

        let name = format!(
            "{} ({}), {}",
            contender.name(),
            plan.layout,
            title(size, rate, 1)
        );
        let mut checks = Checks::new(name, score);
        for (label, times, target) in [
            ("contains_many, hits / limit", [hit, limit], AtMost(1.25)),
            ("contains_many, misses / limit", [miss, limit], AtMost(1.25)),
            (
                "remove_many, to empty / limit",
                [remove, limit],
                AtMost(2.0),
            ),
            (
                "insert_many, from empty / limit",
                [insert, limit],
                AtMost(3.3),
            ),
            (
                "contains / contains_many, hits",
                [single_hit, hit],
                AtLeast(2.5),
            ),
            (
                "contains / contains_many, misses",
                [single_miss, miss],
                AtLeast(2.5),
            ),
        ] {
            checks.ratio(label, nanos, times, target.when(size >= BEYOND_CACHE));
        }
        checks.print();
    }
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
