//! The command line.

use std::path::{Path, PathBuf};

use clap::{Parser, ValueEnum};
use cuculus::{BuildError, Builder, CuckooFilter};
use support::cli::{CargoFlag, Fallible, count_up_to, positive_up_to};
use support::keys::BenchKey;
use support::workload::Workload;

use crate::contender::Contender;

/// From this many keys a table is taken to be beyond the cache: 50 MB or more at 0.1%.
pub const BEYOND_CACHE: usize = 32_000_000;

/// From this size a default run spends no time on the slowest peer, and repeats less.
pub const LARGE: usize = 4_000_000;

/// Times cuculus beside other filters and beside the hardware's limits, and prints Markdown.
///
/// Lists are separated by commas. The default sizes are 94% of a power of two, where the peers
/// waste the least memory.
#[derive(Parser)]
#[command(
    name = "peers",
    bin_name = "cargo bench --bench peers --",
    allow_negative_numbers = true
)]
pub struct Options {
    /// The sections to run [default: all]
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        value_name = "SECTION",
        hide_default_value = true
    )]
    #[arg(default_values_t = Section::value_variants().to_vec())]
    pub only: Vec<Section>,

    /// Capacities in keys; `scaling` uses the largest [default: each section has its own]
    #[arg(long, value_delimiter = ',', value_parser = count_up_to(1_000_000_000))]
    sizes: Vec<usize>,

    /// False-positive rates; sections other than `single` and `mixed` use the first
    #[arg(long, value_delimiter = ',', value_parser = rate, default_value = "0.001,0.000125")]
    pub rates: Vec<f64>,

    /// Thread counts; `mixed`, `scaling` and `growth` use the largest
    #[arg(long, value_delimiter = ',', value_parser = count_up_to(1024), default_value = "1,2")]
    pub threads: Vec<usize>,

    /// How many timings each median is taken from
    #[arg(long, value_parser = count_up_to(100), default_value_t = 3)]
    pub rounds: usize,

    /// The same for the writes of `single` and for `growth` and `windows` in large tables, which are slow
    #[arg(long, value_parser = count_up_to(100), default_value_t = 1)]
    pub large_rounds: usize,

    /// The shape of the keys
    #[arg(long, value_enum, default_value_t = KeyShape::U64)]
    pub keys: KeyShape,

    /// The share of its capacity that each fixed filter is filled to
    #[arg(long, value_parser = positive_up_to(1.0), default_value_t = 1.0)]
    pub load: f64,

    /// The filters to time [default: all]
    #[arg(long, value_enum, value_delimiter = ',', hide_default_value = true)]
    #[arg(default_values_t = Contender::value_variants().to_vec())]
    pub contenders: Vec<Contender>,

    /// Time every contender and every call at the large sizes too, which takes far longer
    #[arg(long)]
    pub thorough: bool,

    /// The number of keys that `growth` ends with
    #[arg(long, value_parser = count_up_to(1_000_000_000), default_value_t = 10_000_000)]
    pub grow_to: usize,

    /// The size of the filter in `storage` and `snapshots`
    #[arg(long, value_parser = count_up_to(2047), default_value_t = 256)]
    pub mebibytes: usize,

    /// Draw SVG charts of `single`, `growth` and `memory` in this folder, from the repository's top
    #[arg(long, value_name = "DIR", value_parser = from_the_top)]
    pub charts: Option<PathBuf>,

    #[command(flatten)]
    cargo: CargoFlag,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Section {
    /// Single calls, beside the peers
    Single,
    /// Mixed look-ups and writes, beside the peers
    Mixed,
    /// Writes at capacity, beside the peers, and past it
    Full,
    /// A skewed stream, beside qfilter and a DashMap of counts
    Repeats,
    /// Look-ups against a bare probe, and compact layouts against plain
    Probe,
    /// Batch calls against the speed of memory
    Batch,
    /// What more threads add, and what a writer costs a reader
    Scaling,
    /// Online growth, beside the peers that grow
    Growth,
    /// Writing and reading, against a plain copy
    Storage,
    /// What a slow save costs the writers of a full filter
    Snapshots,
    /// `merge` and `union`, against inserting the same keys
    Merge,
    /// The time to build a small filter, and its memory
    Small,
    /// Bits per key against a Bloom filter, and memory budgets
    Memory,
    /// A sliding window, beside expiring-atomic-filter, moka and a ring of plain filters
    Windows,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum KeyShape {
    /// Random-looking 64-bit integers
    U64,
    /// 40-byte URLs
    String,
}

impl Options {
    /// The keys that fill a filter of this capacity to the chosen load.
    pub fn workload<K: BenchKey>(&self, capacity: usize) -> Workload<K> {
        Workload::new((capacity as f64 * self.load).ceil() as usize)
    }

    /// The chosen sizes, or else the section's own.
    pub fn sizes_or<'a>(&'a self, default: &'a [usize]) -> &'a [usize] {
        if self.sizes.is_empty() {
            default
        } else {
            &self.sizes
        }
    }

    /// The rounds for work that fills a filter of this size each time.
    pub fn rounds_at(&self, size: usize) -> usize {
        match size {
            LARGE.. => self.large_rounds,
            _ => self.rounds,
        }
    }

    /// The settings of a filter that takes the chosen number of mebibytes.
    pub fn budgeted(&self) -> Result<Builder, BuildError> {
        let builder = CuckooFilter::builder().false_positive_rate(self.first_rate());
        let plan = builder.clone().memory_budget(self.mebibytes << 20).plan()?;
        // Without the budget itself, which would leave the stash no room.
        Ok(builder.capacity(plan.capacity))
    }

    pub fn most_threads(&self) -> usize {
        self.threads.iter().copied().fold(1, usize::max)
    }

    pub fn first_rate(&self) -> f64 {
        self.rates[0]
    }

    /// The chosen contenders that are this crate's filter.
    pub fn ours(&self) -> impl Iterator<Item = Contender> {
        self.contenders
            .iter()
            .copied()
            .filter(|contender| contender.is_ours())
    }
}

/// Cargo starts a benchmark in its own package's folder.
fn from_the_top(path: &str) -> Result<PathBuf, &'static str> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    Ok(top.ok_or("the package has been moved")?.join(path))
}

fn rate(text: &str) -> Result<f64, String> {
    let plan = || -> Fallible<f64> {
        let rate = text.parse()?;
        CuckooFilter::builder()
            .capacity(1000)
            .false_positive_rate(rate)
            .plan()?;
        Ok(rate)
    };
    plan().map_err(|error| error.to_string())
}
