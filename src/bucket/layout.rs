//! Naming a layout, inside the crate and to users.

use std::fmt;

use super::{Codec, Compact, Lanes, Plain, Tag, Tailed};

/// A kind of bucket layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    /// Fingerprints side by side. The fastest.
    Plain,
    /// Sorted fingerprints, which saves about a bit a slot. The smallest.
    Compact,
    /// Fingerprints with spare hash bits that let the table double. Used by growable filters.
    Tailed,
}

/// How a filter packs fingerprints into its 64-bit buckets. Displays as `compact 5x13.8`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layout {
    /// The kind of packing.
    pub family: Family,
    /// How many fingerprints a bucket holds.
    pub bucket_slots: u32,
    /// The size of a fingerprint, which in a compact layout need not be a whole number of bits.
    pub fingerprint_bits: f64,
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let family = match self.family {
            Family::Plain => "plain",
            Family::Compact => "compact",
            Family::Tailed => "tailed",
        };
        let bits = (self.fingerprint_bits * 10.0).round() / 10.0;
        f.pad(&format!("{family} {}x{bits}", self.bucket_slots))
    }
}

/// Any one codec.
#[derive(Clone, Copy)]
pub(crate) enum Scheme {
    Plain(Plain),
    Compact(&'static Compact),
    Tailed(Tailed),
}

impl Scheme {
    /// The scheme of this family with `slots` lanes of `width` bits, if there is one.
    pub(crate) fn new(family: Family, slots: u32, width: u32) -> Option<Self> {
        match family {
            Family::Plain => Plain::new(slots, width).map(Self::Plain),
            Family::Tailed => Tailed::new(slots, width).map(Self::Tailed),
            Family::Compact => Compact::with_slots(slots)
                .filter(|codec| codec.lanes().width() == width)
                .map(Self::Compact),
        }
    }

    /// For each number of slots, the scheme of this family with the longest fingerprints.
    pub(crate) fn widest(family: Family) -> impl Iterator<Item = Self> {
        Plain::SLOTS.rev().filter_map(move |slots| match family {
            Family::Compact => Compact::with_slots(slots).map(Self::Compact),
            _ => Self::new(family, slots, u64::BITS / slots),
        })
    }

    pub(crate) fn family(&self) -> Family {
        match self {
            Self::Plain(_) => Family::Plain,
            Self::Compact(_) => Family::Compact,
            Self::Tailed(_) => Family::Tailed,
        }
    }

    pub(crate) fn lanes(&self) -> &Lanes {
        match self {
            Self::Plain(codec) => codec.lanes(),
            Self::Compact(codec) => codec.lanes(),
            Self::Tailed(codec) => codec.lanes(),
        }
    }

    pub(crate) fn slots(&self) -> u32 {
        self.lanes().count()
    }

    pub(crate) fn tags(&self) -> u64 {
        match self {
            Self::Plain(codec) => codec.tags(),
            Self::Compact(codec) => codec.tags(),
            Self::Tailed(codec) => codec.tags(),
        }
    }

    /// The length of a new entry's tail.
    pub(crate) fn tail_bits(&self) -> u32 {
        match self {
            Self::Tailed(codec) => codec.tail_bits(),
            _ => 0,
        }
    }

    /// How many different entries new keys can have.
    pub(crate) fn fingerprints(&self) -> u64 {
        self.tags() << self.tail_bits()
    }

    pub(crate) fn layout(&self) -> Layout {
        let fingerprint_bits = match self {
            Self::Compact(codec) => ((codec.tags() + Tag::FIRST.0) as f64).log2(),
            _ => self.lanes().width().into(),
        };
        Layout {
            family: self.family(),
            bucket_slots: self.slots(),
            fingerprint_bits,
        }
    }
}
