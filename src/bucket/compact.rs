//! The compact layouts, which spend no bits on the order of a bucket's entries.
//!
//! A tag is cut into a *high* part, one of a few values, and a *low* part that fills a lane. Lanes
//! are sorted by falling high, and the highs of the whole bucket are stored as one number, their
//! *rank* among all such sequences, in the bits below lane 0. Five slots with seven highs have 462
//! sequences, so 9 bits do the work of 14.

use super::ranks::{self, Change, LISTED_HIGHS};
use super::{Codec, Entry, Lane, LaneSet, Lanes, Pair, Tag};
use crate::masked::Masked;

#[derive(Clone, Copy)]
pub(crate) struct Compact {
    lanes: Lanes,
    tags: u64,
    /// For each rank, its highs, each in its own lane.
    highs_by_rank: Masked<&'static [u64]>,
    /// What look-ups do not need, kept out of the filter to keep that small.
    ranking: &'static Ranking,
}

struct Ranking {
    /// How many ranks there are.
    ranks: u64,
    reranker: Reranker,
}

/// How to find the rank after a change.
enum Reranker {
    /// By looking it up, in a list for each [`Change`].
    Listed([Masked<&'static [u16]>; 2]),
    /// From the highs, where the lists would outgrow the cache.
    Computed(fn(u64) -> u64),
}

macro_rules! compact {
    ($slots:literal slots, $low_bits:literal low bits, $highs:literal highs, $reranker:ident) => {{
        const RANK_BITS: u32 = u64::BITS - $slots * $low_bits;
        const LANES: Lanes = Lanes::new($slots, $low_bits, RANK_BITS);
        static HIGHS: [u64; 1 << RANK_BITS] = ranks::list_highs(&LANES);
        assert!(ranks::count(&LANES, $highs) <= 1 << RANK_BITS);
        static RANKING: Ranking = Ranking {
            ranks: ranks::count(&LANES, $highs),
            reranker: compact!($reranker, $highs),
        };
        Compact {
            lanes: LANES,
            tags: ($highs << $low_bits) - Tag::FIRST.0,
            highs_by_rank: Masked::from_static(&HIGHS),
            ranking: &RANKING,
        }
    }};
    (listed, $highs:literal) => {{
        assert!($highs <= LISTED_HIGHS);
        type List = [u16; (LISTED_HIGHS << RANK_BITS) as usize];
        static ADDS: List = ranks::list_changes(&LANES, &HIGHS, Change::Add);
        static TAKES: List = ranks::list_changes(&LANES, &HIGHS, Change::Take);
        Reranker::Listed([Masked::from_static(&ADDS), Masked::from_static(&TAKES)])
    }};
    (computed, $highs:literal) => {
        Reranker::Computed(|highs| ranks::rank_of(&LANES, highs))
    };
}

static LAYOUTS: [Compact; 6] = [
    compact!(8 slots, 7 low bits, 4 highs, listed),
    compact!(7 slots, 7 low bits, 12 highs, computed),
    compact!(6 slots, 9 low bits, 7 highs, listed),
    compact!(5 slots, 11 low bits, 7 highs, listed),
    compact!(4 slots, 14 low bits, 7 highs, listed),
    compact!(3 slots, 19 low bits, 8 highs, listed),
];

impl Compact {
    pub(crate) fn with_slots(slots: u32) -> Option<&'static Self> {
        LAYOUTS.iter().find(|codec| codec.lanes.count() == slots)
    }

    #[inline(always)]
    fn rank(&self, word: u64) -> u64 {
        word & self.highs_by_rank.mask()
    }

    #[inline(always)]
    fn highs(&self, word: u64) -> u64 {
        *self.highs_by_rank.get(word)
    }

    #[inline(always)]
    fn high(&self, entry: Entry) -> u64 {
        entry.0 >> self.lanes.width()
    }

    /// A word whose lanes are zero just where they hold the low part of `entry`.
    #[inline(always)]
    fn low_differences(&self, word: u64, entry: Entry) -> u64 {
        word ^ self.lanes.repeat(self.lanes.truncate(entry.0))
    }

    /// What to XOR onto `word` to give it the rank that it has after a change.
    #[inline(always)]
    fn rerank(&self, word: u64, change: Change, high: u64) -> u64 {
        match &self.ranking.reranker {
            Reranker::Listed(lists) => {
                (*lists[change as usize].get(word << LISTED_HIGHS.ilog2() | high)).into()
            }
            Reranker::Computed(rank_of) => {
                rank_of(ranks::changed(&self.lanes, self.highs(word), change, high))
                    ^ self.rank(word)
            }
        }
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
        // Going in before equal highs keeps the empty lanes, whose high is 0, at the end.
        let at = self.lanes.at_most(self.highs(word), self.high(entry));
        let lows = self.lanes.insert(word, at, self.lanes.truncate(entry.0));
        lows ^ self.rerank(word, Change::Add, self.high(entry))
    }

    #[inline(always)]
    fn take(&self, word: u64, at: LaneSet, key: Entry) -> u64 {
        self.lanes.delete(word, at) ^ self.rerank(word, Change::Take, self.high(key))
    }

    #[inline(always)]
    fn get(&self, word: u64, lane: Lane) -> Entry {
        let high = self.lanes.get(self.highs(word), lane);
        Entry(high << self.lanes.width() | self.lanes.get(word, lane))
    }

    #[inline(always)]
    fn slots(&self, word: u64) -> impl Iterator<Item = Entry> {
        let (lanes, highs) = (self.lanes, self.highs(word));
        lanes
            .values(highs)
            .zip(lanes.values(word))
            .map(move |(high, low)| Entry(high << lanes.width() | low))
    }

    #[inline(always)]
    fn differences(&self, word: u64, entry: Entry) -> u64 {
        self.low_differences(word, entry) | (self.highs(word) ^ self.lanes.repeat(self.high(entry)))
    }

    /// The lows alone rule out most keys, with no decoding.
    #[inline(always)]
    fn may_match(&self, words: Pair<u64>, key: Entry) -> bool {
        self.lanes
            .any_zero(words.map(|word| self.low_differences(word, key)))
    }

    #[inline(always)]
    fn own_flaws(&self, word: u64) -> u64 {
        (self.rank(word) >= self.ranking.ranks).into()
    }
}
