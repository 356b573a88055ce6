//! Checking the limits: fill filters to the capacity that they promise, and churn there.

use std::process::ExitCode;

use clap::Args;
use cuculus::{Builder, CuckooFilter, Stats};
use support::cli::{Fallible, count_up_to};
use support::markdown::{Table, grouped};

use crate::population::{Outcome, Population, Victim, offer};
use crate::settings::{Grid, Setting};

/// Fills filters to their capacity, churns there, and counts refusals. Exits with 1 after any.
///
/// A growable filter starts empty, and has the capacity as its ceiling.
#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    grid: Grid,

    /// Capacities to ask for; each filter is filled to the capacity that it reports, if any
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "0,1,10,30,100,300,1000,10000"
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

/// One filter's fill and churn, and its figures afterwards.
struct Trial {
    fill: Outcome,
    churn: Outcome,
    stats: Stats,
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
            "fill refused",
            "churn inserts",
            "churn refused",
            "kicks an insert",
        ]);
        let mut refused = 0;
        let mut unused_seeds = 0..;
        for setting in self.grid.settings() {
            for &asked in &self.capacities {
                let builder = sized(&setting, asked);
                let capacity = builder.plan()?.max_capacity;
                if capacity == 0 {
                    continue;
                }
                let seeds = self.keys.div_ceil(capacity);
                let (mut fill, mut churn) = (Outcome::default(), Outcome::default());
                let (mut kicks, mut last) = (0, None);
                for seed in unused_seeds.by_ref().take(seeds) {
                    let trial = self.trial(builder.clone().seed(seed).build()?, capacity);
                    fill += trial.fill;
                    churn += trial.churn;
                    kicks += trial.stats.kicks;
                    last = Some(trial.stats);
                }
                let stats = last.expect("--keys is at least 1");
                refused += fill.refused + churn.refused;
                table.row([
                    stats.layout.to_string(),
                    setting.max_kicks.to_string(),
                    grouped(capacity),
                    format!("{:.4}", stats.load_factor),
                    format!("{:.2}", 8.0 * stats.memory_bytes as f64 / capacity as f64),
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

    fn trial(&self, filter: CuckooFilter, capacity: usize) -> Trial {
        if self.turns == 0 {
            return Trial {
                fill: offer(&filter, 0..capacity, drop),
                churn: Outcome::default(),
                stats: filter.stats(),
            };
        }
        let (mut population, fill) = Population::fill(filter, capacity);
        Trial {
            fill,
            churn: population.churn(self.victim, self.turns * capacity),
            stats: population.filter().stats(),
        }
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
