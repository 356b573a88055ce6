//! Filters of two or four buckets with two slots each, and keys that go where a model wants them.

use std::sync::Arc;

use crate::bucket::{Codec, Family, Plain, Scheme, Side, Tag, Tail, Tailed};
use crate::calls::Calls;
use crate::key::KeyHash;
use crate::sizing::Settings;
use crate::stash::{Budget, Holding, NO_BUDGET, Stash, StashedKey};
use crate::table::{Geometry, Locate, StoredEntry, Table, TableOwner, View, read};

pub(crate) type Fixed = crate::table::Fixed<Plain>;
pub(crate) type Growable = crate::growth::Growable<Tailed>;

pub(crate) const SLOTS: u32 = 2;
/// Both layouts have this many bits of tag, so one key serves both.
pub(crate) const TAG_BITS: u32 = 16;
const TAGS: u64 = (1 << TAG_BITS) - Tag::FIRST.0;
/// The tail of a new entry: what the tag and the sentinel bit leave of a slot.
pub(crate) const TAIL_BITS: u32 = u64::BITS / SLOTS - TAG_BITS - 1;
/// Half of the largest table that a growable filter can reach.
const MAX_HALF: u64 = 4;
/// Enough for a path through four buckets.
const MAX_KICKS: u32 = 12;
const MAX_STASHED_KEYS: u64 = 16;

/// The key that most models follow.
pub(crate) const P: KeyHash = key(0, 0b0100_0000);
/// Has the tag of `P`, and its buckets at every size, but another tail.
pub(crate) const NEAR_P: KeyHash = key(0, 0b0100_0001);
pub(crate) const A: KeyHash = key(1, 0b0100_0000);
pub(crate) const B: KeyHash = key(2, 0b1100_0000);
pub(crate) const C: KeyHash = key(3, 0b1000_0000);
pub(crate) const D: KeyHash = key(4, 0b0000_0000);

/// The key with the `nth` tag. The bits of `position` choose its left bucket, and then its tail.
pub(crate) const fn key(nth: u16, position: u8) -> KeyHash {
    let scaled = (nth as u128) << u64::BITS | (position as u128) << (u64::BITS - u8::BITS);
    KeyHash(scaled.div_ceil(TAGS as u128) as u64)
}

pub(crate) fn tailed() -> Tailed {
    Tailed::new(SLOTS, u64::BITS / SLOTS).unwrap()
}

/// The entry of `key` in a growable filter of two buckets, cut to a tail of `len` bits.
pub(crate) fn shortened(filter: &Growable, key: KeyHash, len: u32) -> StoredEntry {
    let (codec, entry) = (tailed(), key.place(filter.view().table()).entry);
    let bits = codec.tail(entry).bits >> (codec.tail_bits() - len);
    StoredEntry {
        entry: codec.with_tail(codec.tag(entry), Tail { bits, len }),
        bucket: 0,
    }
}

pub(crate) fn geometry(half: u64) -> Geometry {
    Geometry {
        half,
        capacity: 2 * half * u64::from(SLOTS),
        // A copy goes to the stash only if its key is there already, or it finds no room.
        max_duplicates: u64::MAX,
        max_matches: u32::MAX,
        unit_weight: MAX_HALF / half,
        // With two buckets no path can help, and a longer search only multiplies the schedules.
        max_kicks: if half == 1 { SLOTS } else { MAX_KICKS },
    }
}

pub(crate) fn copies_of(hash: KeyHash, copies: u32) -> StashedKey {
    let homeless = false;
    StashedKey {
        hash,
        holding: Holding { copies, homeless },
    }
}

/// It has one shard, and serves both layouts.
pub(crate) fn empty_stash() -> Stash {
    Stash::new(TAGS, MAX_STASHED_KEYS, Budget::new(NO_BUDGET, 0))
}

/// A table with `half` buckets a side, and a stash.
pub(crate) fn empty_contents<C: Codec>(codec: C, half: u64) -> crate::table::Fixed<C> {
    crate::table::Fixed {
        table: Table::new(codec, geometry(half)).unwrap(),
        stash: empty_stash(),
    }
}

pub(crate) fn growable_settings(first_half: u64, stamped: bool) -> Settings {
    Settings {
        scheme: Scheme::new(Family::Tailed, SLOTS, u64::BITS / SLOTS, stamped).unwrap(),
        rate: 1.0,
        // Outweighs the slack that leaves so small a table no capacity.
        max_load: 100.0,
        max_kicks: MAX_KICKS,
        first_half,
        max_half: MAX_HALF,
        budget: NO_BUDGET,
    }
}

pub(crate) trait Tiny: TableOwner + Send + Sync + 'static {
    /// With `half` buckets a side.
    fn empty(half: u64) -> Arc<Self>;

    /// A filter of one left and one right bucket, which all keys share.
    fn with(left: &[KeyHash], right: &[KeyHash]) -> Arc<Self> {
        let filter = Self::empty(1);
        left.iter().for_each(|&key| filter.put(key, Side::Left));
        right.iter().for_each(|&key| filter.put(key, Side::Right));
        filter
    }

    /// As [`with`](Self::with), and with one copy in the stash for each of `stashed`.
    fn with_stashed(stashed: &[KeyHash], left: &[KeyHash], right: &[KeyHash]) -> Arc<Self> {
        let filter = Self::with(left, right);
        stashed.iter().for_each(|&key| filter.put_in_stash(key));
        filter
    }

    fn put_in_stash(&self, key: KeyHash) {
        self.stash().add(copies_of(key, 1)).unwrap();
    }

    /// Replaces a stashed copy by an entry, as an insert does that passed the stash before the key
    /// came there, followed by a remove.
    fn replace_stashed_copy(&self, key: KeyHash) {
        self.put(key, Side::Left);
        assert!(self.remove(key));
    }

    /// Adds an entry to a chosen bucket, which nobody else is writing to.
    fn put(&self, item: impl Locate, side: Side) {
        let view = self.view();
        let (table, place) = (view.table(), item.place(view.table()));
        let (codec, words) = (table.codec(), place.buckets.map(read));
        let (bucket, word) = (place.buckets.get(side), words.get(side));
        assert!(codec.has_room(word));
        assert!(table.try_write(bucket, word, codec.add(word, place.entry)));
        table.counters().added(table.amount_of(place.entry));
        if codec.matches(words, place.entry) {
            table.counters().add_duplicates(1);
        }
    }
}

impl Tiny for Fixed {
    fn empty(half: u64) -> Arc<Self> {
        Arc::new(empty_contents(Plain::new(SLOTS, TAG_BITS).unwrap(), half))
    }
}

impl Tiny for Growable {
    fn empty(half: u64) -> Arc<Self> {
        let contents = empty_contents(tailed(), half);
        Arc::new(Self::new(contents, growable_settings(half, false)))
    }
}

/// As [`Tiny::with`], with a resize begun and no bucket migrated yet.
pub(crate) fn mid_resize(left: &[KeyHash], right: &[KeyHash]) -> Arc<Growable> {
    let filter = Growable::with(left, right);
    filter.start_resize();
    assert!(!filter.view().is_settled());
    filter
}
