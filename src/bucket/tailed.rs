//! The tailed layouts, whose entries carry spare hash bits to spend when the table doubles.
//!
//! From its highest bit down, a lane has a tag, a tail, a sentinel 1, and zeros. With a 3-bit tail
//! an entry goes `tag 101 1`, `tag 01 10`, `tag 1 100`, `tag 1000`, and is then *spent*.

use std::hint::select_unpredictable;

use super::{Codec, Entry, LaneSet, Lanes, Pair, Plain, Side, Slot, Tag};

/// With less, the twins of spent entries would take over a table that keeps doubling.
const MIN_TAIL_BITS: u32 = 7;

/// Left in a bucket that has migrated. No bucket has this value, as its tag would be 0.
pub(crate) const MOVED: u64 = 1;

/// A layout whose table can double.
pub(crate) trait Doubles: Codec {
    /// The two buckets that this one becomes. An entry goes to the child that the first bit of its
    /// tail names, or to the other if `swaps` it. A spent entry goes to both.
    fn split(&self, word: u64, swaps: impl Fn(Entry) -> bool) -> [u64; 2];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tailed {
    lanes: Lanes,
    tags: u64,
    /// The lowest bit of the tag, in every lane.
    tag_ones: u64,
    /// The width of the tail and the sentinel together.
    tag_shift: u32,
}

/// The next `len` bits of a key's position, after those that chose its left bucket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tail {
    pub(crate) bits: u64,
    pub(crate) len: u32,
}

impl Tailed {
    pub(crate) fn new(slots: u32, bits: u32) -> Option<Self> {
        let lanes = *Plain::new(slots, bits)?.lanes();
        // Keys with one tag and one left bucket share both buckets. These widths keep such a group
        // from outnumbering its slots, up to 2^36 keys.
        let tag_bits = match slots {
            2 => 16,
            3 => 10,
            _ => 8,
        };
        Self::with_tags(
            lanes,
            (1 << tag_bits) - Tag::FIRST.0,
            bits.checked_sub(tag_bits)?,
        )
    }

    /// The same lanes, whose entries leave this many of their highest bits clear.
    pub(crate) fn reserving(self, bits: u32) -> Option<Self> {
        Self::with_tags(self.lanes, self.tags, self.tag_shift - bits)
    }

    fn with_tags(lanes: Lanes, tags: u64, tag_shift: u32) -> Option<Self> {
        (tag_shift > MIN_TAIL_BITS).then(|| Self {
            lanes,
            tags,
            tag_ones: lanes.repeat(1 << tag_shift),
            tag_shift,
        })
    }

    /// The length of a new entry's tail.
    #[inline(always)]
    pub(crate) fn tail_bits(&self) -> u32 {
        self.tag_shift - 1
    }

    /// With 3-bit tails, `tag 01 10` has one zero below its sentinel, so its tail is the two bits
    /// `01`.
    #[inline(always)]
    pub(crate) fn tail(&self, entry: Entry) -> Tail {
        let unused = entry.0.trailing_zeros() + 1;
        let len = self.tag_shift - unused;
        let bits = (entry.0 >> unused) & ((1 << len) - 1);
        Tail { bits, len }
    }

    #[inline(always)]
    pub(crate) fn with_tail(&self, tag: Tag, tail: Tail) -> Entry {
        Entry(tag.0 << self.tag_shift | (tail.bits << 1 | 1) << (self.tail_bits() - tail.len))
    }

    /// A mask of each lane's sentinel and the zeros below it.
    ///
    /// Subtracting 1 flips just those bits: `tag 0110` becomes `tag 0101`, and the XOR of the two
    /// is `0011`. An empty lane or a placeholder has no sentinel, so the tag's lowest bit is set
    /// first, to stop the borrow within the lane. The rest of such a tag is zero, which no key's
    /// is.
    #[inline(always)]
    fn unused(&self, word: u64) -> u64 {
        let stopped = word | self.tag_ones;
        stopped ^ (stopped - self.lanes.repeat(1))
    }

    /// Of the `found` entries whose tail is no longer than that of `key`, the longest.
    #[inline]
    fn longest(&self, words: Pair<u64>, found: Pair<LaneSet>, key: Entry) -> Option<Slot> {
        let weight = |slot: &Slot| self.weight(self.get_first(words.get(slot.side), slot.lanes));
        [Side::Left, Side::Right]
            .into_iter()
            .flat_map(|side| {
                found
                    .get(side)
                    .each()
                    .map(move |lanes| Slot { side, lanes })
            })
            .filter(|slot| weight(slot) >= self.weight(key))
            .min_by_key(weight)
    }
}

impl Doubles for Tailed {
    #[inline]
    fn split(&self, word: u64, swaps: impl Fn(Entry) -> bool) -> [u64; 2] {
        // With 3-bit tails these are `1000` and `1111`. A spent entry's field is just the first,
        // and `011 1` goes to child 0 as `11 10`.
        let first_bit = 1 << self.tail_bits();
        let field = 2 * first_bit - 1;
        let (mut first, mut second) = (0, 0);
        for entry in self.entries(word) {
            if entry.0 & field == first_bit {
                (first, second) = (self.add(first, entry), self.add(second, entry));
            } else {
                let shorter = Entry(entry.0 & !field | (entry.0 << 1) & field);
                let to_second = (entry.0 & first_bit != 0) != swaps(entry);
                first = select_unpredictable(to_second, first, self.add(first, shorter));
                second = select_unpredictable(to_second, self.add(second, shorter), second);
            }
        }
        [first, second]
    }
}

impl Codec for Tailed {
    const HAS_TAILS: bool = true;

    #[inline(always)]
    fn lanes(&self) -> &Lanes {
        &self.lanes
    }

    #[inline(always)]
    fn tags(&self) -> u64 {
        self.tags
    }

    #[inline(always)]
    fn mismatches(&self, word: u64, key: Entry) -> u64 {
        self.differences(word, key) & !self.unused(word)
    }

    /// Compares only the tags.
    #[inline(always)]
    fn may_match(&self, words: Pair<u64>, key: Entry) -> bool {
        let tags = !(self.tag_ones - self.lanes.repeat(1));
        self.lanes
            .any_zero(words.map(|word| self.differences(word, key) & tags))
    }

    /// The longest match. A shorter one may be the only entry of another key, whereas a key that
    /// loses a longer one is still matched by the entry that `key` leaves behind.
    #[inline(always)]
    fn best_match(&self, words: Pair<u64>, key: Entry) -> Option<Slot> {
        let found = words.map(|word| self.lanes.zero(self.mismatches(word, key)));
        self.longest(words, found, key)
    }

    #[inline(always)]
    fn entry(&self, tag: Tag, spare: u64) -> Entry {
        // Shifts the highest bits of `spare` in below the tag, and makes the last of them the
        // sentinel: with 3-bit tails, `1010...` gives `tag 101 1`. The remainder changes nothing,
        // but tells the compiler that one double shift will do.
        let both =
            (u128::from(tag.0) << u64::BITS | u128::from(spare)) << (self.tag_shift % u64::BITS);
        Entry((both >> u64::BITS) as u64 | 1)
    }

    #[inline(always)]
    fn tag(&self, entry: Entry) -> Tag {
        Tag(entry.0 >> self.tag_shift)
    }

    #[inline(always)]
    fn placeholder(&self) -> Entry {
        Entry(Tag::PLACEHOLDER.0 << self.tag_shift)
    }

    /// The value of the sentinel, the lowest set bit: 1 for `tag 101 1`, and 4 for `tag 1 100`.
    #[inline(always)]
    fn weight(&self, entry: Entry) -> u64 {
        entry.0.isolate_lowest_one()
    }

    #[inline(always)]
    fn total_weight(&self, word: u64) -> u64 {
        // Of its unused bits, only an entry's sentinel is set.
        self.lanes.sum(self.unused(word) & word)
    }

    #[inline(always)]
    fn is_moved(&self, word: u64) -> bool {
        word == MOVED
    }

    #[inline(always)]
    fn own_flaws(&self, word: u64) -> u64 {
        // Every bit below a tag. A lane in use needs one of those, and a tag of 2 or more.
        let fields = self.tag_ones - self.lanes.repeat(1);
        let with_sentinel = self.lanes.nonzero(word & fields);
        let with_key_tag = self.lanes.nonzero(word & !(fields | self.tag_ones));
        let malformed = self.occupied(word).0 ^ (with_sentinel.0 & with_key_tag.0);
        malformed | self.lanes.excess(word)
    }
}
