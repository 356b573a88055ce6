//! Arithmetic on all the equal-width fields of a word at once.

use super::Pair;

/// Where the lanes of a word lie. Lane 0 is the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lanes {
    /// The lowest bit of each lane.
    ones: u64,
    /// The highest bit of each lane.
    marks: u64,
    /// The lowest bit of the last lane.
    last_one: u64,
    /// The bits of one value: `2^width - 1`.
    value_mask: u64,
    width: u8,
    count: u8,
    /// How many bits lie below lane 0.
    start: u8,
}

/// One lane, as the position of its lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lane(u32);

/// Some lanes of a word, each marked by its highest bit. A longer prefix compares as greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LaneSet(pub(super) u64);

impl LaneSet {
    #[inline(always)]
    pub(crate) const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Each lane as a set of its own, lowest first.
    pub(super) fn each(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)))
            .take_while(|&rest| rest != 0)
            .map(|rest| Self(rest.isolate_lowest_one()))
    }

    /// Every bit from the bottom of the word to the top of the first lane in the set.
    #[inline(always)]
    const fn through_first(self) -> u64 {
        self.0 ^ self.0.wrapping_sub(1)
    }
}

impl Lanes {
    pub(super) const fn new(count: u32, width: u32, start: u32) -> Self {
        assert!(start + count * width <= u64::BITS);
        let mut ones = 0;
        let mut lane = 0;
        while lane < count {
            ones |= 1 << (start + lane * width);
            lane += 1;
        }
        Self {
            ones,
            marks: ones << (width - 1),
            last_one: 1 << ones.ilog2(),
            value_mask: (1 << width) - 1,
            width: width as u8,
            count: count as u8,
            start: start as u8,
        }
    }

    #[inline(always)]
    pub(crate) const fn count(&self) -> u32 {
        self.count as u32
    }

    #[inline(always)]
    pub(crate) const fn width(&self) -> u32 {
        self.width as u32
    }

    /// `value` in every lane.
    #[inline(always)]
    pub(super) const fn repeat(&self, value: u64) -> u64 {
        value.wrapping_mul(self.ones)
    }

    /// The bits of `value` that fit in a lane.
    #[inline(always)]
    pub(super) const fn truncate(&self, value: u64) -> u64 {
        value & self.value_mask
    }

    #[inline(always)]
    pub(super) const fn get(&self, word: u64, lane: Lane) -> u64 {
        self.truncate(word >> lane.0)
    }

    /// The value of each lane, from lane 0 up.
    #[inline(always)]
    pub(crate) fn values(self, word: u64) -> impl Iterator<Item = u64> {
        let mut rest = word >> self.start;
        (0..self.count).map(move |_| {
            let later = rest >> self.width;
            self.truncate(std::mem::replace(&mut rest, later))
        })
    }

    /// A 1 in each lane of `set`.
    #[inline(always)]
    pub(super) fn ones_in(&self, set: LaneSet) -> u64 {
        set.0 >> (self.width - 1)
    }

    /// The first lane of `set`, which must not be empty.
    #[inline(always)]
    pub(super) fn first(&self, set: LaneSet) -> Lane {
        Lane(set.0.trailing_zeros() + 1 - self.width())
    }

    /// Lane number `index`.
    #[inline(always)]
    pub(super) const fn nth(&self, index: u32) -> Lane {
        Lane(self.start as u32 + index * self.width())
    }

    /// Whether the last lane, and everything above it, is zero.
    #[inline(always)]
    pub(crate) fn last_is_zero(&self, word: u64) -> bool {
        word < self.last_one
    }

    /// Exactly the lanes that are not zero.
    ///
    /// With 4-bit lanes, `0x8030` gives `0x8080`: adding `0x7777` to the three low bits of each
    /// lane carries into its high bit unless they are all zero, and never out of the lane.
    #[inline(always)]
    pub(super) fn nonzero(&self, word: u64) -> LaneSet {
        let lows = self.marks - self.ones;
        LaneSet((((word & lows) + lows) | word) & self.marks)
    }

    /// Exactly the lanes that are zero.
    #[inline(always)]
    pub(super) fn zero(&self, word: u64) -> LaneSet {
        LaneSet(self.nonzero(word).0 ^ self.marks)
    }

    /// A set that is empty if no lane is zero, and otherwise starts with the first zero lane.
    ///
    /// Cheaper than [`Self::zero`], but the borrow may add lanes after the first: with 4-bit lanes,
    /// `0x5105` gives `0x0880`.
    #[inline(always)]
    pub(super) fn first_zero(&self, word: u64) -> LaneSet {
        LaneSet(word.wrapping_sub(self.ones) & !word & self.marks)
    }

    /// Whether a lane of either word is zero.
    #[inline(always)]
    pub(super) fn any_zero(&self, words: Pair<u64>) -> bool {
        self.first_zero(words.left).0 | self.first_zero(words.right).0 != 0
    }

    /// The lanes that hold at most `limit`. It and all the values must leave the high bit clear.
    #[inline(always)]
    pub(super) const fn at_most(&self, word: u64, limit: u64) -> LaneSet {
        LaneSet(((self.repeat(limit) | self.marks) - word) & self.marks)
    }

    /// The sum of all lanes, which must fit in one. A multiplication gathers it in the last lane.
    #[inline(always)]
    pub(super) fn sum(&self, word: u64) -> u64 {
        self.get(self.repeat(word >> self.start), self.nth(self.count() - 1))
    }

    /// Not `count_ones`, which is a dozen instructions on baseline x86-64.
    #[inline(always)]
    pub(super) fn len(&self, set: LaneSet) -> u32 {
        self.sum(self.ones_in(set)) as u32
    }

    /// The lanes that are missing from `set`, though the next one is in it.
    #[inline(always)]
    pub(super) fn gaps(&self, set: LaneSet) -> LaneSet {
        LaneSet((set.0 >> self.width) & self.marks & !set.0)
    }

    /// The bits of `word` above the last lane.
    #[inline(always)]
    pub(super) fn excess(&self, word: u64) -> u64 {
        word & (self.last_one << self.width).wrapping_neg()
    }

    /// Drops the first lane of `set`, and moves the later lanes down.
    #[inline(always)]
    pub(super) const fn delete(&self, word: u64, set: LaneSet) -> u64 {
        let (before, lowered) = (set.through_first() >> self.width, word >> self.width);
        // `word` within `before`, and `lowered` above it.
        lowered ^ ((word ^ lowered) & before)
    }

    /// Puts `value` in the first lane of `set`, and moves that lane and the later ones up.
    #[inline(always)]
    pub(super) const fn insert(&self, word: u64, set: LaneSet, value: u64) -> u64 {
        let one = set.0.isolate_lowest_one() >> (self.width - 1);
        // Adding `2^width - 1` more of the later lanes shifts them, in fewer instructions.
        let later = word & one.wrapping_neg();
        word.wrapping_add(later.wrapping_mul(self.value_mask))
            .wrapping_add(value * one)
    }
}
