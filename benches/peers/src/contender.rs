//! The filters that can be timed, and how each is built.

use clap::ValueEnum;
use cuculus::{BuildError, Builder, CuckooFilter};
use rayon::prelude::*;
use support::cli::Fallible;
use support::keys::BenchKey;
use support::subject::{Call, Subject};

use crate::adapters::atomic_cuckoo::AtomicCuckoo;
use crate::adapters::bloom::Bloom;
use crate::adapters::cuckoo::Cuckoo;
use crate::adapters::quotient::Quotient;
use crate::adapters::scalable::Scalable;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Contender {
    /// This crate, as `new` builds it
    Cuculus,
    /// This crate, with `prefer_speed`
    PreferSpeed,
    /// atomic-cuckoo-filter
    Atomic,
    /// qfilter behind an RwLock
    Qfilter,
    /// cuckoofilter behind an RwLock; its rate is always about 3%, so it is a rival only from 1.5%
    Cuckoofilter,
    /// scalable_cuckoo_filter behind an RwLock
    Scalable,
    /// fastbloom's atomic Bloom filter, which cannot delete
    Fastbloom,
}

impl Contender {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cuculus => "cuculus",
            Self::PreferSpeed => "prefer_speed",
            Self::Atomic => "atomic-cuckoo",
            Self::Qfilter => "qfilter",
            Self::Cuckoofilter => "cuckoofilter",
            Self::Scalable => "scalable",
            Self::Fastbloom => "fastbloom",
        }
    }

    pub fn is_ours(self) -> bool {
        matches!(self, Self::Cuculus | Self::PreferSpeed)
    }

    pub fn deletes(self) -> bool {
        self != Self::Fastbloom
    }

    /// cuckoofilter's fingerprints are always 8 bits, for a rate of about 3%.
    pub fn comes_near(self, rate: f64) -> bool {
        self != Self::Cuckoofilter || rate >= 0.015
    }

    /// The settings of one of our two contenders.
    pub fn builder(self, capacity: usize, rate: f64) -> Builder {
        let builder = CuckooFilter::builder()
            .capacity(capacity)
            .false_positive_rate(rate);
        match self {
            Self::PreferSpeed => builder.prefer_speed(),
            _ => builder,
        }
    }

    /// An empty filter for `capacity` keys, with the rate nearest to `rate`.
    pub fn empty<K: BenchKey>(
        self,
        capacity: usize,
        rate: f64,
    ) -> Result<Box<dyn Subject<K>>, BuildError> {
        Ok(match self {
            Self::Cuculus | Self::PreferSpeed => Box::new(self.builder(capacity, rate).build()?),
            Self::Atomic => Box::new(AtomicCuckoo::new(capacity, rate)),
            Self::Qfilter => Box::new(Quotient::new(capacity, capacity, rate)),
            Self::Cuckoofilter => Box::new(Cuckoo::new(capacity)),
            Self::Scalable => Box::new(Scalable::fixed(capacity, rate)),
            Self::Fastbloom => Box::new(Bloom::new(capacity, rate)),
        })
    }

    /// The same, holding `keys`.
    fn filled<K: BenchKey>(
        self,
        capacity: usize,
        rate: f64,
        keys: &[K],
    ) -> Fallible<Box<dyn Subject<K>>> {
        if self.is_ours() {
            return Ok(Box::new(fill(self.builder(capacity, rate), keys)?));
        }
        let filter = self.empty(capacity, rate)?;
        filter.run(Call::Insert, keys);
        Ok(filter)
    }
}

/// A filter for each contender, holding `keys`. Each is filled by one thread, several at a time.
pub fn fill_each<K: BenchKey>(
    contenders: &[Contender],
    capacity: usize,
    rate: f64,
    keys: &[K],
) -> Fallible<Vec<Box<dyn Subject<K>>>> {
    let fill = |contender: &Contender| contender.filled(capacity, rate, keys);
    contenders.par_iter().map(fill).collect()
}

/// Builds one of our filters, holding `keys`.
pub fn fill<K: BenchKey>(builder: Builder, keys: &[K]) -> Fallible<CuckooFilter> {
    let filter = builder.build()?;
    filter.insert_many(keys)?;
    Ok(filter)
}

/// The settings for plain buckets with this many slots, each as wide as it can be.
pub fn plain(slots: u32) -> Builder {
    CuckooFilter::builder()
        .bucket_slots(slots)
        .fingerprint_bits(u64::BITS / slots)
}
