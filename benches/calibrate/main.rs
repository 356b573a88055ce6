//! The experiments behind the load limits. `docs/calibration.md` has the method and the figures.

mod check;
mod curve;
mod population;
mod settings;
mod sweep;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use support::cli::{self, CargoFlag};

/// Measures how often inserts are refused. It uses one thread and fixed seeds, so runs repeat.
#[derive(Parser)]
#[command(name = "calibrate", bin_name = "cargo bench --bench calibrate --")]
struct Options {
    #[command(subcommand)]
    experiment: Experiment,

    #[command(flatten)]
    cargo: CargoFlag,
}

#[derive(Subcommand)]
enum Experiment {
    Sweep(sweep::Sweep),
    Check(check::Check),
}

fn main() -> ExitCode {
    cli::run(|options: Options| match options.experiment {
        Experiment::Sweep(sweep) => sweep.run(),
        Experiment::Check(check) => check.run(),
    })
}
