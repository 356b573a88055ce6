//! How many keys a table of some size can promise to hold, and what that costs.
//!
//! Only arithmetic that IEEE 754 defines exactly is used, so every platform gets the same sizes.

mod ceiling;
mod ladder;
mod load;
mod memory;
mod request;

pub(crate) use self::ladder::{SIZE_BITS, round_down, round_up};
pub(crate) use self::load::{fewest_kicks, load_limit};
pub(crate) use self::memory::STRUCT_BYTES;
pub(crate) use self::request::Request;

use crate::bucket::{Family, Scheme};
use crate::table::{Counts, Geometry};

/// The most buckets in half a table, which then takes 8 TiB.
pub(crate) const MAX_HALF: u64 = 1 << 39;

/// Tables aim this far under the promised rate, so that a measured one stays under it too.
pub(crate) const RATE_MARGIN: f64 = 0.93;

/// The chance allowed, in one table filled to capacity, that a class outnumbers its slots.
const CLASS_OVERFLOW_RISK: f64 = 2e-7;

/// The same chance for each insert, while keys come and go at capacity. It binds in small tables.
const CHURN_OVERFLOW_RISK: f64 = 1e-12;

/// Two keys with the same hash are a false positive in any table.
const HASHES: f64 = u64::MAX as f64;

/// All that decides a filter's tables, for as long as it lives.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) scheme: Scheme,
    /// The promised false-positive rate.
    pub(crate) rate: f64,
    /// The share of slots that a large table fills.
    pub(crate) max_load: f64,
    pub(crate) max_kicks: u32,
    /// The buckets in half of the first table.
    pub(crate) first_half: u64,
    /// The same for the largest table: `first_half` times a power of two.
    pub(crate) max_half: u64,
}

impl Settings {
    pub(crate) fn spanning(self, first_half: u64, max_half: u64) -> Self {
        Self {
            first_half,
            max_half,
            ..self
        }
    }

    pub(crate) fn grows(&self) -> bool {
        self.scheme.family() == Family::Tailed
    }

    pub(crate) fn slots(&self, half: u64) -> u64 {
        2 * half * u64::from(self.scheme.slots())
    }

    pub(crate) fn geometry(&self, half: u64) -> Geometry {
        let capacity = self.capacity(half);
        let sparse = self.slots(half) as f64 * (0.6 * self.max_load).min(0.5);
        Geometry {
            half,
            capacity,
            crowded_below: capacity.min(sparse.ceil() as u64),
            unit_weight: self.max_half / half,
            max_kicks: self.max_kicks,
        }
    }

    /// The most entries that a table promises to hold.
    pub(crate) fn capacity(&self, half: u64) -> u64 {
        first_true(1, self.slots(half), |keys| !self.fits(half, keys)) - 1
    }

    /// The smallest table that holds `keys`, or more than [`MAX_HALF`] if none does.
    pub(crate) fn half_for(&self, keys: u64) -> u64 {
        first_true(1, MAX_HALF + 1, |half| self.fits(half, keys))
    }

    fn fits(&self, half: u64, keys: u64) -> bool {
        let count = keys as f64;
        // The load at which a table jams varies more in a small one.
        let slack = 3.0 * count.sqrt() + 40.0;
        count + slack <= self.slots(half) as f64 * self.max_load
            && (self.grows() || self.fixed_rate(half, keys) <= self.rate * RATE_MARGIN)
            && self.classes_fit(half, count)
    }

    /// Whether a pair of buckets is unlikely to get more keys than slots, which no kick can help.
    fn classes_fit(&self, half: u64, keys: f64) -> bool {
        let half = half as f64;
        // Two keys share both buckets if they share the left one, and a tag or else an offset.
        let pairs = half / (1.0 / half + 1.0 / self.scheme.tags() as f64);
        let too_many = 2 * self.scheme.slots() + 1;
        let overflows = (0..too_many).map(f64::from).fold(pairs, |risk, earlier| {
            risk * (keys - earlier).max(0.0) / (pairs * (earlier + 1.0))
        });
        overflows <= CLASS_OVERFLOW_RISK
            && overflows * f64::from(too_many) <= CHURN_OVERFLOW_RISK * keys
    }

    fn fixed_rate(&self, half: u64, keys: u64) -> f64 {
        keys as f64 / (half as f64 * self.scheme.tags() as f64) + keys as f64 / HASHES
    }

    /// The rate of a table whose every slot has a new entry.
    pub(crate) fn full_table_rate(&self) -> f64 {
        self.slots(1) as f64 / self.scheme.fingerprints() as f64
    }

    /// The most that the rate can be, up to the largest capacity.
    pub(crate) fn rate_bound(&self) -> f64 {
        if self.grows() {
            self.projected_rate(Counts::default(), self.first_half, self.max_half)
        } else {
            self.fixed_rate(self.max_half, self.capacity(self.max_half))
        }
    }

    /// How many entries a random key is expected to match. While small, that is the rate.
    pub(crate) fn expected_matches(&self, counts: Counts) -> f64 {
        let weight = if self.grows() {
            counts.weight
        } else {
            counts.entries
        };
        weight.max(0) as f64 / (self.max_half as f64 * self.scheme.fingerprints() as f64)
    }
}

/// A count that may not fit a 32-bit platform's `usize`, as near as it can be told there.
pub(crate) fn saturating_usize(count: u64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}

/// The first number from `low` for which `test` holds, or else `high`. Once true, it stays true.
pub(crate) fn first_true(mut low: u64, mut high: u64, test: impl Fn(u64) -> bool) -> u64 {
    while low < high {
        let middle = low.midpoint(high);
        if test(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    low
}
