//! The plain layouts: one tag to a lane.

use std::ops::RangeInclusive;

use super::{Codec, Lanes, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Plain {
    lanes: Lanes,
    tags: u64,
}

impl Plain {
    pub(crate) const SLOTS: RangeInclusive<u32> = 2..=8;
    /// Fewer bits give too few offsets for a large table to fill.
    pub(crate) const BITS: RangeInclusive<u32> = 8..=32;

    pub(crate) fn new(slots: u32, bits: u32) -> Option<Self> {
        let fits =
            Self::SLOTS.contains(&slots) && Self::BITS.contains(&bits) && slots * bits <= u64::BITS;
        fits.then(|| Self {
            lanes: Lanes::new(slots, bits, 0),
            tags: (1 << bits) - Tag::FIRST.0,
        })
    }

    /// The same lanes, whose entries leave this many of their highest bits clear.
    pub(crate) fn reserving(self, bits: u32) -> Option<Self> {
        let bits = self.lanes.width() - bits;
        Self::BITS.contains(&bits).then(|| Self {
            tags: (1 << bits) - Tag::FIRST.0,
            ..self
        })
    }
}

impl Codec for Plain {
    #[inline(always)]
    fn lanes(&self) -> &Lanes {
        &self.lanes
    }

    #[inline(always)]
    fn tags(&self) -> u64 {
        self.tags
    }

    #[inline(always)]
    fn own_flaws(&self, word: u64) -> u64 {
        self.lanes.excess(word)
    }
}
