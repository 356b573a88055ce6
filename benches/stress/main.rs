//! Threads share one filter under load, and check all the while that it loses no key.
//!
//! `cargo bench --bench stress -- --help` lists the flags.

mod filter;
mod key_file;
mod key_set;
mod options;
mod report;
mod scenarios;
mod tally;
mod worker;

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use cuculus::{BatchError, CuckooFilter};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use support::cli::{self, Fallible};

use key_set::KeySet;
use options::Options;
use report::Report;
use scenarios::{Scenario, Setting};

fn main() -> ExitCode {
    cli::run(|options: Options| {
        let report = match stress(&options) {
            Err(error) if error.is::<BatchError>() => {
                eprintln!("FAILED: a filter that was filled for a scenario refused a key: {error}");
                return Ok(ExitCode::FAILURE);
            }
            report => report?,
        };
        let text = match options.json {
            true => serde_json::to_string(&report)?,
            false => report.to_string(),
        };
        writeln!(std::io::stdout(), "{text}")?;
        Ok(if report.passed() {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    })
}

fn stress(options: &Options) -> Fallible<Report> {
    let seed = options.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let keys = KeySet::new(options, seed)?;
    let capacity = options.capacity_for(keys.all.len())?;
    let builder = CuckooFilter::builder()
        .capacity(capacity)
        .false_positive_rate(options.rate)
        .seed(seed);
    let mut report = Report::new(&keys, options.rate, seed, &builder.plan()?);

    let thread_counts = options.thread_counts();
    let progress = ProgressBar::new((Scenario::ALL.len() * thread_counts.len()) as u64)
        .with_style(ProgressStyle::with_template("{bar:40} {pos}/{len} {msg}")?)
        .with_finish(ProgressFinish::AndClear);
    for scenario in Scenario::ALL {
        let builder = scenario.adapt(builder.clone(), capacity);
        if let Err(error) = scenario.check(&builder) {
            // Growth and windows need spare bits, so they cannot keep the lowest rates that a fixed filter can.
            report.skipped.push(format!("{}: {error}", scenario.name()));
            continue;
        }
        for &threads in &thread_counts {
            progress.set_message(format!("{}, threads: {threads}", scenario.name()));
            let duration = Duration::from_secs_f64(options.seconds / thread_counts.len() as f64);
            let setting = Setting {
                keys: &keys,
                builder: &builder,
                rate: options.rate,
                threads,
                duration,
            };
            report.add(scenario, threads, &scenario.run(&setting)?, &keys.absent);
            progress.inc(1);
        }
    }
    Ok(report)
}
