//! Carrying entries into a growable table of any other size, to merge or to shrink.
//!
//! An entry's left bucket and tail say that its key lies in one *cell* of the range from 0 to 1: a
//! table has `half << len` cells for tails of length `len`. In the other table the entry becomes
//! the cells that cover that one. All but one of them are twins.

use std::ops::RangeInclusive;

use crate::bucket::{Codec, Pair, Tail, Tailed};
use crate::table::{StoredEntry, Table};

/// Where a cell straddles two, this many bits of tail may be given up to avoid a twin.
const MAX_BITS_FOR_A_TWIN: u32 = 2;

/// The ratio of two table sizes: `(to / from) * 2^shift`, where `to` and `from` are small and odd.
#[derive(Clone, Copy)]
struct Scale {
    from: u64,
    to: u64,
    shift: i32,
    /// What a tail gains when its cell becomes the smallest one that is no smaller.
    extra_bits: i32,
}

impl Scale {
    fn new(from_half: u64, to_half: u64) -> Self {
        let zeros = [from_half, to_half].map(u64::trailing_zeros);
        let (from, to) = (from_half >> zeros[0], to_half >> zeros[1]);
        let (from, to) = if from == to { (1, 1) } else { (from, to) };
        let shift = zeros[1].cast_signed() - zeros[0].cast_signed();
        let odd_bits = ((from << u8::BITS) / to).ilog2().cast_signed() - u8::BITS.cast_signed();
        Self {
            from,
            to,
            shift,
            extra_bits: odd_bits - shift,
        }
    }

    /// The cells with tails of `to_len` that overlap `cell`, which has a tail of `from_len`.
    #[inline]
    fn cover(&self, cell: u64, from_len: u32, to_len: u32) -> RangeInclusive<u64> {
        let shift = self.shift + to_len.cast_signed() - from_len.cast_signed();
        let (up, down) = (shift.max(0), (-shift).max(0));
        let first = ((cell * self.to) << up) >> down;
        let last = ((((cell + 1) * self.to) << up) - 1) >> down;
        if self.from == 1 {
            first..=last
        } else {
            first / self.from..=last / self.from
        }
    }
}

/// The entries of `source`, as `target` would hold them, each on the side where it was.
pub(crate) fn rescale(
    source: &Table<Tailed>,
    target: &Table<Tailed>,
) -> impl Iterator<Item = StoredEntry> + Clone {
    let codec = source.codec();
    let scale = Scale::new(source.geometry().half, target.geometry().half);
    source.entries().flat_map(move |stored| {
        let left = stored.bucket.min(source.other_bucket(stored)) as u64;
        let (tag, tail) = (codec.tag(stored.entry), codec.tail(stored.entry));
        let finest = tail
            .len
            .saturating_add_signed(scale.extra_bits)
            .min(codec.tail_bits());
        let (first, last) = scale
            .cover(left << tail.len | tail.bits, tail.len, finest)
            .into_inner();
        let to_join = (first ^ last).bit_width();
        let dropped = if to_join <= finest.min(MAX_BITS_FOR_A_TWIN) {
            to_join
        } else {
            0
        };
        let len = finest - dropped;
        let side = source.side_of(stored.bucket);
        (first >> dropped..(last >> dropped) + 1).map(move |cell| {
            let bits = cell & ((1 << len) - 1);
            let entry = codec.with_tail(tag, Tail { bits, len });
            let left = (cell >> len) as usize;
            let right = target.other_bucket(StoredEntry {
                entry,
                bucket: left,
            });
            StoredEntry {
                entry,
                bucket: Pair { left, right }.get(side),
            }
        })
    })
}
