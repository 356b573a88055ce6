//! Naming a layout, inside the crate and to users.

use std::fmt;

use super::{Codec, Compact, Plain, Stamp, Tag, Tailed};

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
    /// In a window filter, three of its bits hold its age.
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

/// Any one codec. Those of a stamped scheme leave room for the stamp.
#[derive(Clone, Copy)]
pub(crate) enum AnyCodec {
    Plain(Plain),
    Compact(&'static Compact),
    Tailed(Tailed),
}

impl AnyCodec {
    #[inline]
    fn new(family: Family, slots: u32, width: u32, stamped: bool) -> Option<Self> {
        let reserved = if stamped { Stamp::BITS } else { 0 };
        match family {
            Family::Plain => Plain::new(slots, width)?
                .reserving(reserved)
                .map(Self::Plain),
            Family::Tailed => Tailed::new(slots, width)?
                .reserving(reserved)
                .map(Self::Tailed),
            Family::Compact => Compact::with_slots(slots)
                .filter(|codec| codec.lanes().width() == width && !stamped)
                .map(Self::Compact),
        }
    }
}

/// A layout that exists, and the figures that sizing needs of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scheme {
    family: Family,
    slots: u8,
    width: u8,
    stamped: bool,
    tags: u32,
    tail_bits: u8,
}

impl Scheme {
    /// The scheme of this family with `slots` lanes of `width` bits, if there is one.
    #[inline]
    pub(crate) fn new(family: Family, slots: u32, width: u32, stamped: bool) -> Option<Self> {
        let (tags, tail_bits) = match AnyCodec::new(family, slots, width, stamped)? {
            AnyCodec::Plain(codec) => (codec.tags(), 0),
            AnyCodec::Compact(codec) => (codec.tags(), 0),
            AnyCodec::Tailed(codec) => (codec.tags(), codec.tail_bits()),
        };
        Some(Self {
            family,
            slots: slots as u8,
            width: width as u8,
            stamped,
            tags: tags as u32,
            tail_bits: tail_bits as u8,
        })
    }

    /// For each number of slots, the scheme of this family with the longest fingerprints.
    pub(crate) fn widest(family: Family, stamped: bool) -> impl Iterator<Item = Self> {
        Plain::SLOTS.rev().filter_map(move |slots| {
            let width = match family {
                Family::Compact => Compact::with_slots(slots)?.lanes().width(),
                _ => u64::BITS / slots,
            };
            Self::new(family, slots, width, stamped)
        })
    }

    pub(crate) fn codec(&self) -> AnyCodec {
        AnyCodec::new(self.family, self.slots(), self.width(), self.stamped)
            .expect("`new` checked it")
    }

    pub(crate) fn family(&self) -> Family {
        self.family
    }

    pub(crate) fn slots(&self) -> u32 {
        self.slots.into()
    }

    pub(crate) fn width(&self) -> u32 {
        self.width.into()
    }

    /// Whether it is a window filter's.
    pub(crate) fn is_stamped(&self) -> bool {
        self.stamped
    }

    pub(crate) fn tags(&self) -> u64 {
        self.tags.into()
    }

    /// The length of a new entry's tail.
    pub(crate) fn tail_bits(&self) -> u32 {
        self.tail_bits.into()
    }

    /// How many different entries new keys can have.
    pub(crate) fn fingerprints(&self) -> u64 {
        self.tags() << self.tail_bits()
    }

    pub(crate) fn layout(&self) -> Layout {
        let fingerprint_bits = match self.family {
            Family::Compact => ((self.tags() + Tag::FIRST.0) as f64).log2(),
            _ => self.width.into(),
        };
        Layout {
            family: self.family(),
            bucket_slots: self.slots(),
            fingerprint_bits,
        }
    }
}
