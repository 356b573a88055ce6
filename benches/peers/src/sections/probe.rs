//! What concurrency costs a look-up, and what a compact layout does.

use cuculus::{CuckooFilter, Family};
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::{grouped, nanos};
use support::subject::{Call, Subject};
use support::target::Score;
use support::target::Target::AtMost;

use super::USUAL_SIZES;
use super::batch::contains_in_batches;
use crate::checks::Checks;
use crate::contender::{Contender, fill, plain};
use crate::limits::BareTable;
use crate::options::{BEYOND_CACHE, Options};
use crate::rounds::repeat;

pub fn run<K: BenchKey>(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## The cost of a look-up\n\n\
         One thread; hits and misses averaged. The bare probe hashes a key as the filter does, and \
         compares two buckets of four 16-bit slots, with no atomics and no guard against kicks."
    );
    let mut checks = Checks::new("Look-ups", score);
    for &size in options.sizes_or(&USUAL_SIZES) {
        let workload = options.workload::<K>(size);
        let plain = fill(plain(4).capacity(size), &workload.present)?;
        let compact = fill(
            Contender::Cuculus.builder(size, options.first_rate()),
            &workload.present,
        )?;
        let bare = BareTable::new(plain.stats().memory_bytes, &workload.present)?;

        let mean = |look_up: &(dyn Fn(&[K]) -> usize + Sync)| {
            let [hit, miss] = workload.time_look_ups(1, look_up);
            hit.midpoint(miss)
        };
        let singly = |filter: &CuckooFilter| mean(&|keys| filter.run(Call::Contains, keys));
        let batched = |filter: &CuckooFilter| mean(&|keys| contains_in_batches(filter, keys));
        let [
            probe,
            plain_single,
            compact_single,
            plain_batch,
            compact_batch,
        ] = repeat(options.rounds, || {
            let probe = mean(&|keys| bare.count_present(keys));
            Ok([
                probe,
                singly(&plain),
                singly(&compact),
                batched(&plain),
                batched(&compact),
            ])
        })?;

        let keys = format!("{} keys", grouped(size));
        let (plain, compact) = (plain.stats().layout, compact.stats().layout);
        checks.ratio(
            &format!("{keys}: {plain} / bare probe"),
            nanos,
            [plain_single, probe],
            AtMost(1.3),
        );
        if compact.family == Family::Compact {
            let label = format!("{keys}: {compact} / {plain}");
            checks.ratio(&label, nanos, [compact_single, plain_single], AtMost(1.4));
            let target = AtMost(1.15).when(size >= BEYOND_CACHE);
            checks.ratio(
                &format!("{label}, batches"),
                nanos,
                [compact_batch, plain_batch],
                target,
            );
        }
    }
    checks.print();
    Ok(())
}
