//! Tests of the parts that the public API cannot reach one by one.
//!
//! They live here and not beside their modules, which `loom-tests` includes by path.

mod address;
mod bucket;
mod counts;
mod rescale;
mod sizing;
mod stash;
mod thread_index;

use fastrand::Rng;

use crate::bucket::{Codec, Compact, Plain, Tailed};
use crate::table::{Geometry, MAX_KICKS, Table};

fn seeded() -> Rng {
    Rng::with_seed(0x5eed)
}

/// Every pair of a slot count and a width that `new` accepts, within and beyond a word.
fn accepted_by<C>(new: fn(u32, u32) -> Option<C>) -> impl Iterator<Item = C> {
    (0..=9).flat_map(move |slots| (0..=65).filter_map(move |bits| new(slots, bits)))
}

fn plain_codecs() -> impl Iterator<Item = Plain> {
    accepted_by(Plain::new)
}

fn compact_codecs() -> impl Iterator<Item = Compact> {
    (0..=9).filter_map(Compact::with_slots).copied()
}

fn tailed_codecs() -> impl Iterator<Item = Tailed> {
    accepted_by(Tailed::new)
}

fn tailed_4x16() -> Tailed {
    Tailed::new(4, 16).unwrap()
}

/// An empty table with `half` buckets on each side, which promises every slot.
fn table<C: Codec>(codec: C, half: u64) -> Table<C> {
    let geometry = Geometry {
        half,
        capacity: 2 * half * u64::from(codec.lanes().count()),
        max_duplicates: 0,
        max_matches: 1,
        unit_weight: 1,
        max_kicks: MAX_KICKS,
    };
    Table::new(codec, geometry).unwrap()
}
