//! The filters that are timed, and a way to leave their set-up out.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use cuculus::{Builder, CuckooFilter, Key};

/// 94% of a power of two, which suits atomic-cuckoo-filter best.
pub const KEYS: usize = 123_000;
/// The rate of four 16-bit slots, which is what atomic-cuckoo-filter has.
pub const PLAIN_RATE: f64 = 0.000125;
pub const COMPACT_RATE: f64 = 0.001;

#[derive(Clone, Copy)]
pub enum Kind {
    Plain,
    Compact,
    /// Starts small, so that inserts pay for resizes.
    Growable,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Plain, Self::Compact, Self::Growable];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Compact => "compact",
            Self::Growable => "growable",
        }
    }

    pub fn builder(self) -> Builder {
        let builder = CuckooFilter::builder().capacity(KEYS);
        match self {
            Self::Plain => builder.bucket_slots(4).fingerprint_bits(16),
            Self::Compact => builder.false_positive_rate(COMPACT_RATE),
            Self::Growable => builder.capacity(1000).growable(),
        }
    }

    pub fn holding<K: Key>(self, keys: &[K]) -> CuckooFilter {
        let filter = self.builder().build().unwrap();
        filter.insert_many(keys).unwrap();
        filter
    }
}

/// The benchmarks of one filter with one kind of key.
pub struct Suite<'a> {
    pub criterion: &'a mut Criterion,
    /// The part of each name that follows the call.
    pub name: String,
}

impl Suite<'_> {
    /// Benchmarks `pass`, which sets up, makes a call for `keys` keys, and gives the call's time.
    pub fn passes(&mut self, call: &str, keys: usize, mut pass: impl FnMut() -> Duration) {
        self.criterion
            .benchmark_group(call)
            .sampling_mode(SamplingMode::Flat)
            .throughput(Throughput::Elements(keys as u64))
            .bench_function(&self.name, |bencher| {
                bencher.iter_custom(|passes| (0..passes).map(|_| pass()).sum());
            });
    }

    /// Benchmarks a call that needs no set-up.
    pub fn call<T>(&mut self, call: &str, mut make: impl FnMut() -> T) {
        self.criterion
            .benchmark_group(call)
            .bench_function(&self.name, |bencher| bencher.iter(&mut make));
    }
}
