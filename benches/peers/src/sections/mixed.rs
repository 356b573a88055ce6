//! Look-ups mixed with writes at a steady load, beside the peers that can delete.

use support::churn::Churn;
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::{percent, rounded};
use support::subject::{Step, Subject};
use support::target::Target::AtLeast;
use support::target::{Score, Target};
use support::timing::race;

use super::{MIDDLE_SIZES, USUAL_SIZES, contenders_at, print_omissions, times_writes_at, title};
use crate::comparison::{Comparison, Rival};
use crate::contender::fill_each;
use crate::options::Options;
use crate::rounds::{by_figure, interleave};

/// The calls in one timing, over all threads.
const CALLS: usize = 500_000;

pub struct Mix {
    pub label: &'static str,
    pub failures_label: &'static str,
    pub reads_per_write: usize,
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
    let threads = options.most_threads();
    for &size in options.sizes_or(&USUAL_SIZES) {
        let target = AtLeast(4.0).when(threads > 1 && MIDDLE_SIZES.contains(&size));
        for &rate in &options.rates {
            compare::<K>(size, rate, &[threads], &MIXES, target, options, score)?;
        }
    }
    Ok(())
}

/// Prints a table for each thread count, with a row for each mix.
pub fn compare<K: BenchKey>(
    size: usize,
    rate: f64,
    thread_counts: &[usize],
    mixes: &[Mix],
    target: Option<Target>,
    options: &Options,
    score: &mut Score,
) -> Fallible {
    if !times_writes_at(size, options) {
        return Ok(());
    }
    let workload = options.workload::<K>(size);
    let mut contenders = contenders_at(size, rate, options);
    contenders.retain(|contender| contender.deletes());
    for &threads in thread_counts {
        let filters = fill_each(&contenders, size, rate, &workload.present)?;
        let mut table = Comparison::new(title(size, rate, threads), contenders.clone());
        let churn = |thread| Churn::new(workload.present.len(), thread, threads);
        let mut churns: Vec<_> = (0..threads).map(churn).collect();
        for mix in mixes {
            let results = time_mix(mix, &filters, &mut churns, options.rounds)?;
            let [times, failed] = by_figure(&results);
            table.times(mix.label, times, Rival::BestPeerAt(rate), target);
            table.failures(mix.failures_label, failed);
        }
        let filters = filters.iter().map(Box::as_ref);
        let rates = filters.clone().map(|filter| workload.measured_rate(filter));
        table.facts("measured rate", percent, rates);
        let bits = filters.map(|filter| workload.bits_per_key(filter));
        table.facts("bits per key", rounded, bits);
        table.print(score);
    }
    Ok(())
}

/// For each filter: the time for a call, and the failed writes. Each churn has a thread.
fn time_mix<K: BenchKey>(
    mix: &Mix,
    filters: &[Box<dyn Subject<K>>],
    churns: &mut [Churn],
    rounds: usize,
) -> Fallible<Vec<[f64; 2]>> {
    let calls = CALLS / churns.len();
    let mut scripts_for_a_round = || -> Vec<Vec<Step<K>>> {
        let script = |churn: &mut Churn| churn.script(calls, mix.reads_per_write);
        churns.iter_mut().map(script).collect()
    };
    let scripts: Vec<_> = (0..rounds).map(|_| scripts_for_a_round()).collect();
    interleave(rounds, filters, |filter, round| {
        let timed = race(&scripts[round], |script| filter.follow(script));
        let calls = scripts[round].iter().map(Vec::len).sum();
        let failed: usize = timed.output.iter().sum();
        Ok([timed.nanos_per(calls), failed as f64])
    })
}
