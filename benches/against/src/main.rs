//! Sets the working tree against another revision, call by call. `benches/against/run` builds it.

mod case;
mod meter;
mod options;
mod side;

/// The calls of `side/calls.rs`, compiled for the other revision.
#[path = "side"]
mod base {
    use cuculus_base as library;
    pub mod calls;
}

/// The same, for the working tree.
#[path = "side"]
mod tree {
    use cuculus as library;
    #[expect(clippy::duplicate_mod, reason = "both sides must run the same loops")]
    pub mod calls;
}

use std::process::ExitCode;

use clap::Parser;
use support::cli::Fallible;
use support::target::Score;

use case::Case;
use meter::Meter;
use options::Options;

const BASE: &str = include_str!("../../../target/against/base/.commit");

fn main() -> ExitCode {
    run(&Options::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(options: &Options) -> Fallible<ExitCode> {
    let mut meter = match (options.instructions, &options.dumps) {
        (false, _) => Meter::Clock,
        (true, None) => return meter::restart_under_callgrind(),
        (true, Some(folder)) => Meter::callgrind(folder),
    };
    println!(
        "# The working tree against {}\n\n\
         Each cell is the tree's cost over the revision's, and then both costs, in {} for each \
         `u64` key. Under 1 is a gain. The tree may take 3% more time for a look-up or a \
         remove, 8% more for an insert, and no more memory.",
        BASE.trim(),
        meter.unit(),
    );
    let mut score = Score::default();
    for &size in &options.sizes {
        for &threads in &options.threads {
            for &kind in &options.filters {
                let case = Case {
                    kind,
                    size,
                    threads,
                    rate: options.rate,
                };
                case.compare(options.rounds_at(size), &mut meter, &mut score)?;
            }
        }
    }
    print!("\n## Targets\n\n{score}");
    Ok(ExitCode::SUCCESS)
}
