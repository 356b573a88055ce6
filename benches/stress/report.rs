//! The results, as a table or as JSON.

use std::fmt::{self, Display};

use cuculus::Plan;
use serde::Serialize;
use support::markdown::{Table, grouped, nanos, percent, rounded};
use support::target::{Score, Target};
use support::workload::bits_per_key;

use crate::key_set::{Key, KeySet};
use crate::scenarios::{Outcome, Scenario};
use crate::tally::Faults;

#[derive(Serialize)]
pub struct Report {
    /// Distinct keys.
    keys: usize,
    /// The length of the skewed scenario's stream.
    keys_with_repeats: usize,
    capacity: usize,
    promised_rate: f64,
    seed: u64,
    layout: String,
    #[serde(flatten)]
    faults: Faults,
    runs: Vec<Run>,
    /// Scenarios that these settings rule out, each with the reason.
    pub skipped: Vec<String>,
}

/// One scenario at one thread count. The figures about the filter are from its last pass.
#[derive(Serialize)]
struct Run {
    scenario: &'static str,
    threads: usize,
    operations_per_second: f64,
    look_up_ns: Percentiles,
    /// Only where every call is timed.
    worst_insert_ns: Option<u64>,
    load_factor: f64,
    bits_per_key: f64,
    kicks: u64,
    resizes: u64,
    measured_rate: f64,
    #[serde(flatten)]
    faults: Faults,
}

#[derive(Serialize)]
struct Percentiles {
    p50: u64,
    p99: u64,
    p99_9: u64,
    max: u64,
}

impl Report {
    pub fn new(keys: &KeySet, promised_rate: f64, seed: u64, plan: &Plan) -> Self {
        Self {
            keys: keys.all.len(),
            keys_with_repeats: keys.stream.len(),
            capacity: plan.capacity,
            promised_rate,
            seed,
            layout: plan.layout.to_string(),
            faults: Faults::default(),
            runs: Vec::new(),
            skipped: Vec::new(),
        }
    }

    /// Adds a row, and measures the rate with the `absent` keys.
    pub fn add(&mut self, scenario: Scenario, threads: usize, outcome: &Outcome, absent: &[Key]) {
        let Outcome { work, filter } = outcome;
        let (tally, stats) = (&work.output, filter.stats());
        let [p50, p99, p99_9, max] =
            [0.5, 0.99, 0.999, 1.0].map(|share| tally.look_ups.quantile(share));
        let false_positives = absent.iter().filter(|key| filter.contains(key)).count();
        // `len` counts copies.
        let distinct_keys = stats.len.min(self.keys);
        self.faults.absorb(&tally.faults);
        self.runs.push(Run {
            scenario: scenario.name(),
            threads,
            operations_per_second: tally.operations as f64 / work.elapsed.as_secs_f64(),
            look_up_ns: Percentiles {
                p50,
                p99,
                p99_9,
                max,
            },
            worst_insert_ns: Some(tally.inserts.quantile(1.0)).filter(|&worst| worst > 0),
            load_factor: stats.load_factor,
            bits_per_key: bits_per_key(stats.memory_bytes, distinct_keys),
            kicks: stats.kicks,
            resizes: stats.resizes,
            measured_rate: false_positives as f64 / absent.len() as f64,
            faults: tally.faults,
        });
    }

    pub fn passed(&self) -> bool {
        !self.faults.any()
    }

    /// A speed target, so a miss does not fail the run.
    fn judge_deduplication(&self) -> Option<String> {
        let name = Scenario::Deduplication.name();
        let speed = |threads| {
            let wanted = |run: &&Run| run.scenario == name && run.threads == threads;
            Some(self.runs.iter().find(wanted)?.operations_per_second)
        };
        let (ratio, target) = (speed(2)? / speed(1)?, Target::AtLeast(1.0));
        let verdict = Score::default().judge(name, ratio, Some(target));
        Some(format!(
            "{name}, calls a second on two threads / on one: {verdict}, target {target}"
        ))
    }

    fn table(&self) -> Table {
        let mut table = Table::new([
            "scenario",
            "threads",
            "M ops/s",
            "p50",
            "p99",
            "p99.9",
            "max",
            "load",
            "bits/key",
            "kicks",
            "refused",
            "rate / promised",
        ]);
        for run in &self.runs {
            let Percentiles {
                p50,
                p99,
                p99_9,
                max,
            } = run.look_up_ns;
            let speed = [
                run.scenario.to_owned(),
                run.threads.to_string(),
                rounded(run.operations_per_second / 1e6),
            ];
            let latencies = [p50, p99, p99_9, max].map(|time| nanos(time as f64));
            let filter = [
                percent(run.load_factor),
                rounded(run.bits_per_key),
                grouped(run.kicks as usize),
                grouped(run.faults.refused_inserts as usize),
                format!(
                    "{} / {}",
                    percent(run.measured_rate),
                    percent(self.promised_rate)
                ),
            ];
            table.row(speed.into_iter().chain(latencies).chain(filter));
        }
        table
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            layout,
            seed,
            faults,
            ..
        } = self;
        let [keys, stream, capacity] =
            [self.keys, self.keys_with_repeats, self.capacity].map(grouped);
        writeln!(
            f,
            "Distinct keys: {keys}. With repeats: {stream}. Capacity: {capacity}. Layout: {layout}. Seed: {seed}.\n"
        )?;
        writeln!(f, "{}", self.table())?;
        writeln!(
            f,
            "Latencies are of sampled look-ups, and include the clock and any pause by the system.\n\
             Growth times every call. Load, bits, kicks and rate are those of a scenario's last filter.\n"
        )?;
        for run in &self.runs {
            let name = format!("{}, threads: {}", run.scenario, run.threads);
            if let Some(worst) = run.worst_insert_ns {
                let [insert, look_up] = [worst, run.look_up_ns.max].map(|time| nanos(time as f64));
                writeln!(
                    f,
                    "{name}: {} resizes, worst insert {insert}, worst look-up {look_up}",
                    run.resizes
                )?;
            }
            if run.faults.any() {
                writeln!(f, "{name}: FAILED with {}", run.faults)?;
            }
        }
        if let Some(verdict) = self.judge_deduplication() {
            writeln!(f, "{verdict}")?;
        }
        for reason in &self.skipped {
            writeln!(f, "skipped {reason}")?;
        }
        let verdict = if self.passed() { "Passed" } else { "FAILED" };
        write!(f, "\n{verdict}: {faults}.")
    }
}
