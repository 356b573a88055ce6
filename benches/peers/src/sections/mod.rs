//! One module for each section of the report.

mod batch;
mod full;
mod growth;
mod memory;
mod merge;
mod mixed;
mod probe;
mod repeats;
mod scaling;
mod single;
mod small;
mod snapshots;
mod storage;
mod windows;

use std::ops::Range;

use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::{grouped, percent};
use support::target::Score;

use crate::contender::Contender;
use crate::options::{BEYOND_CACHE, LARGE, Options, Section};

/// From the first cache to well beyond the last.
const USUAL_SIZES: [usize; 4] = [1000, 123_000, 15_700_000, 63_000_000];
/// The sizes that are charted, and at which mixed calls have a target.
const MIDDLE_SIZES: Range<usize> = 100_000..BEYOND_CACHE;

pub fn run<K: BenchKey>(section: Section, options: &Options, score: &mut Score) -> Fallible {
    match section {
        Section::Single => single::run::<K>(options, score),
        Section::Mixed => mixed::run::<K>(options, score),
        Section::Full => full::run::<K>(options, score),
        Section::Repeats => repeats::run::<K>(options, score),
        Section::Probe => probe::run::<K>(options, score),
        Section::Batch => batch::run::<K>(options, score),
        Section::Scaling => scaling::run::<K>(options, score),
        Section::Growth => growth::run::<K>(options, score),
        Section::Storage => storage::run(options, score),
        Section::Snapshots => snapshots::run(options, score),
        Section::Merge => merge::run(options, score),
        Section::Small => small::run(options, score),
        Section::Memory => memory::run(options, score),
        Section::Windows => windows::run::<K>(options, score),
    }
}

/// The chosen contenders that are timed at this size.
fn contenders_at(size: usize, rate: f64, options: &Options) -> Vec<Contender> {
    let mut contenders = options.contenders.clone();
    if size >= LARGE && !options.thorough {
        contenders
            .retain(|&contender| contender != Contender::Scalable && contender.comes_near(rate));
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
            "\nWithout `--thorough`, scalable_cuckoo_filter is left out from {} keys, and so is \
             cuckoofilter unless it is a rival. Writes are left out from {}.",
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

/// `steps + 1` numbers from `first` to `last`, each the same multiple of the one before.
fn geometric(first: f64, last: f64, steps: u32) -> impl Iterator<Item = f64> {
    (0..=steps).map(move |step| first * (last / first).powf(f64::from(step) / f64::from(steps)))
}
