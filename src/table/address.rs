//! From a hash, or from a stored entry, to two buckets. Saved filters depend on this: see
//! `docs/format.md`.
#![allow(unsafe_code, reason = "unchecked indexing")]

use std::hint::select_unpredictable;

use super::Table;
use super::stripe::Class;
use crate::bucket::{Codec, Entry, Pair, Side, Tag};
use crate::key::{KeyHash, draw};
use crate::memory::prefetch;
use crate::sync::AtomicU64;

/// 2^64 divided by the golden ratio.
const SCATTER: u64 = 0x9E37_79B9_7F4A_7C15;

/// An entry and its two buckets in one table.
#[derive(Clone, Copy)]
pub(crate) struct Place<'t> {
    pub(crate) entry: Entry,
    pub(crate) tag: Tag,
    pub(crate) buckets: Pair<&'t AtomicU64>,
}

impl Place<'_> {
    #[inline(always)]
    pub(crate) fn prefetch(self) {
        self.buckets.map(prefetch);
    }
}

/// An entry, and the index of either of its buckets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredEntry {
    pub(crate) entry: Entry,
    pub(crate) bucket: usize,
}

/// Whatever has a place in a table.
pub(crate) trait Locate: Copy {
    fn place<C: Codec>(self, table: &Table<C>) -> Place<'_>;
}

impl Locate for KeyHash {
    /// Reads the hash as a fraction, and draws from it first the tag, then the left bucket, then
    /// the tail. No two of them share hash bits, and no size need be a power of two.
    #[inline(always)]
    fn place<C: Codec>(self, table: &Table<C>) -> Place<'_> {
        let (tag, rest) = Tag::of(self, table.codec().tags());
        let left = draw(rest, table.half());
        let right = table.addressing().right_of(left.value, tag);
        let bucket = |index: u64| {
            debug_assert!(index < table.buckets().len() as u64);
            // SAFETY: a draw is below its bound, so `left` is below `half`; `right_of` then gives
            // less than `2 * half`, which is the number of buckets.
            unsafe { table.buckets().get_unchecked(index as usize) }
        };
        Place {
            entry: table.codec().entry(tag, left.rest),
            tag,
            buckets: Pair {
                left: bucket(left.value),
                right: bucket(right),
            },
        }
    }
}

impl Locate for StoredEntry {
    #[inline(always)]
    fn place<C: Codec>(self, table: &Table<C>) -> Place<'_> {
        let other = table.other_bucket(self);
        let indices = Pair {
            left: self.bucket.min(other),
            right: self.bucket.max(other),
        };
        Place {
            entry: self.entry,
            tag: table.codec().tag(self.entry),
            buckets: indices.map(|index| &table.buckets()[index]),
        }
    }
}

/// The arithmetic between a class's two buckets. A loop takes a copy, to keep it in registers.
#[derive(Clone, Copy)]
pub(super) struct Addressing {
    half: u64,
    /// A mask of the low index bits that come from doublings. Any factor 2 of `half` counts as one:
    /// with `half` 24, which is 3 doubled three times, it is `0b111`. Zero if entries have no
    /// tails.
    grown_bits: u64,
}

impl Addressing {
    /// How far the right bucket is from the left one. Below `half`, and when the table doubles it
    /// gains one low bit and keeps the others.
    #[inline(always)]
    fn offset(self, tag: Tag) -> u64 {
        // Squared, as offsets that are linear in the tag would lead kick paths round short cycles.
        draw(tag.0.wrapping_mul(tag.0).wrapping_mul(SCATTER), self.half).value
    }

    /// From an index in `0..half` to one in `half..2 * half`.
    ///
    /// The offset is added, modulo `half`, except that its grown bits are XORed. An addition could
    /// carry out of the bit that a doubling appends, and then the right bucket in the new table
    /// would be no child of the right bucket in the old one.
    #[inline(always)]
    fn right_of(self, left: u64, tag: Tag) -> u64 {
        let offset = self.offset(tag);
        // An XOR is a sum less its carries.
        let sum = left + offset - 2 * (left & offset & self.grown_bits);
        select_unpredictable(sum < self.half, sum + self.half, sum)
    }

    /// The inverse of [`Self::right_of`].
    #[inline(always)]
    fn left_of(self, right: u64, tag: Tag) -> u64 {
        let (offset, grown) = (self.offset(tag), self.grown_bits);
        let difference = (right ^ (offset & grown)) - (offset & !grown);
        select_unpredictable(
            difference < self.half,
            difference,
            difference.wrapping_sub(self.half),
        )
    }

    #[inline(always)]
    pub(super) fn side_of(self, bucket: usize) -> Side {
        Side::right_if(bucket as u64 >= self.half)
    }

    /// The other bucket of an entry with this tag, in `bucket`, which is on this side.
    #[inline(always)]
    pub(super) fn across(self, bucket: usize, side: Side, tag: Tag) -> usize {
        match side {
            Side::Left => self.right_of(bucket as u64, tag) as usize,
            Side::Right => self.left_of(bucket as u64, tag) as usize,
        }
    }
}

impl<C: Codec> Table<C> {
    #[inline(always)]
    fn half(&self) -> u64 {
        self.geometry().half
    }

    #[inline(always)]
    pub(super) fn addressing(&self) -> Addressing {
        let half = self.half();
        Addressing {
            half,
            grown_bits: if C::HAS_TAILS { (half - 1) & !half } else { 0 },
        }
    }

    #[inline(always)]
    pub(crate) fn side_of(&self, bucket: usize) -> Side {
        self.addressing().side_of(bucket)
    }

    #[inline(always)]
    pub(crate) fn other_bucket(&self, stored: StoredEntry) -> usize {
        self.addressing().across(
            stored.bucket,
            self.side_of(stored.bucket),
            self.codec().tag(stored.entry),
        )
    }

    /// The index of one of this table's buckets.
    #[inline(always)]
    pub(crate) fn index_of(&self, bucket: &AtomicU64) -> usize {
        (std::ptr::from_ref(bucket).addr() - self.buckets().as_ptr().addr())
            / size_of::<AtomicU64>()
    }

    /// Whether an entry that arrives from the smaller table goes to the child that its tail does
    /// not name.
    #[inline(always)]
    pub(crate) fn swaps_children(&self, side: Side, tag: Tag) -> bool {
        side == Side::Right && self.addressing().offset(tag) & 1 == 1
    }

    #[inline(always)]
    pub(super) fn class(&self, place: Place<'_>) -> Class {
        let left = self.index_of(place.buckets.left) as u64;
        let first_of_tag = place.tag.0.wrapping_mul(self.half());
        Class(first_of_tag.wrapping_add(left) as u32)
    }
}
