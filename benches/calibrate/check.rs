//! Checking the limits: fill filters to the capacity that they promise, and churn there.

use std::process::ExitCode;

use clap::Args;
use cuculus::Builder;

use crate::population::{Outcome, Population, Victim, offer};
use crate::settings::{Grid, Setting};
use crate::support::cli::{Fallible, count_up_to};
use crate::support::markdown::{Table, grouped};

/// Fills filters to their capacity, churns there, and counts refusals. Exits with 1 after any.
///
/// A growable filter starts empty, and has the capacity as its ceiling.
#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    grid: Grid,

    /// Capacities to ask for; each filter is filled to the capacity that it reports
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "0,10,30,100,300,1000,10000"
    )]
    capacities: Vec<usize>,

    /// Each setting and capacity gets as many seeds as it takes to fill in this many keys
    #[arg(long, value_parser = count_up_to(1 << 40), default_value_t = 100_000)]
    keys: usize,

    /// Steps of churn for each key. With 0, the keys take no memory
    #[arg(long, default_value_t = 4)]
    turns: usize,

    /// Which key churn removes
    #[arg(long, default_value = "random")]
    victim: Victim,
}

/// The sum over the seeds of one setting and capacity.
#[derive(Default)]
struct Trials {
    seeds: usize,
    fill: Outcome,
    churn: Outcome,
    kicks: u64,
}

impl Check {
    pub fn run(&self) -> Fallible<ExitCode> {
        let mut table = Table::new([
            "layout",
            "max_kicks",
            "capacity",
            "load",
            "bits a key",
            "seeds",
            "fill inserts",
            "refused",
            "churn inserts",
            "refused",
            "kicks an insert",
        ]);
        let mut refused = 0;
        let mut seeds = 0..;
        for setting in self.grid.settings() {
            for &asked in &self.capacities {
                let builder = sized(&setting, asked);
                let plan = builder.plan()?;
                let mut trials = Trials::default();
                for seed in seeds
                    .by_ref()
                    .take(self.keys.div_ceil(plan.max_capacity.max(1)))
                {
                    self.try_once(builder.clone().seed(seed), plan.max_capacity, &mut trials)?;
                }
                let Trials {
                    seeds,
                    fill,
                    churn,
                    kicks,
                } = trials;
                refused += fill.refused + churn.refused;
                table.row([
                    plan.layout.to_string(),
                    setting.max_kicks.to_string(),
                    grouped(plan.max_capacity),
                    format!("{:.4}", plan.load_factor),
                    format!(
                        "{:.2}",
                        8.0 * plan.max_memory_bytes as f64 / plan.max_capacity as f64
                    ),
                    grouped(seeds),
                    grouped(fill.inserts),
                    grouped(fill.refused),
                    grouped(churn.inserts),
                    grouped(churn.refused),
                    format!(
                        "{:.3}",
                        kicks as f64 / (fill.inserts + churn.inserts) as f64
                    ),
                ]);
            }
        }
        print!("{table}");
        Ok(ExitCode::from(u8::from(refused > 0)))
    }

    fn try_once(&self, builder: Builder, capacity: usize, trials: &mut Trials) -> Fallible {
        let filter = builder.build()?;
        trials.seeds += 1;
        if self.turns == 0 {
            trials.fill += offer(&filter, 0..capacity, drop);
            trials.kicks += filter.stats().kicks;
        } else {
            let (mut population, fill) = Population::fill(filter, capacity);
            trials.fill += fill;
            trials.churn += population.churn(self.victim, self.turns * capacity);
            trials.kicks += population.filter().stats().kicks;
        }
        Ok(())
    }
}

fn sized(setting: &Setting, capacity: usize) -> Builder {
    let builder = setting.builder.clone();
    if setting.grows {
        builder.max_capacity(capacity)
    } else {
        builder.capacity(capacity)
    }
}
