//! The command line.

use std::num::NonZero;
use std::path::PathBuf;

use clap::Parser;
use support::cli::{CargoFlag, count_up_to, positive_up_to};

/// Every key is held in memory, which with its spare takes about 150 bytes.
const MOST_CAPACITY: u64 = 20_000_000;

/// Threads share one filter under load, and check all the while that it loses no key.
///
/// Exits with 1 after any false negative, double winner, overdue key or refusal below capacity,
/// and with 2 for bad flags or input.
#[derive(Parser)]
#[command(
    name = "stress",
    bin_name = "cargo bench --bench stress --",
    allow_negative_numbers = true
)]
pub struct Options {
    /// A text file with one key a line; blank lines are skipped, and repeats are the skewed
    /// scenario's stream [default: made-up URLs]
    #[arg(long, value_name = "FILE")]
    pub keys: Option<PathBuf>,

    /// The most threads; each scenario runs with 1, 2, 4 and so on up to it [default: one a core]
    #[arg(long, value_parser = count_up_to(1024))]
    threads: Option<usize>,

    /// The time for each scenario, shared among its thread counts
    #[arg(long, value_parser = positive_up_to(86_400.0), default_value_t = 2.0)]
    pub seconds: f64,

    /// The filter's capacity, up to 20000000, and the number of URLs to make up [default: the
    /// number of keys in the file, or 1000000]
    #[arg(long, value_parser = count_up_to(MOST_CAPACITY))]
    pub capacity: Option<usize>,

    /// The false-positive rate to ask for
    #[arg(long, default_value_t = 0.001)]
    pub rate: f64,

    /// Seeds the filter and the made-up URLs [default: random]
    #[arg(long)]
    pub seed: Option<u64>,

    /// Print one JSON object in place of the table
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    cargo: CargoFlag,
}

impl Options {
    pub fn thread_counts(&self) -> Vec<usize> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let most = self.threads.unwrap_or_else(cores);
        let powers = (0..).map(|exponent| 1 << exponent);
        powers
            .take_while(|&count| count < most)
            .chain([most])
            .collect()
    }

    /// The capacity of a filter that is to hold `keys` keys.
    pub fn capacity_for(&self, keys: usize) -> Result<usize, String> {
        match self.capacity.unwrap_or(keys) {
            capacity if capacity < keys => Err(format!(
                "--capacity {capacity} is less than the file's {keys} distinct keys; raise it or leave it out"
            )),
            capacity => Ok(capacity),
        }
    }
}
