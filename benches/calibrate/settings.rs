//! The flags that say which filters to try.

use clap::{Args, ValueEnum};
use cuculus::{BuildError, Builder, CuckooFilter};

/// Growable layouts have at most this many slots.
const MOST_GROWABLE_SLOTS: u32 = 4;

/// A layout for each number of slots.
#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// Plain, with 8-bit fingerprints: the fewest tags
    Narrow,
    /// Plain, with the longest fingerprints that fit
    Wide,
    /// Tailed: short tags, and offsets that are XORed. 2 to 4 slots
    Growable,
}

#[derive(Args)]
pub struct Grid {
    /// Layouts to try
    #[arg(long, value_delimiter = ',', default_value = "narrow,wide,growable")]
    layouts: Vec<Kind>,

    /// Slots a bucket
    #[arg(long, value_delimiter = ',', default_value = "2,3,4,5,6,7,8", value_parser = clap::value_parser!(u32).range(2..=8))]
    slots: Vec<u32>,

    /// Try the layouts that these false-positive rates select, in place of --layouts and --slots
    #[arg(long, value_delimiter = ',', conflicts_with_all = ["layouts", "slots"])]
    rates: Vec<f64>,

    /// Values of max_kicks
    #[arg(long, value_delimiter = ',', default_value = "0,4,16,64,256,1024,2048")]
    kicks: Vec<u32>,
}

/// A filter's settings, but for its size and seed.
pub struct Setting {
    builder: Builder,
    pub max_kicks: u32,
    grows: bool,
}

impl Setting {
    pub fn sized(&self, capacity: usize) -> Builder {
        let builder = self.builder.clone();
        if self.grows {
            builder.max_capacity(capacity)
        } else {
            builder.capacity(capacity)
        }
    }
}

impl Grid {
    /// Every combination, except those with too few kicks to have a load limit.
    pub fn settings(&self) -> Vec<Setting> {
        let mut settings = Vec::new();
        for (builder, grows) in self.builders() {
            settings.extend(self.kicks.iter().map(|&max_kicks| Setting {
                builder: builder.clone().max_kicks(max_kicks),
                max_kicks,
                grows,
            }));
        }
        settings.retain(|setting| {
            let plan = setting.builder.clone().capacity(0).plan();
            !matches!(plan, Err(BuildError::TooFewKicks { .. }))
        });
        settings
    }

    fn builders(&self) -> Vec<(Builder, bool)> {
        if !self.rates.is_empty() {
            let at_rate = |&rate| (CuckooFilter::builder().false_positive_rate(rate), false);
            return self.rates.iter().map(at_rate).collect();
        }
        let of_kind = |kind| {
            self.slots.iter().filter_map(move |&slots| {
                let builder = CuckooFilter::builder().bucket_slots(slots);
                match kind {
                    Kind::Narrow => Some((builder.fingerprint_bits(8), false)),
                    Kind::Wide => Some((builder, false)),
                    Kind::Growable => {
                        (slots <= MOST_GROWABLE_SLOTS).then(|| (builder.growable(), true))
                    }
                }
            })
        };
        self.layouts.iter().copied().flat_map(of_kind).collect()
    }
}
