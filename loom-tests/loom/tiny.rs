//! Filters of two or four buckets with two slots each, and keys that go where a model wants them.

use std::sync::Arc;

use crate::bucket::{Codec, Plain, Scheme, Side, Tag, Tail, Tailed};
use crate::growth::Growable;
use crate::key::KeyHash;
use crate::sizing::Settings;
use crate::table::{Geometry, Locate, StoredEntry, Table, TableOwner, View, read};

pub(crate) type Fixed = crate::table::Fixed<Plain>;

const SLOTS: u32 = 2;
/// Both layouts have this many bits of tag, so one key serves both.
const TAG_BITS: u32 = 16;
/// The tail of a new entry: what the tag and the sentinel bit leave of a slot.
pub(crate) const TAIL_BITS: u32 = u64::BITS / SLOTS - TAG_BITS - 1;
/// Half of the largest table that a growable filter can reach.
const MAX_HALF: u64 = 4;
/// Enough for a path through four buckets.
const MAX_KICKS: u32 = 12;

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
    let tags = (1 << TAG_BITS) - Tag::FIRST.0 as u128;
    let scaled = (nth as u128) << u64::BITS | (position as u128) << (u64::BITS - u8::BITS);
    KeyHash(scaled.div_ceil(tags) as u64)
}

fn tailed() -> Tailed {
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

fn geometry(half: u64) -> Geometry {
    Geometry {
        half,
        capacity: 2 * half * u64::from(SLOTS),
        crowded_below: 0,
        unit_weight: MAX_HALF / half,
        // With two buckets no path can help, and a longer search only multiplies the schedules.
        max_kicks: if half == 1 { SLOTS } else { MAX_KICKS },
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

    /// Adds an entry to a chosen bucket, before any race.
    fn put(&self, item: impl Locate, side: Side) {
        let view = self.view();
        let (table, place) = (view.table(), item.place(view.table()));
        let bucket = place.buckets.get(side);
        let word = read(bucket);
        assert!(table.codec().has_room(word));
        assert!(table.try_write(bucket, word, table.codec().add(word, place.entry)));
        table.counters().add(table.counts_of(place.entry));
    }
}

impl Tiny for Fixed {
    fn empty(half: u64) -> Arc<Self> {
        let codec = Plain::new(SLOTS, TAG_BITS).unwrap();
        Arc::new(Self::new(Table::new(codec, geometry(half)).unwrap()))
    }
}

impl Tiny for Growable {
    fn empty(half: u64) -> Arc<Self> {
        let settings = Settings {
            scheme: Scheme::Tailed(tailed()),
            rate: 1.0,
            max_load: 1.0,
            max_kicks: MAX_KICKS,
            first_half: half,
            max_half: MAX_HALF,
        };
        let table = Table::new(tailed(), geometry(half)).unwrap();
        Arc::new(Self::new(table, settings))
    }
}

/// As [`Tiny::with`], with a resize begun and no bucket migrated yet.
pub(crate) fn mid_resize(left: &[KeyHash], right: &[KeyHash]) -> Arc<Growable> {
    let filter = Growable::with(left, right);
    filter.start_resize();
    assert!(!filter.view().is_settled());
    filter
}
