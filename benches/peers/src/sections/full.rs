//! Writes to a filter that is at its capacity, or past it.

use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::{grouped, nanos};
use support::subject::{Call, Subject};
use support::target::Score;
use support::target::Target::{AtLeast, AtMost};

use super::mixed::{Mix, compare};
use super::{print_omissions, title};
use crate::checks::Checks;
use crate::contender::Contender;
use crate::options::{LARGE, Options};
use crate::rounds::repeat;

/// 94% of a power of two, as in the other sections.
const SIZES: [usize; 2] = [123_000, 7_880_000];
const CHURN: Mix = Mix {
    label: "remove or insert",
    failures_label: "failed writes",
    reads_per_write: 0,
};

pub fn run<K: BenchKey>(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Full filters\n\n\
         At capacity, writes take turns to remove the oldest key and to insert a new one. Under \
         {} keys, a filter is also offered a tenth more keys than its capacity, and then another \
         tenth. A usual insert is the mean from empty to capacity.",
        grouped(LARGE),
    );
    print_omissions(options);
    let rate = options.first_rate();
    for &size in options.sizes_or(&SIZES) {
        let target = AtLeast(3.0).when(size >= LARGE);
        compare::<K>(
            size,
            rate,
            &options.threads,
            &[CHURN],
            target,
            options,
            score,
        )?;
        if size < LARGE {
            let mut checks = Checks::new(format!("Past capacity, {}", title(size, rate, 1)), score);
            for contender in options.ours() {
                overfill::<K>(contender, size, options, &mut checks)?;
            }
            checks.print();
        }
    }
    Ok(())
}

fn overfill<K: BenchKey>(
    contender: Contender,
    size: usize,
    options: &Options,
    checks: &mut Checks<'_>,
) -> Fallible {
    let builder = contender.builder(size, options.first_rate());
    let capacity = builder.plan()?.capacity as u64;
    let tenth = capacity.div_ceil(10);
    let stages = [
        K::range(0..capacity),
        K::range(capacity..capacity + tenth),
        K::range(capacity + tenth..capacity + 2 * tenth),
    ];
    let [usual, first, second] = repeat(options.rounds, || {
        let filter: &dyn Subject<K> = &builder.clone().build()?;
        let insert = |keys: &Vec<K>| filter.time(Call::Insert, keys, 1).nanos_per(keys.len());
        Ok(stages.each_ref().map(insert))
    })?;
    for (stage, time) in [("first", first), ("second", second)] {
        let label = format!(
            "{}: an insert of the {stage} tenth / a usual one",
            contender.name()
        );
        checks.ratio(&label, nanos, [time, usual], AtMost(20.0));
    }
    Ok(())
}
