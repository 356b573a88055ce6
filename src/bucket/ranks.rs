//! Numbering the falling sequences of small values: 000, 100, 110, 111, 200, 210 and so on.
//!
//! A sequence of *tops* has one value in each lane, and its number is its *rank*. The tables that
//! this builds are all made at compile time.

use super::{Lanes, Plain};

const MAX_SLOTS: usize = *Plain::SLOTS.end() as usize;
const MAX_TOPS: usize = 16;

/// The most tops that a layout with lists of changes can have.
pub(super) const LISTED_TOPS: u64 = 8;

/// The combinatorial number system. In the row that is `n`th from the end, top `t` has the number
/// of falling sequences of `n` values below `t`.
const TERMS: &[[u16; MAX_TOPS]; MAX_SLOTS] = &{
    let mut rows = [[0u16; MAX_TOPS]; MAX_SLOTS];
    let mut row = MAX_SLOTS;
    while row > 0 {
        row -= 1;
        let mut top = 1;
        while top < MAX_TOPS {
            let shorter = if row + 1 == MAX_SLOTS {
                1
            } else {
                rows[row + 1][top]
            };
            // Terms that saturate belong to no layout.
            rows[row][top] = rows[row][top - 1].saturating_add(shorter);
            top += 1;
        }
    }
    rows
};

/// How many sequences there are of values below `tops`.
pub(super) const fn count(lanes: &Lanes, tops: usize) -> u64 {
    TERMS[MAX_SLOTS - lanes.count() as usize][tops] as u64
}

#[inline(always)]
pub(super) const fn rank_of(lanes: &Lanes, tops: u64) -> u64 {
    let (mut rank, mut index) = (0, 0);
    while index < lanes.count() {
        let top = lanes.get(tops, lanes.nth(index)) as usize % MAX_TOPS;
        rank += TERMS[MAX_SLOTS - (lanes.count() - index) as usize][top] as u64;
        index += 1;
    }
    rank
}

/// The first `N` sequences, in lanes that reach to the top of the word.
pub(super) const fn list_tops<const N: usize>(lanes: &Lanes) -> [u64; N] {
    let width = lanes.width();
    let first_shift = u64::BITS - lanes.count() * width;
    let mut list = [0; N];
    let mut rank = 1;
    while rank < N {
        // Raise the last lane that is below the one before it, and clear those after it.
        let tops = list[rank - 1];
        let steps = tops ^ (tops << width);
        let mut shift = u64::BITS - width;
        while shift > first_shift && steps >> shift == 0 {
            shift -= width;
        }
        list[rank] = (tops & (u64::MAX >> (u64::BITS - shift - width))) + (1 << shift);
        rank += 1;
    }
    list
}

#[derive(Clone, Copy)]
pub(super) enum Change {
    Add,
    Take,
}

/// The sequence with `top` added, or with one `top` taken out.
#[inline(always)]
pub(super) const fn changed(lanes: &Lanes, tops: u64, change: Change, top: u64) -> u64 {
    let at = lanes.at_most(tops, top);
    match change {
        Change::Add => lanes.insert(tops, at, top),
        Change::Take => lanes.delete(tops, at),
    }
}

/// At `rank * LISTED_TOPS + top`, the rank after that change. Impossible changes hold junk.
pub(super) const fn list_changes<const N: usize>(
    lanes: &Lanes,
    tops_by_rank: &[u64],
    change: Change,
) -> [u16; N] {
    let mut list = [0; N];
    let mut index = 0;
    while index < N {
        let (tops, top) = (
            tops_by_rank[index / LISTED_TOPS as usize],
            index as u64 % LISTED_TOPS,
        );
        if !lanes.at_most(tops, top).is_empty() {
            list[index] = rank_of(lanes, changed(lanes, tops, change, top)) as u16;
        }
        index += 1;
    }
    list
}
