//! The layouts of a window filter: a plain or tailed entry, under three bits that say how old it
//! is.

use std::hint::select_unpredictable;

use super::{Codec, Doubles, Entry, Lanes, Tag};

/// Names the generation in which an entry was last added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(u8);

impl Stamp {
    pub(crate) const BITS: u32 = 3;
    pub(crate) const COUNT: usize = 1 << Self::BITS;

    /// Generations take the stamps in turn.
    #[inline(always)]
    pub(crate) fn of_generation(number: u64) -> Self {
        Self((number % Self::COUNT as u64) as u8)
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u64).map(Self::of_generation)
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    #[inline(always)]
    pub(crate) fn on(entry: Entry, lanes: &Lanes) -> Self {
        Self((entry.0 >> shift(lanes)) as u8)
    }

    /// The entry with this stamp in place of its own.
    #[inline(always)]
    pub(crate) fn put_on(self, entry: Entry, lanes: &Lanes) -> Entry {
        Entry(entry.0 & !(u64::MAX << shift(lanes)) | u64::from(self.0) << shift(lanes))
    }
}

#[inline(always)]
fn shift(lanes: &Lanes) -> u32 {
    lanes.width() - Stamp::BITS
}

/// Some stamps, as one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StampSet(pub(crate) u8);

impl StampSet {
    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub(crate) fn contains(self, stamp: Stamp) -> bool {
        self.0 >> stamp.index() & 1 == 1
    }

    /// A quick test of whether [`drop_from`](Self::drop_from) may change a bucket. It is exact for
    /// the usual set of one stamp, but for placeholders.
    #[inline(always)]
    pub(crate) fn may_be_in(self, word: u64, codec: &impl Codec) -> bool {
        if !self.0.is_power_of_two() {
            return word != 0;
        }
        let lanes = codec.lanes();
        let in_every_lane = |stamp: u64| lanes.repeat(stamp << shift(lanes));
        let differences = (word ^ in_every_lane(self.0.trailing_zeros().into()))
            & in_every_lane(Stamp::COUNT as u64 - 1);
        lanes.zero(differences).0 & codec.occupied(word).0 != 0
    }

    /// The bucket without the entries that have these stamps. A placeholder stays.
    #[inline(always)]
    pub(crate) fn drop_from(self, word: u64, codec: &impl Codec) -> u64 {
        let lanes = codec.lanes();
        (0..lanes.count()).rev().fold(0, |kept, index| {
            let entry = codec.get(word, lanes.nth(index));
            // An empty lane comes before every entry here, and adding it to nothing gives nothing.
            let goes = self.contains(Stamp::on(entry, lanes)) & (entry != codec.placeholder());
            select_unpredictable(goes, kept, codec.add(kept, entry))
        })
    }
}

impl FromIterator<Stamp> for StampSet {
    fn from_iter<I: IntoIterator<Item = Stamp>>(stamps: I) -> Self {
        Self(
            stamps
                .into_iter()
                .fold(0, |set, stamp| set | 1 << stamp.index()),
        )
    }
}

/// A layout in which matching ignores the stamps.
#[derive(Clone, Copy)]
pub(crate) struct Stamped<C> {
    /// Its entries leave the stamp's bits clear.
    inner: C,
    /// Every bit but the stamps', in every lane.
    unstamped: u64,
}

impl<C: Codec> Stamped<C> {
    pub(crate) fn new(inner: C) -> Self {
        let stamps = inner
            .lanes()
            .repeat((Stamp::COUNT as u64 - 1) << shift(inner.lanes()));
        Self {
            inner,
            unstamped: !stamps,
        }
    }
}

impl<C: Codec> Codec for Stamped<C> {
    const HAS_TAILS: bool = C::HAS_TAILS;

    #[inline(always)]
    fn lanes(&self) -> &Lanes {
        self.inner.lanes()
    }

    #[inline(always)]
    fn tags(&self) -> u64 {
        self.inner.tags()
    }

    #[inline(always)]
    fn mismatches(&self, word: u64, key: Entry) -> u64 {
        self.inner.mismatches(word, key) & self.unstamped
    }

    /// With stamp 0.
    #[inline(always)]
    fn entry(&self, tag: Tag, spare: u64) -> Entry {
        self.inner.entry(tag, spare)
    }

    #[inline(always)]
    fn tag(&self, entry: Entry) -> Tag {
        self.inner.tag(Entry(entry.0 & self.unstamped))
    }

    #[inline(always)]
    fn placeholder(&self) -> Entry {
        self.inner.placeholder()
    }

    #[inline(always)]
    fn weight(&self, entry: Entry) -> u64 {
        self.inner.weight(entry)
    }

    #[inline(always)]
    fn total_weight(&self, word: u64) -> u64 {
        self.inner.total_weight(word)
    }

    #[inline(always)]
    fn is_moved(&self, word: u64) -> bool {
        self.inner.is_moved(word)
    }

    fn own_flaws(&self, word: u64) -> u64 {
        let bare = word & self.unstamped;
        self.inner.flaws(bare) | self.occupied(word).0 ^ self.occupied(bare).0
    }
}

impl<C: Doubles> Doubles for Stamped<C> {
    #[inline]
    fn split(&self, word: u64, swaps: impl Fn(Entry) -> bool) -> [u64; 2] {
        self.inner.split(word, swaps)
    }
}
