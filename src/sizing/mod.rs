//! How many keys a table of some size can promise to hold, and what that costs.
//!
//! Sizes use only arithmetic that IEEE 754 defines exactly, so every platform gets the same sizes.

mod ceiling;
mod ladder;
mod load;
mod memory;
mod request;
mod search;

pub(crate) use self::ladder::{SIZE_BITS, round_down, round_up};
pub(crate) use self::load::{fewest_kicks, load_limit};
pub(crate) use self::memory::{FILTER_BYTES, TABLE_BYTES, WINDOW_BYTES};
pub(crate) use self::request::{Lingering, Request};
pub(crate) use self::search::{first_true, first_true_near};

use crate::bucket::{Family, Scheme};
use crate::stash::{Budget, Stash};
use crate::table::{Counts, Geometry};

/// The most buckets in half a table, which then takes 8 TiB.
pub(crate) const MAX_HALF: u64 = 1 << 39;

/// Tables aim at this share of the promised rate. The 7% to spare is two standard errors of a
/// measurement that expects 800 false positives, so that such a one stays under the promise too.
pub(crate) const RATE_MARGIN: f64 = 0.93;

/// The chance allowed, in one table filled to capacity, that some pair of buckets gets more keys
/// than it has slots. Such a key is stashed, which slows some look-ups; or it fails a merge.
const CLASS_OVERFLOW_RISK: f64 = 2e-7;

/// The same chance for each insert into a window filter, which has no stash, and turns its keys
/// over for as long as it lives. It binds in small tables.
const CHURN_OVERFLOW_RISK: f64 = 1e-12;

/// The chance allowed that some key of a table of distinct ones is taken for a repeat.
const FALSE_REPEAT_RISK: f64 = 1e-4;

/// No growable table's own rate is above this, whatever it has promised.
const MOST_GROWABLE_RATE: f64 = 0.01;

/// The load at which a table jams varies by about the root of its keys, so a table for `n` keys is
/// sized for `n + roots * sqrt(n) + keys`.
struct Slack {
    roots: f64,
    keys: f64,
}

impl Slack {
    /// Makes a jam below capacity rare.
    const WITH_STASH: Self = Self {
        roots: 2.0,
        keys: 8.0,
    };
    /// Makes it as good as impossible.
    const WITHOUT_STASH: Self = Self {
        roots: 3.0,
        keys: 40.0,
    };

    fn added_to(&self, keys: f64) -> f64 {
        keys + self.roots * keys.sqrt() + self.keys
    }

    /// The inverse of [`Self::added_to`], but for rounding.
    fn taken_from(&self, slots: f64) -> f64 {
        let root =
            (self.roots * self.roots + 4.0 * (slots - self.keys).max(0.0)).sqrt() - self.roots;
        root * root / 4.0
    }
}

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
    /// The most memory that the filter may take, in bytes.
    pub(crate) budget: u64,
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
        let rate = if self.grows() {
            self.rate.min(MOST_GROWABLE_RATE)
        } else {
            self.fixed_rate(half, capacity)
        };
        // As a table fills, half that share of its keys find a match. Allow a fifth more than that,
        // and five standard deviations.
        let by_chance = capacity as f64 * rate / 2.0;
        Geometry {
            half,
            capacity,
            max_duplicates: (1.2 * by_chance + 5.0 * by_chance.sqrt()) as u64 + 2,
            max_matches: self.unlikely_matches(capacity, rate),
            unit_weight: self.max_half / half,
            max_kicks: self.max_kicks,
        }
    }

    /// The fewest matches that none of `keys` distinct keys is likely to find. No more than fill
    /// one bucket, so that a hot key cannot jam its two.
    fn unlikely_matches(&self, keys: u64, rate: f64) -> u32 {
        let mut keys_with_as_many = keys as f64;
        let is_unlikely = |&matches: &u32| {
            keys_with_as_many *= rate / f64::from(matches);
            keys_with_as_many < FALSE_REPEAT_RISK
        };
        (1..self.scheme.slots())
            .find(is_unlikely)
            .unwrap_or(self.scheme.slots())
    }

    /// An empty stash for a filter whose table has this size.
    pub(crate) fn stash(&self, half: u64) -> Stash {
        let budget = Budget::new(self.budget, self.bytes(half));
        Stash::new(self.scheme.tags(), self.capacity(self.max_half), budget)
    }

    /// The most distinct keys that a table promises to hold.
    pub(crate) fn capacity(&self, half: u64) -> u64 {
        let by_load = self
            .slack()
            .taken_from(self.slots(half) as f64 * self.max_load);
        let mut guess = by_load.min(half as f64 * self.keys_a_pair_by_rate());
        if !self.classes_fit(half, guess) {
            guess = guess.min(self.keys_by_classes(half));
        }
        first_true_near(guess as u64 + 1, 1, self.slots(half), |keys| {
            !self.fits(half, keys)
        }) - 1
    }

    /// The smallest table that holds `keys`, or more than [`MAX_HALF`] if none does.
    pub(crate) fn half_for(&self, keys: u64) -> u64 {
        first_true_near(self.least_half_for(keys), 1, MAX_HALF + 1, |half| {
            self.fits(half, keys)
        })
    }

    /// No more than [`Self::half_for`], nearly always equal, and quick.
    fn least_half_for(&self, keys: u64) -> u64 {
        let by_load = self.slack().added_to(keys as f64) / (self.slots(1) as f64 * self.max_load);
        let half = by_load.max(keys as f64 / self.keys_a_pair_by_rate());
        // Rounded up, from a hair below in case it has been rounded up already.
        ((half * (1.0 - 1e-14)) as u64).saturating_add(1)
    }

    /// How many keys the rate allows for each pair of buckets.
    fn keys_a_pair_by_rate(&self) -> f64 {
        if self.grows() {
            f64::INFINITY
        } else {
            self.scheme.tags() as f64 * self.rate * RATE_MARGIN
        }
    }

    fn slack(&self) -> Slack {
        if self.scheme.is_stamped() {
            Slack::WITHOUT_STASH
        } else {
            Slack::WITH_STASH
        }
    }

    fn fits(&self, half: u64, keys: u64) -> bool {
        self.slack().added_to(keys as f64) <= self.slots(half) as f64 * self.max_load
            && (self.grows() || self.fixed_rate(half, keys) <= self.rate * RATE_MARGIN)
            && self.classes_fit(half, keys as f64)
    }

    /// Whether a pair of buckets is unlikely to get more keys than slots, which no kick can help.
    fn classes_fit(&self, half: u64, keys: f64) -> bool {
        let (share_both, too_many) = (self.share_both(half), 2 * self.scheme.slots() + 1);
        // The ways to choose that many keys, times the chance that all but one share the first's.
        let (mut risk, mut orders) = (keys, 1.0);
        for earlier in (1..too_many).map(f64::from) {
            risk *= (keys - earlier).max(0.0) * share_both;
            orders *= earlier + 1.0;
        }
        risk <= CLASS_OVERFLOW_RISK * orders
            && (!self.scheme.is_stamped()
                || risk * f64::from(too_many) <= CHURN_OVERFLOW_RISK * keys * orders)
    }

    /// About the most keys whose [classes fit](Self::classes_fit). Only a guess for a search, so it
    /// may use a power that platforms round differently.
    fn keys_by_classes(&self, half: u64) -> f64 {
        let others = 2 * self.scheme.slots();
        let orders = (2..=others + 1).map(f64::from).product::<f64>();
        let risk_a_group = self.share_both(half).powi(others.cast_signed()) / orders;
        (CLASS_OVERFLOW_RISK / risk_a_group).powf(1.0 / f64::from(others + 1))
            + f64::from(others) / 2.0
    }

    /// The chance that two keys share both buckets: the left one, and a tag or else an offset.
    fn share_both(&self, half: u64) -> f64 {
        let (half, tags) = (half as f64, self.scheme.tags() as f64);
        (half + tags) / (half * half * tags)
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

    /// The chance that a random key finds at least one match.
    pub(crate) fn rate_now(&self, counts: Counts) -> f64 {
        -(-self.expected_matches(counts)).exp_m1()
    }

    /// How many entries a random key is expected to match. While small, that is the rate.
    pub(crate) fn expected_matches(&self, counts: Counts) -> f64 {
        let weight = if self.grows() {
            counts.weight
        } else {
            counts.entries
        };
        weight as f64 / (self.max_half as f64 * self.scheme.fingerprints() as f64)
    }
}

/// A count that may not fit a 32-bit platform's `usize`, as near as it can be told there.
pub(crate) fn saturating_usize(count: u64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}
