//! One module for each section of the report.

mod batch;
mod growth;
mod memory;
mod mixed;
mod probe;
mod scaling;
mod single;
mod storage;

use std::ops::Range;

use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::{grouped, percent};

use crate::contender::Contender;
use crate::options::{BEYOND_CACHE, Options, Section};
use crate::target::Score;

/// The sizes at which calls are held to a multiple of the best peer's speed.
const TARGET_SIZES: Range<usize> = 100_000..BEYOND_CACHE;
/// From this size a default run spends no time on the slowest peer.
const LARGE: usize = 4_000_000;

pub fn run<K: BenchKey>(section: Section, options: &Options, score: &mut Score) -> Fallible {
    match section {
        Section::Single => single::run::<K>(options, score),
        Section::Mixed => mixed::run::<K>(options, score),
        Section::Probe => probe::run::<K>(options, score),
        Section::Batch => batch::run::<K>(options, score),
        Section::Scaling => scaling::run::<K>(options, score),
        Section::Growth => growth::run::<K>(options, score),
        Section::Storage => storage::run(options, score),
        Section::Memory => memory::run(options, score),
    }
}

/// The chosen contenders that are timed at this size.
fn contenders_at(size: usize, options: &Options) -> Vec<Contender> {
    let mut contenders = options.contenders.clone();
    if size >= LARGE && !options.thorough {
        contenders.retain(|&contender| contender != Contender::Scalable);
    }
    contenders
}

/// Whether the writes of every contender can be timed at this size in the time that there is.
fn times_writes_at(size: usize, options: &Options) -> bool {
    size < BEYOND_CACHE || options.thorough
}

/// Says what the two functions above leave out.
fn print_omissions(options: &Options) {
    if !options.thorough {
        println!(
            "\nWithout `--thorough`, scalable_cuckoo_filter is left out from {} keys, and writes from {}.",
            grouped(LARGE),
            grouped(BEYOND_CACHE),
        );
    }
}

fn title(size: usize, rate: f64, threads: usize) -> String {
    let plural = if threads == 1 { "" } else { "s" };
    format!(
        "{} keys at {}, {threads} thread{plural}",
        grouped(size),
        percent(rate)
    )
}
