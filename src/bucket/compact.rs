//! The compact layouts, which spend no bits on the order of a bucket's entries.
//!
//! A tag is cut into a *top*, one of a few values, and a *low* part that fills a lane. Lanes are
//! sorted by falling top, and the tops of the whole bucket are stored as one number, their *rank*
//! among all such sequences, in the bits below lane 0. Five slots with seven tops have 462
//! sequences, so 9 bits do the work of 14.

use super::{Codec, Entry, Lane, LaneSet, Lanes, Tag};
use crate::masked::Masked;

const MAX_SLOTS: usize = 8;
const MAX_TOPS: usize = 16;

/// What each top adds to the rank in one lane.
type RankTerms = [u16; MAX_TOPS];

/// The combinatorial number system. In the row that is `n`th from the end, top `t` has the number
/// of falling sequences of `n` values below `t`.
static RANK_TERMS: [RankTerms; MAX_SLOTS] = {
    let mut rows = [[0u16; MAX_TOPS]; MAX_SLOTS];
    let mut row = MAX_SLOTS;
    while row > 0 {
        row -= 1;
        let mut top = 1;
        while top < MAX_TOPS {
            let shorter = if row + 1 == MAX_SLOTS {
                1
            } else {
                rows[row + 1][top]
            };
            // Terms that saturate belong to no layout.
            rows[row][top] = rows[row][top - 1].saturating_add(shorter);
            top += 1;
        }
    }
    rows
};

#[derive(Clone, Copy)]
pub(crate) struct Compact {
    lanes: Lanes,
    tags: u64,
    /// For each rank, its tops, each in its own lane.
    tops_by_rank: Masked<&'static [u64]>,
    /// One row for each lane.
    rank_terms: &'static [RankTerms],
    ranks: u64,
}

macro_rules! compact {
    ($slots:literal slots, $low_bits:literal low bits, $tops:literal tops) => {{
        const RANK_BITS: u32 = u64::BITS - $slots * $low_bits;
        static TOPS: [u64; 1 << RANK_BITS] = list_tops($slots, $low_bits, RANK_BITS);
        Compact::new(
            Lanes::new($slots, $low_bits, RANK_BITS),
            $slots,
            $low_bits,
            $tops,
            &TOPS,
        )
    }};
}

static LAYOUTS: [Compact; 6] = [
    compact!(8 slots, 7 low bits, 4 tops),
    compact!(7 slots, 7 low bits, 12 tops),
    compact!(6 slots, 9 low bits, 7 tops),
    compact!(5 slots, 11 low bits, 7 tops),
    compact!(4 slots, 14 low bits, 7 tops),
    compact!(3 slots, 19 low bits, 8 tops),
];

/// The first `N` falling sequences in order of rank: 000, 100, 110, 111, 200, 210 and so on.
const fn list_tops<const N: usize>(slots: u32, width: u32, start: u32) -> [u64; N] {
    let mask = (1 << width) - 1;
    let mut list = [0; N];
    let mut rank = 1;
    while rank < N {
        // Raise the last lane that is below the one before it, and clear those after it.
        let tops = list[rank - 1];
        let mut shift = start + (slots - 1) * width;
        while shift > start && (tops >> shift) & mask == (tops >> (shift - width)) & mask {
            shift -= width;
        }
        list[rank] = (tops & (u64::MAX >> (u64::BITS - shift - width))) + (1 << shift);
        rank += 1;
    }
    list
}

impl Compact {
    const fn new(
        lanes: Lanes,
        slots: usize,
        width: u32,
        tops: usize,
        list: &'static [u64],
    ) -> Self {
        let rank_terms = RANK_TERMS.split_at(MAX_SLOTS - slots).1;
        let ranks = rank_terms[0][tops] as u64;
        assert!(ranks <= list.len() as u64);
        Self {
            lanes,
            tags: ((tops as u64) << width) - Tag::FIRST.0,
            tops_by_rank: Masked::from_static(list),
            rank_terms,
            ranks,
        }
    }

    pub(crate) fn with_slots(slots: u32) -> Option<Self> {
        LAYOUTS
            .iter()
            .find(|codec| codec.lanes.count() == slots)
            .copied()
    }

    #[inline(always)]
    fn tops(&self, word: u64) -> u64 {
        *self.tops_by_rank.get(word)
    }

    #[inline(always)]
    fn top(&self, entry: Entry) -> u64 {
        entry.0 >> self.lanes.width()
    }

    /// The lanes of `lows` over the rank of `tops`.
    #[inline(always)]
    fn pack(&self, lows: u64, tops: u64) -> u64 {
        let rank_mask = self.tops_by_rank.mask();
        let mut tops = tops >> rank_mask.trailing_ones();
        let mut rank = 0;
        for terms in self.rank_terms {
            rank += u64::from(terms[tops as usize % MAX_TOPS]);
            tops >>= self.lanes.width();
        }
        lows & !rank_mask | rank
    }
}

impl Codec for Compact {
    #[inline(always)]
    fn lanes(&self) -> &Lanes {
        &self.lanes
    }

    #[inline(always)]
    fn tags(&self) -> u64 {
        self.tags
    }

    #[inline(always)]
    fn add(&self, word: u64, entry: Entry) -> u64 {
        let (lanes, tops, top) = (&self.lanes, self.tops(word), self.top(entry));
        // Going in before equal tops keeps the empty lanes, whose top is 0, at the end.
        let at = lanes.at_most(tops, top);
        let lows = lanes.insert(word, at, lanes.truncate(entry.0));
        self.pack(lows, lanes.insert(tops, at, top))
    }

    #[inline(always)]
    fn take(&self, word: u64, at: LaneSet) -> u64 {
        let tops = self.lanes.delete(self.tops(word), at);
        self.pack(self.lanes.delete(word, at), tops)
    }

    #[inline(always)]
    fn get(&self, word: u64, lane: Lane) -> Entry {
        let top = self.lanes.get(self.tops(word), lane);
        Entry(top << self.lanes.width() | self.lanes.get(word, lane))
    }

    #[inline(always)]
    fn differences(&self, word: u64, entry: Entry) -> u64 {
        let lows = word ^ self.lanes.repeat(self.lanes.truncate(entry.0));
        let tops = self.tops(word) ^ self.lanes.repeat(self.top(entry));
        lows | tops
    }

    #[inline(always)]
    fn is_well_formed(&self, word: u64) -> bool {
        word & self.tops_by_rank.mask() < self.ranks
    }
}
