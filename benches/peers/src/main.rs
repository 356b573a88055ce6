//! Times cuculus beside other filters and beside the hardware's limits, and prints Markdown.
//!
//! `cargo bench --bench peers -- --help` lists the flags.

mod adapters;
mod charts;
mod checks;
mod comparison;
mod contender;
mod limits;
mod options;
mod rounds;
mod sections;
mod target;

use std::process::ExitCode;
use std::time::Instant;

use support::cli::{self, Fallible};
use support::keys::BenchKey;

use options::{KeyShape, Options};
use target::Score;

fn main() -> ExitCode {
    cli::run(|options: Options| {
        if let Some(folder) = &options.charts {
            std::fs::create_dir_all(folder)
                .map_err(|error| format!("cannot create {folder:?}: {error}"))?;
        }
        match options.keys {
            KeyShape::U64 => run::<u64>(&options)?,
            KeyShape::String => run::<Box<str>>(&options)?,
        }
        Ok(ExitCode::SUCCESS)
    })
}

fn run<K: BenchKey>(options: &Options) -> Fallible {
    println!(
        "# cuculus beside its peers\n\n\
         {} keys, filters filled to {} of their capacity, {} cores. Contenders take turns within \
         a round, and each time is the median of {} round(s). A time for each key is wall-clock \
         time over the keys of all threads.",
        K::SHAPE,
        support::markdown::percent(options.load),
        std::thread::available_parallelism()?,
        options.rounds,
    );
    let mut score = Score::default();
    for section in &options.only {
        let start = Instant::now();
        sections::run::<K>(*section, options, &mut score)?;
        eprintln!("({section:?} took {:.0?})", start.elapsed());
    }
    print!("\n## Targets\n\n{score}");
    Ok(())
}
