//! What a table's entries add up to.

use std::ops::{AddAssign, Sub};

use super::Table;
use crate::bucket::{Codec, Entry, Pair};
use crate::table::{Locate, read};

/// Some entries, and how much they add to the false-positive rate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Amount {
    pub(crate) entries: u64,
    /// In units of one new entry at the largest size. Zero if entries have no tails.
    pub(crate) weight: u64,
}

impl AddAssign for Amount {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.entries = self.entries.wrapping_add(other.entries);
        self.weight = self.weight.wrapping_add(other.weight);
    }
}

impl Sub for Amount {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            entries: self.entries.wrapping_sub(other.entries),
            weight: self.weight.wrapping_sub(other.weight),
        }
    }
}

/// How many entries a table has, and of what kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    /// The slots in use.
    pub(crate) entries: u64,
    /// Entries that stand for no key, such as the second copy of a spent entry that was split.
    pub(crate) twins: u64,
    /// Entries that found a match when they came, by chance or as a repeat.
    pub(crate) duplicates: u64,
    /// As [`Amount::weight`].
    pub(crate) weight: u64,
}

impl Counts {
    /// The copies of keys. Removing a key that was never added can take a twin, so there may be
    /// fewer entries than were counted as twins.
    pub(crate) fn len(&self) -> u64 {
        self.entries.saturating_sub(self.twins)
    }

    /// No more than the different keys among them.
    pub(crate) fn distinct_keys(&self) -> u64 {
        self.len().saturating_sub(self.duplicates)
    }
}

impl<C: Codec> Table<C> {
    /// Never too high, whatever other threads are doing. See [`Counters::at_least`].
    ///
    /// [`Counters::at_least`]: super::Counters::at_least
    pub(crate) fn counts(&self) -> Counts {
        self.counters().at_least()
    }

    /// How many more entries are promised to fit.
    pub(crate) fn room(&self) -> u64 {
        self.geometry().room(self.counts())
    }

    #[inline(always)]
    pub(crate) fn amount_of(&self, entry: Entry) -> Amount {
        self.amount(1, self.codec().weight(entry))
    }

    /// Of all the entries in these buckets.
    #[inline(always)]
    pub(crate) fn amount_in(&self, words: impl IntoIterator<Item = u64>) -> Amount {
        let (codec, mut entries, mut weight) = (*self.codec(), 0, 0);
        for word in words {
            entries += u64::from(codec.len(word));
            weight += codec.total_weight(word);
        }
        self.amount(entries, weight)
    }

    #[inline(always)]
    fn amount(&self, entries: u64, weight: u64) -> Amount {
        let unit = if C::HAS_TAILS {
            self.geometry().unit_weight
        } else {
            0
        };
        Amount {
            entries,
            weight: weight.wrapping_mul(unit),
        }
    }

    /// Works [`Counts::duplicates`] out from the buckets of a table that nobody writes to.
    pub(crate) fn count_duplicates(&self) -> u64 {
        // Each of `n` entries that match is `(n - 1) / n` of a duplicate. Up to 16, `n` divides
        // this.
        const WHOLE: u64 = 720_720;
        let shares = self.entries().map(|stored| {
            let words: Pair<u64> = stored.place(self).buckets.map(read);
            let matches = self.codec().count_matches(words, stored.entry).max(1);
            WHOLE - WHOLE / u64::from(matches)
        });
        shares.sum::<u64>() / WHOLE
    }
}
