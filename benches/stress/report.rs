//! The results, as a table or as JSON.

use std::fmt::{self, Display};

use cuculus::Plan;
use serde::Serialize;
use support::markdown::{Table, grouped, nanos, percent, rounded};
use support::workload::bits_per_key;

use crate::key_set::Key;
use crate::scenarios::{Outcome, Scenario};

#[derive(Serialize)]
pub struct Report {
    /// Distinct keys.
    keys: usize,
    capacity: usize,
    promised_rate: f64,
    seed: u64,
    layout: String,
    false_negatives: u64,
    double_winners: u64,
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
    refused_inserts: u64,
    measured_rate: f64,
    false_negatives: u64,
    double_winners: u64,
}

#[derive(Serialize)]
struct Percentiles {
    p50: u64,
    p99: u64,
    p99_9: u64,
    max: u64,
}

impl Report {
    pub fn new(keys: usize, promised_rate: f64, seed: u64, plan: &Plan) -> Self {
        Self {
            keys,
            capacity: plan.capacity,
            promised_rate,
            seed,
            layout: plan.layout.to_string(),
            false_negatives: 0,
            double_winners: 0,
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
        self.false_negatives += tally.false_negatives;
        self.double_winners += tally.double_winners;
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
            bits_per_key: bits_per_key(stats.memory_bytes, stats.len),
            kicks: stats.kicks,
            resizes: stats.resizes,
            refused_inserts: tally.refused_inserts,
            measured_rate: false_positives as f64 / absent.len() as f64,
            false_negatives: tally.false_negatives,
            double_winners: tally.double_winners,
        });
    }

    pub fn passed(&self) -> bool {
        self.false_negatives == 0 && self.double_winners == 0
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
                grouped(run.refused_inserts as usize),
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
            false_negatives,
            double_winners,
            ..
        } = self;
        let [keys, capacity] = [self.keys, self.capacity].map(grouped);
        writeln!(
            f,
            "Distinct keys: {keys}. Capacity: {capacity}. Layout: {layout}. Seed: {seed}.\n"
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
            if run.false_negatives + run.double_winners > 0 {
                writeln!(f, "{name}: FAILED")?;
            }
        }
        for reason in &self.skipped {
            writeln!(f, "skipped {reason}")?;
        }
        let verdict = if self.passed() { "Passed" } else { "FAILED" };
        write!(
            f,
            "\n{verdict}: {false_negatives} false negatives, {double_winners} double winners."
        )
    }
}
