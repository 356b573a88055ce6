//! Look-ups mixed with writes at a steady load, beside the peers that can delete.

use support::churn::Churn;
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::{percent, rounded};
use support::subject::Step;
use support::timing::race;

use super::{TARGET_SIZES, contenders_at, print_omissions, times_writes_at, title};
use crate::comparison::{Comparison, Rival};
use crate::contender::fill_each;
use crate::options::Options;
use crate::rounds::interleave;
use crate::target::Score;
use crate::target::Target::AtLeast;

/// The calls in one timing, over all threads.
const CALLS: usize = 500_000;

struct Mix {
    label: &'static str,
    failures_label: &'static str,
    reads_per_write: usize,
}

const MIXES: [Mix; 2] = [
    Mix {
        label: "90/10",
        failures_label: "failed writes, 90/10",
        reads_per_write: 9,
    },
    Mix {
        label: "50/50",
        failures_label: "failed writes, 50/50",
        reads_per_write: 1,
    },
];

pub fn run<K: BenchKey>(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Mixed calls\n\n\
         Look-ups and writes in a filled filter. Half of the look-ups hit. Writes take turns to \
         remove the oldest key and to insert a new one."
    );
    print_omissions(options);
    for &size in &options.sizes {
        if times_writes_at(size, options) {
            for &rate in &options.rates {
                compare::<K>(size, rate, options)?.print(score);
            }
        }
    }
    Ok(())
}

fn compare<K: BenchKey>(size: usize, rate: f64, options: &Options) -> Fallible<Comparison> {
    let threads = options.most_threads();
    let workload = options.workload::<K>(size);
    let mut contenders = contenders_at(size, options);
    contenders.retain(|contender| contender.deletes());
    let filters = fill_each(&contenders, size, rate, &workload.present)?;

    let mut table = Comparison::new(title(size, rate, threads), contenders);
    let churn = |thread| Churn::new(workload.present.len(), thread, threads);
    let mut churns: Vec<_> = (0..threads).map(churn).collect();
    for mix in MIXES {
        let mut scripts_for_a_round = || -> Vec<Vec<Step<K>>> {
            let script = |churn: &mut Churn| churn.script(CALLS / threads, mix.reads_per_write);
            churns.iter_mut().map(script).collect()
        };
        let rounds: Vec<_> = (0..options.rounds).map(|_| scripts_for_a_round()).collect();
        let results = interleave(options.rounds, &filters, |filter, round| {
            let timed = race(&rounds[round], |script| filter.follow(script));
            let calls = rounds[round].iter().map(Vec::len).sum();
            Ok([
                timed.nanos_per(calls),
                timed.output.iter().sum::<usize>() as f64,
            ])
        })?;
        let target = AtLeast(4.0).when(threads > 1 && TARGET_SIZES.contains(&size));
        table.times(
            mix.label,
            results.iter().map(|&[time, _]| time),
            Rival::BestPeerAt(rate),
            target,
        );
        table.failures(
            mix.failures_label,
            results.iter().map(|&[_, failed]| failed),
        );
    }
    let filters = filters.iter().map(Box::as_ref);
    table.facts(
        "measured rate",
        percent,
        filters.clone().map(|filter| workload.measured_rate(filter)),
    );
    table.facts(
        "bits per key",
        rounded,
        filters.map(|filter| workload.bits_per_key(filter)),
    );
    Ok(table)
}
