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
    ranks: u64,
    /// For each rank, its tops, each in its own lane.
    tops_by_rank: Masked<&'static [u64]>,
    /// Compiled for each layout: with constant shifts they are half as long.
    add: fn(u64, u64, Entry) -> u64,
    take: fn(u64, u64, LaneSet) -> u64,
}

macro_rules! compact {
    ($slots:literal slots, $low_bits:literal low bits, $tops:literal tops) => {{
        type Layout = Shape<$slots, $low_bits>;
        static TOPS: [u64; 1 << Layout::RANK_BITS] = Layout::list_tops();
        Layout::codec($tops, &TOPS)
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

/// A compact layout, as the compiler knows it.
struct Shape<const SLOTS: u32, const LOW_BITS: u32>;

impl<const SLOTS: u32, const LOW_BITS: u32> Shape<SLOTS, LOW_BITS> {
    const RANK_BITS: u32 = u64::BITS - SLOTS * LOW_BITS;
    const LANES: Lanes = Lanes::new(SLOTS, LOW_BITS, Self::RANK_BITS);
    const FIRST_ROW: usize = MAX_SLOTS - SLOTS as usize;

    const fn codec(tops: usize, list: &'static [u64]) -> Compact {
        let ranks = RANK_TERMS[Self::FIRST_ROW][tops] as u64;
        assert!(ranks <= list.len() as u64);
        Compact {
            lanes: Self::LANES,
            tags: ((tops as u64) << LOW_BITS) - Tag::FIRST.0,
            ranks,
            tops_by_rank: Masked::from_static(list),
            add: Self::add,
            take: Self::take,
        }
    }

    /// The first `N` falling sequences in order of rank: 000, 100, 110, 111, 200, 210 and so on.
    const fn list_tops<const N: usize>() -> [u64; N] {
        let mut list = [0; N];
        let mut rank = 1;
        while rank < N {
            // Raise the last lane that is below the one before it, and clear those after it.
            let tops = list[rank - 1];
            let steps = tops ^ (tops << LOW_BITS);
            let mut shift = u64::BITS - LOW_BITS;
            while shift > Self::RANK_BITS && steps >> shift == 0 {
                shift -= LOW_BITS;
            }
            list[rank] = (tops & (u64::MAX >> (u64::BITS - shift - LOW_BITS))) + (1 << shift);
            rank += 1;
        }
        list
    }

    fn add(word: u64, tops: u64, entry: Entry) -> u64 {
        let (lanes, top) = (Self::LANES, entry.0 >> LOW_BITS);
        // Going in before equal tops keeps the empty lanes, whose top is 0, at the end.
        let at = lanes.at_most(tops, top);
        let lows = lanes.insert(word, at, lanes.truncate(entry.0));
        Self::pack(lows, lanes.insert(tops, at, top))
    }

    fn take(word: u64, tops: u64, at: LaneSet) -> u64 {
        Self::pack(Self::LANES.delete(word, at), Self::LANES.delete(tops, at))
    }

    /// The lanes of `lows` over the rank of `tops`.
    #[inline(always)]
    fn pack(lows: u64, tops: u64) -> u64 {
        let term = |index: u32| {
            let top = Self::LANES.get(tops, Self::LANES.nth(index)) as usize % MAX_TOPS;
            u64::from(RANK_TERMS[Self::FIRST_ROW + index as usize][top])
        };
        (lows >> Self::RANK_BITS << Self::RANK_BITS) + (0..SLOTS).map(term).sum::<u64>()
    }
}

impl Compact {
    pub(crate) fn with_slots(slots: u32) -> Option<Self> {
        LAYOUTS.iter().find(|codec| codec.lanes.count() == slots).copied()
    }

    #[inline(always)]
    fn tops(&self, word: u64) -> u64 {
        *self.tops_by_rank.get(word)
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
        (self.add)(word, self.tops(word), entry)
    }

    #[inline(always)]
    fn take(&self, word: u64, at: LaneSet) -> u64 {
        (self.take)(word, self.tops(word), at)
    }

    #[inline(always)]
    fn get(&self, word: u64, lane: Lane) -> Entry {
        let top = self.lanes.get(self.tops(word), lane);
        Entry(top << self.lanes.width() | self.lanes.get(word, lane))
    }

    #[inline(always)]
    fn differences(&self, word: u64, entry: Entry) -> u64 {
        let lows = word ^ self.lanes.repeat(self.lanes.truncate(entry.0));
        let tops = self.tops(word) ^ self.lanes.repeat(entry.0 >> self.lanes.width());
        lows | tops
    }

    #[inline(always)]
    fn is_well_formed(&self, word: u64) -> bool {
        word & self.tops_by_rank.mask() < self.ranks
    }
}
