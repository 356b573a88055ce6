//! Bucket layouts: pure functions of a `u64`, which know nothing of atomics.
//!
//! In every layout the entries fill the lowest lanes, with no gaps. So the zero word is an empty
//! bucket, and a bucket has room just when its last lane is empty.

mod compact;
mod lanes;
mod layout;
mod pair;
mod plain;
mod ranks;
mod stamped;
mod tailed;

pub(crate) use self::compact::Compact;
pub(crate) use self::lanes::{Lane, LaneSet, Lanes};
pub(crate) use self::layout::{AnyCodec, Scheme};
pub use self::layout::{Family, Layout};
pub(crate) use self::pair::{Pair, Side};
pub(crate) use self::plain::Plain;
pub(crate) use self::stamped::{Stamp, StampSet, Stamped};
pub(crate) use self::tailed::{Doubles, MOVED, Tail, Tailed};

use crate::key::{KeyHash, draw};

/// The part of a key's hash that ties its two buckets together, and chooses its stripe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tag(pub(crate) u64);

impl Tag {
    /// Keeps the slot of an entry in flight. Tag 0 is an empty slot.
    const PLACEHOLDER: Self = Self(1);
    /// The lowest tag that a key can have.
    pub(crate) const FIRST: Self = Self(2);

    /// A key's tag in a layout that has this many, and the unused part of its hash.
    #[inline(always)]
    pub(crate) fn of(hash: KeyHash, tags: u64) -> (Self, u64) {
        let tag = draw(hash.0, tags);
        (Self(tag.value + Self::FIRST.0), tag.rest)
    }
}

/// What one slot holds: a tag and, in a growable filter, a tail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry(u64);

impl Entry {
    const EMPTY: Self = Self(0);
}

/// One slot of a key's two buckets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub(crate) side: Side,
    /// The slot is the first lane of this set.
    pub(crate) lanes: LaneSet,
}

/// How entries are packed into a bucket word. The defaults suit one whole entry to a lane.
pub(crate) trait Codec: Copy + Send + Sync + 'static {
    /// Whether entries have tails, so that one may match more keys than another.
    const HAS_TAILS: bool = false;

    fn lanes(&self) -> &Lanes;

    /// How many tags keys can have, from [`Tag::FIRST`] up.
    fn tags(&self) -> u64;

    /// The bucket with `entry` added. It must have room.
    #[inline(always)]
    fn add(&self, word: u64, entry: Entry) -> u64 {
        word << self.lanes().width() | entry.0
    }

    /// The bucket without the first lane of `lanes`, whose entry matches `key`.
    #[inline(always)]
    fn take(&self, word: u64, lanes: LaneSet, _key: Entry) -> u64 {
        self.lanes().delete(word, lanes)
    }

    #[inline(always)]
    fn get(&self, word: u64, lane: Lane) -> Entry {
        Entry(self.lanes().get(word, lane))
    }

    /// The entry in the first lane of `lanes`.
    #[inline(always)]
    fn get_first(&self, word: u64, lanes: LaneSet) -> Entry {
        self.get(word, self.lanes().first(lanes))
    }

    /// A word whose lanes are zero just where the bucket holds exactly `entry`.
    #[inline(always)]
    fn differences(&self, word: u64, entry: Entry) -> u64 {
        word ^ self.lanes().repeat(entry.0)
    }

    /// A word whose lanes are zero just where an entry could be that of the key with entry `key`.
    #[inline(always)]
    fn mismatches(&self, word: u64, key: Entry) -> u64 {
        self.differences(word, key)
    }

    /// The slot that a remove of `key` must take. Among equals, the left bucket comes first.
    #[inline(always)]
    fn best_match(&self, words: Pair<u64>, key: Entry) -> Option<Slot> {
        first_slot(words.map(|word| self.lanes().first_zero(self.mismatches(word, key))))
    }

    /// The slot of the one entry that matches `key`. `None` if there is none, or may be more.
    #[inline(always)]
    fn only_match(&self, words: Pair<u64>, key: Entry) -> Option<Slot> {
        let found = words.map(|word| self.lanes().first_zero(self.mismatches(word, key)));
        // One bit for each match: the shift keeps those of the two buckets apart.
        let marks = found.left.0 | found.right.0 >> 1;
        marks.is_power_of_two().then_some(Slot {
            side: Side::right_if(found.left.is_empty()),
            lanes: LaneSet(found.left.0 | found.right.0),
        })
    }

    /// The entry of a new key. `spare` has the unused bits of its hash, highest first.
    #[inline(always)]
    fn entry(&self, tag: Tag, _spare: u64) -> Entry {
        Entry(tag.0)
    }

    #[inline(always)]
    fn tag(&self, entry: Entry) -> Tag {
        Tag(entry.0)
    }

    /// What keeps a slot for an entry that is being moved. It matches no key.
    #[inline(always)]
    fn placeholder(&self) -> Entry {
        Entry(Tag::PLACEHOLDER.0)
    }

    /// Whether an entry with a short tail has no match, yet may be the same key as an entry there.
    #[inline(always)]
    fn covers_a_longer_entry(&self, words: Pair<u64>, entry: Entry) -> bool {
        let sentinel = self.weight(entry);
        let agree_above_it = |other: Entry| other.0 ^ entry.0 < 2 * sentinel;
        let covers = |word| {
            self.slots(word)
                .fold(false, |any, other| any | agree_above_it(other))
        };
        sentinel > 1 && covers(words.left) | covers(words.right) && !self.matches(words, entry)
    }

    /// How many times more keys `entry` matches than a new entry does.
    #[inline(always)]
    fn weight(&self, _entry: Entry) -> u64 {
        1
    }

    #[inline(always)]
    fn total_weight(&self, word: u64) -> u64 {
        self.len(word).into()
    }

    /// Whether this word says that its bucket has migrated to a larger table.
    #[inline(always)]
    fn is_moved(&self, _word: u64) -> bool {
        false
    }

    /// Whether either of these buckets has migrated, and so is no longer the truth.
    #[inline(always)]
    fn has_moved(&self, words: Pair<u64>) -> bool {
        self.is_moved(words.left) || self.is_moved(words.right)
    }

    /// Not zero if the word breaks a rule that is this layout's own.
    fn own_flaws(&self, word: u64) -> u64;

    /// Zero just if a table at rest could hold this word. A number, so that a loop can gather the
    /// flaws of many words without a branch.
    #[inline(always)]
    fn flaws(&self, word: u64) -> u64 {
        let gaps = self.lanes().gaps(self.occupied(word));
        self.own_flaws(word) | gaps.0 | self.find(word, self.placeholder()).0
    }

    /// A number that is larger for a bucket with more entries.
    #[inline(always)]
    fn fill(&self, word: u64) -> u64 {
        self.differences(word, Entry::EMPTY)
    }

    #[inline(always)]
    fn occupied(&self, word: u64) -> LaneSet {
        self.lanes().nonzero(self.fill(word))
    }

    #[inline(always)]
    fn len(&self, word: u64) -> u32 {
        self.lanes().len(self.occupied(word))
    }

    #[inline(always)]
    fn has_room(&self, word: u64) -> bool {
        // The first test is enough to tell most full buckets, and in a compact layout needs no
        // table.
        self.lanes().last_is_zero(word) && self.lanes().last_is_zero(self.fill(word))
    }

    #[inline(always)]
    fn entries(&self, word: u64) -> impl Iterator<Item = Entry> + Clone {
        (0..self.len(word)).map(move |index| self.get(word, self.lanes().nth(index)))
    }

    /// What every slot holds, empty or not. Quicker than [`entries`](Self::entries).
    #[inline(always)]
    fn slots(&self, word: u64) -> impl Iterator<Item = Entry> {
        self.lanes().values(word).map(Entry)
    }

    /// A set that starts with the first lane that holds exactly `entry`, if any does.
    #[inline(always)]
    fn find(&self, word: u64, entry: Entry) -> LaneSet {
        self.lanes().first_zero(self.differences(word, entry))
    }

    /// The bucket with one copy of `entry` taken out, if it has one.
    #[inline(always)]
    fn without(&self, word: u64, entry: Entry) -> Option<u64> {
        let lanes = self.find(word, entry);
        (!lanes.is_empty()).then(|| self.take(word, lanes, entry))
    }

    /// The bucket with one copy of `old` changed to `new`, if it has one.
    #[inline(always)]
    fn replace(&self, word: u64, old: Entry, new: Entry) -> Option<u64> {
        self.without(word, old).map(|rest| self.add(rest, new))
    }

    #[inline(always)]
    fn matches(&self, words: Pair<u64>, key: Entry) -> bool {
        self.lanes()
            .any_zero(words.map(|word| self.mismatches(word, key)))
    }

    /// Always `true` if [`matches`](Self::matches) is, and seldom otherwise. It may be quicker.
    #[inline(always)]
    fn may_match(&self, words: Pair<u64>, key: Entry) -> bool {
        self.matches(words, key)
    }

    #[inline(always)]
    fn holds_exactly(&self, words: Pair<u64>, entry: Entry) -> bool {
        self.lanes()
            .any_zero(words.map(|word| self.differences(word, entry)))
    }

    #[inline(always)]
    fn count_matches(&self, words: Pair<u64>, key: Entry) -> u32 {
        let lanes = self.lanes();
        let counts = words.map(|word| lanes.len(lanes.zero(self.mismatches(word, key))));
        counts.left + counts.right
    }
}

/// As a rule the side with fewer entries, and in a tie the left, which evens the load better than a
/// coin would. Only a guess: it may be full though the other is not.
#[inline(always)]
pub(crate) fn emptier(words: Pair<u64>) -> Side {
    // As a number, a bucket with fewer entries is nearly always under a sixteenth of the other.
    // Rounding up keeps an empty bucket under it; a sum that wraps only picks the left.
    Side::right_if(words.right < words.left.wrapping_add(15) >> 4)
}

/// The first lane of the left set, or else of the right one.
#[inline(always)]
fn first_slot(found: Pair<LaneSet>) -> Option<Slot> {
    let side = Side::right_if(found.left.is_empty());
    let lanes = found.get(side);
    // Testing `lanes` instead would compile to a branch on the side.
    (found.left.0 | found.right.0 != 0).then_some(Slot { side, lanes })
}
