//! Checks the load limits. `docs/calibration.md` has the method and the figures.

mod settings;
mod trial;

use std::process::ExitCode;

use clap::Parser;
use support::cli::{self, CargoFlag, Fallible, count_up_to};
use support::markdown::{Table, grouped};

use settings::Grid;
use trial::Tally;

/// Fills filters with distinct keys, churns at capacity, and counts the keys that find no slot.
/// Exits with 1 after any refusal. It uses one thread and fixed seeds, so runs repeat.
#[derive(Parser)]
#[command(name = "calibrate", bin_name = "cargo bench --bench calibrate --")]
struct Options {
    #[command(flatten)]
    grid: Grid,

    /// Capacities to ask for; a growable filter starts empty, and has this as its ceiling
    #[arg(long, value_delimiter = ',', default_value = "1,10,100,1000,10000")]
    capacities: Vec<usize>,

    /// Each setting and capacity gets as many seeds as it takes to fill in this many keys
    #[arg(long, value_parser = count_up_to(1 << 40), default_value_t = 100_000)]
    keys: usize,

    /// Steps of churn for each key; a step removes the oldest key, and inserts a new one
    #[arg(long, default_value_t = 3)]
    turns: u8,

    #[command(flatten)]
    cargo: CargoFlag,
}

fn main() -> ExitCode {
    cli::run(|options: Options| run(&options))
}

fn run(options: &Options) -> Fallible<ExitCode> {
    let mut table = Table::new([
        "layout",
        "max_kicks",
        "capacity",
        "inserts",
        "stashed",
        "refused",
        "window inserts",
        "window refused",
    ]);
    let (mut total, mut window_total) = (Tally::default(), Tally::default());
    let mut unused_seeds = 0..;
    for setting in options.grid.settings() {
        for &asked in &options.capacities {
            let builder = setting.sized(asked);
            let plan = builder.plan()?;
            let (mut tally, mut window) = (Tally::default(), Tally::default());
            let seeds = options.keys.div_ceil(plan.max_capacity.max(1));
            for seed in unused_seeds.by_ref().take(seeds) {
                let builder = builder.clone().seed(seed);
                tally += trial::fill_and_churn(builder.clone(), options.turns)?;
                window += trial::slide(builder, asked, options.turns)?;
            }
            let counts = [
                plan.max_capacity,
                tally.inserts,
                tally.stashed,
                tally.refused,
                window.inserts,
                window.refused,
            ];
            let names = [plan.layout.to_string(), setting.max_kicks.to_string()];
            table.row(names.into_iter().chain(counts.map(grouped)));
            total += tally;
            window_total += window;
        }
    }
    println!("{table}\nFilters: {total}.\nWindow filters: {window_total}.");
    Ok(ExitCode::from(u8::from(
        total.refused + window_total.refused > 0,
    )))
}
