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

use clap::ValueEnum;

use crate::contender::Contender;
use crate::options::{BEYOND_CACHE, Options};
use crate::support::cli::Fallible;
use crate::support::keys::BenchKey;
use crate::support::markdown::{grouped, percent};
use crate::target::Score;

/// The sizes at which calls are held to a multiple of the best peer's speed.
const TARGET_SIZES: Range<usize> = 100_000..BEYOND_CACHE;
/// From this size a default run spends no time on the slowest peer.
const LARGE: usize = 4_000_000;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Section {
    /// Single calls, beside the peers
    Single,
    /// Mixed look-ups and writes, beside the peers
    Mixed,
    /// Look-ups against a bare probe, and compact layouts against plain
    Probe,
    /// Batch calls against the speed of memory
    Batch,
    /// What more threads add, and what a writer costs a reader
    Scaling,
    /// Online growth, beside the peers that grow
    Growth,
    /// Writing, reading and merging
    Storage,
    /// Bits per key against a Bloom filter, and memory budgets
    Memory,
}

impl Section {
    pub fn run<K: BenchKey>(self, options: &Options, score: &mut Score) -> Fallible {
        match self {
            Self::Single => single::run::<K>(options, score),
            Self::Mixed => mixed::run::<K>(options, score),
            Self::Probe => probe::run::<K>(options, score),
            Self::Batch => batch::run::<K>(options, score),
            Self::Scaling => scaling::run::<K>(options, score),
            Self::Growth => growth::run::<K>(options, score),
            Self::Storage => storage::run(options, score),
            Self::Memory => memory::run(options, score),
        }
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
