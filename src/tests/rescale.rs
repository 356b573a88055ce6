//! Carrying one entry into a table of another size, against the keys that it could stand for.

use std::ops::Range;

use super::{seeded, table, tailed_4x16};
use crate::bucket::{Codec, Tag, Tail, Tailed};
use crate::growth::rescale::rescale;
use crate::table::{StoredEntry, Table};

const HALVES: [u64; 11] = [1, 2, 3, 5, 12, 33, 63, 64, 96, 7 << 6, 1 << 10];

/// The range from 0 to 1 in steps so fine that every cell of those sizes is a whole number of them.
const WHOLE: u64 = (9 * 5 * 7 * 11) << 20;

/// The part of the range in which the entry's key may lie.
fn cell_of(stored: StoredEntry, table: &Table<Tailed>) -> Range<u64> {
    let tail = table.codec().tail(stored.entry);
    let left = stored.bucket.min(table.other_bucket(stored)) as u64;
    let width = WHOLE / (table.geometry().half << tail.len);
    let start = (left << tail.len | tail.bits) * width;
    start..start + width
}

/// One entry, and what it became.
struct Case<'a> {
    from: Range<u64>,
    to: Vec<Range<u64>>,
    target: &'a Table<Tailed>,
}

impl Case<'_> {
    /// The widths that the target's cells can have, from a full tail to a spent one.
    fn widths(&self) -> impl Iterator<Item = u64> {
        let lens = (0..=self.target.codec().tail_bits()).rev();
        lens.map(|len| WHOLE / (self.target.geometry().half << len))
    }
}

fn for_each_case(check: impl Fn(Case<'_>)) {
    let (codec, mut rng) = (tailed_4x16(), seeded());
    for (from_half, to_half) in HALVES.into_iter().flat_map(|a| HALVES.map(|b| (a, b))) {
        let target = table(codec, to_half);
        for len in (0..=codec.tail_bits()).chain([codec.tail_bits(); 4]) {
            let mut source = table(codec, from_half);
            let (tag, bits) = (Tag(rng.u64(2..256)), rng.u64(..1 << len));
            let entry = codec.with_tail(tag, Tail { bits, len });
            let bucket = rng.usize(..source.buckets().len());
            source.restore(bucket, &[codec.add(0, entry).to_le_bytes()]);

            let side = source.side_of(bucket);
            let cells = rescale(&source, &target).map(|stored| {
                assert_eq!(codec.tag(stored.entry), tag);
                assert_eq!(target.side_of(stored.bucket), side);
                cell_of(stored, &target)
            });
            check(Case {
                from: cell_of(StoredEntry { entry, bucket }, &source),
                to: cells.collect(),
                target: &target,
            });
        }
    }
}

#[test]
fn the_new_cells_cover_the_old_one_and_each_is_needed() {
    for_each_case(|Case { from, to, .. }| {
        assert!(to[0].contains(&from.start), "{from:?} {to:?}");
        assert!(
            to[to.len() - 1].contains(&(from.end - 1)),
            "{from:?} {to:?}"
        );
        assert!(to.array_windows().all(|[a, b]| a.end == b.start));
    });
}

#[test]
fn a_tail_gives_up_at_most_two_bits_and_only_to_avoid_a_twin() {
    for_each_case(|case| {
        let Range { start, end } = case.from;
        let no_narrower = Vec::from_iter(case.widths().filter(|&width| width >= end - start));
        let in_one_cell = |&&width: &&u64| start / width == (end - 1) / width;
        let expected = no_narrower.iter().take(3).find(in_one_cell);
        let spent = case.widths().last();
        let expected = expected.or(no_narrower.first()).copied().or(spent);
        for cell in &case.to {
            assert_eq!(Some(cell.end - cell.start), expected, "{:?}", case.from);
        }
    });
}
