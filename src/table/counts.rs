//! What a table's entries add up to.

use std::ops::{AddAssign, Neg};

use super::Table;
use crate::bucket::{Codec, Entry};

/// How many entries a table has, and of what kinds. Also used for a change in those numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    /// Occupied slots.
    pub(crate) entries: i64,
    /// Entries that stand for no key, such as the second copy of a spent entry that was split.
    pub(crate) twins: i64,
    /// The false-positive rate, in units of one new entry at the largest size. Growable only.
    pub(crate) weight: i64,
}

impl Counts {
    /// Twins that take up slots of their own.
    pub(crate) fn new_twins(twins: i64) -> Self {
        Self {
            entries: twins,
            twins,
            weight: 0,
        }
    }

    /// Calls some of the entries twins. Removing a key that was never added can take a twin, so
    /// there may be fewer entries than were counted as twins.
    pub(crate) fn with_twins(self, twins: u64) -> Self {
        Self {
            twins: twins.min(self.used_slots()).cast_signed(),
            ..self
        }
    }

    pub(crate) fn twin_count(&self) -> u64 {
        self.twins.max(0).cast_unsigned()
    }

    /// Clamped, as a remove can be counted before its insert.
    pub(crate) fn used_slots(&self) -> u64 {
        self.entries.max(0).cast_unsigned()
    }

    pub(crate) fn len(&self) -> u64 {
        (self.entries - self.twins).max(0).cast_unsigned()
    }
}

impl AddAssign for Counts {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.entries += other.entries;
        self.twins += other.twins;
        self.weight = self.weight.wrapping_add(other.weight);
    }
}

impl Neg for Counts {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self {
            entries: -self.entries,
            twins: -self.twins,
            weight: self.weight.wrapping_neg(),
        }
    }
}

impl<C: Codec> Table<C> {
    pub(crate) fn counts(&self) -> Counts {
        self.counters().counts()
    }

    #[inline(always)]
    pub(crate) fn counts_of(&self, entry: Entry) -> Counts {
        self.counts_from(1, self.codec().weight(entry))
    }

    /// Of all the entries in these buckets.
    #[inline(always)]
    pub(crate) fn counts_in(&self, words: impl Iterator<Item = u64>) -> Counts {
        let (codec, mut entries, mut weight) = (self.codec(), 0, 0);
        for word in words {
            entries += i64::from(codec.len(word));
            weight += codec.total_weight(word);
        }
        self.counts_from(entries, weight)
    }

    #[inline(always)]
    fn counts_from(&self, entries: i64, weight: u64) -> Counts {
        let weight = if C::HAS_TAILS {
            weight.wrapping_mul(self.geometry().unit_weight)
        } else {
            0
        };
        Counts {
            entries,
            twins: 0,
            weight: weight.cast_signed(),
        }
    }
}
