//! The command line.

use std::path::PathBuf;

use clap::Parser;
use support::cli::count_up_to;

use crate::side::Kind;

/// From this many keys, one fill is long enough for all the calls to take turns within it.
pub const LARGE: usize = 2_000_000;

/// Sets the working tree against another revision. Lists are separated by commas.
#[derive(Parser)]
#[command(bin_name = "benches/against/run [REVISION]")]
pub struct Options {
    /// Capacities in keys; each filter is filled to its capacity
    #[arg(long, value_delimiter = ',', value_parser = count_up_to(1_000_000_000))]
    #[arg(default_value = "123000,24000000")]
    #[arg(default_value_if("instructions", "true", "20000"))]
    pub sizes: Vec<usize>,

    /// Thread counts
    #[arg(long, value_delimiter = ',', value_parser = count_up_to(1024), default_value = "1")]
    pub threads: Vec<usize>,

    /// The kinds of filter
    #[arg(long, value_enum, value_delimiter = ',')]
    #[arg(default_value = "plain,compact,growable")]
    pub filters: Vec<Kind>,

    /// The false-positive rate of all but the plain filter
    #[arg(long, default_value_t = 0.001)]
    pub rate: f64,

    /// How many rounds each median is taken from
    #[arg(long, value_parser = count_up_to(1000), default_value_t = 15)]
    #[arg(default_value_if("instructions", "true", "1"))]
    rounds: usize,

    /// The same from 2 million keys, where the sides take many turns within a round
    #[arg(long, value_parser = count_up_to(1000), default_value_t = 1)]
    large_rounds: usize,

    /// Count instructions with Valgrind's callgrind, on one thread, in place of timing
    #[arg(long, conflicts_with = "threads")]
    pub instructions: bool,

    /// Where callgrind, which is running this process, writes its counts
    #[arg(long, hide = true)]
    pub dumps: Option<PathBuf>,
}

impl Options {
    pub fn rounds_at(&self, size: usize) -> usize {
        match size {
            LARGE.. => self.large_rounds,
            _ => self.rounds,
        }
    }
}
