//! Carrying entries into a growable table of any other size, to merge or to shrink.
//!
//! An entry's left bucket and tail say that its key lies in one *cell* of the range from 0 to 1: a
//! table has `half << len` cells for tails of length `len`. In the other table the entry becomes
//! the cells that cover that one. All but one of them are twins.

use std::ops::RangeInclusive;

use super::Growable;
use crate::bucket::{Codec, Pair, Tail, Tailed};
use crate::error::{InsertError, MergeError};
use crate::table::{Census, Exclusive, Resident, Store, Table};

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
pub(crate) fn transplant(
    source: &Table<Tailed>,
    target: &Table<Tailed>,
) -> impl Iterator<Item = Resident> + Clone {
    let (codec, scale) = (
        source.codec(),
        Scale::new(source.blueprint().half, target.blueprint().half),
    );
    source.residents().flat_map(move |resident| {
        let left = resident.bucket.min(source.other_bucket(resident)) as u64;
        let (tag, tail) = (codec.tag(resident.entry), codec.tail(resident.entry));
        let finest = tail
            .len
            .saturating_add_signed(scale.extra_bits)
            .min(codec.tail_bits());
        let (first, last) = scale
            .cover(left << tail.len | tail.bits, tail.len, finest)
            .into_inner();
        let to_join = u64::BITS - (first ^ last).leading_zeros();
        let dropped = if to_join <= finest.min(MAX_BITS_FOR_A_TWIN) {
            to_join
        } else {
            0
        };
        let len = finest - dropped;
        let side = source.side_of(resident.bucket);
        (first >> dropped..(last >> dropped) + 1).map(move |cell| {
            let entry = codec.with_tail(
                tag,
                Tail {
                    bits: cell & ((1 << len) - 1),
                    len,
                },
            );
            let left = (cell >> len) as usize;
            let right = target.other_bucket(Resident {
                entry,
                bucket: left,
            });
            Resident {
                entry,
                bucket: Pair { left, right }.get(side),
            }
        })
    })
}

/// What stopped a transplant before it began.
enum Misfit {
    Rate,
    /// It takes this many slots.
    Room(u64),
}

impl Growable {
    /// Checks that `target` can take `source` and still grow as far as `reach`.
    fn check_fit(
        &self,
        source: &Table<Tailed>,
        target: &Table<Tailed>,
        reach: u64,
    ) -> Result<(), Misfit> {
        let half = target.blueprint().half;
        let mut added = Census::default();
        transplant(source, target).for_each(|resident| added += target.census_of(resident.entry));
        let mut total = target.tally().census();
        total += added;
        if self.settings.reachable(total, half) < Some(reach) {
            Err(Misfit::Rate)
        } else if total.used_slots() > target.blueprint().capacity {
            Err(Misfit::Room(added.used_slots()))
        } else {
            Ok(())
        }
    }

    /// Adds all the entries of a table that nobody writes to, or else none.
    pub(crate) fn merge(&self, source: &Table<Tailed>) -> Result<(), MergeError> {
        let mut slots = source.tally().census().len();
        while slots > 0 {
            self.reserve(slots)?;
            let outcome = self.exclusively(|gate| {
                self.check_fit(source, gate.table(), gate.table().blueprint().half)?;
                Ok(pour(source, &gate))
            });
            match outcome {
                Ok(poured) => return Ok(poured?),
                Err(Misfit::Rate) => return Err(MergeError::RateExceeded),
                Err(Misfit::Room(needed)) => slots = needed,
            }
        }
        Ok(())
    }

    /// Moves to the smallest table that keeps the entries, the rate and the ceiling.
    pub(crate) fn shrink_to_fit(&mut self) {
        let source = self.settle();
        let (census, half) = (source.tally().census(), source.blueprint().half);
        let (settings, ceiling) = (&self.settings, self.ceiling(&source));
        // With no keys left, the twins can go too.
        let kept = if census.len() == 0 {
            0
        } else {
            census.used_slots()
        };
        let smallest = settings.half_for(kept);
        let smaller = settings
            .sizes_from(half >> half.trailing_zeros())
            .filter(|size| (smallest..half).contains(size))
            .filter(|&size| settings.reachable(Census::default(), size) >= Some(ceiling))
            .find_map(|size| {
                let target = Table::new(*source.codec(), settings.blueprint(size)).ok()?;
                if kept > 0 {
                    self.check_fit(&source, &target, ceiling).ok()?;
                    target.exclusively(|gate| pour(&source, &gate)).ok()?;
                }
                Some(target)
            });
        if let Some(table) = smaller {
            self.snapshot.store(super::Snapshot::settled(table.into()));
            self.count_resize();
        }
    }
}

fn pour(source: &Table<Tailed>, target: &Exclusive<'_, Tailed>) -> Result<(), InsertError> {
    let cells = transplant(source, target.table());
    target.pour(cells, source.tally().census().len())
}
