//! Numbering the falling sequences of small values: 000, 100, 110, 111, 200, 210 and so on.
//!
//! A sequence of *highs* has one value in each lane, and its number is its *rank*. The tables that
//! this builds are all made at compile time.

use super::{Lanes, Plain};

const MAX_SLOTS: usize = *Plain::SLOTS.end() as usize;
const MAX_HIGHS: usize = 16;

/// The most highs that a layout with lists of changes can have.
pub(super) const LISTED_HIGHS: u64 = 8;

/// The combinatorial number system. In the row that is `n`th from the end, high `t` has the number
/// of falling sequences of `n` values below `t`.
const TERMS: &[[u16; MAX_HIGHS]; MAX_SLOTS] = &{
    let mut rows = [[0u16; MAX_HIGHS]; MAX_SLOTS];
    let mut row = MAX_SLOTS;
    while row > 0 {
        row -= 1;
        let mut high = 1;
        while high < MAX_HIGHS {
            let shorter = if row + 1 == MAX_SLOTS {
                1
            } else {
                rows[row + 1][high]
            };
            // Terms that saturate belong to no layout.
            rows[row][high] = rows[row][high - 1].saturating_add(shorter);
            high += 1;
        }
    }
    rows
};

/// How many sequences there are of values below `highs`.
pub(super) const fn count(lanes: &Lanes, highs: usize) -> u64 {
    TERMS[MAX_SLOTS - lanes.count() as usize][highs] as u64
}

#[inline(always)]
pub(super) const fn rank_of(lanes: &Lanes, highs: u64) -> u64 {
    let (mut rank, mut index) = (0, 0);
    while index < lanes.count() {
        let high = lanes.get(highs, lanes.nth(index)) as usize % MAX_HIGHS;
        rank += TERMS[MAX_SLOTS - (lanes.count() - index) as usize][high] as u64;
        index += 1;
    }
    rank
}

/// The first `N` sequences, in lanes that reach to the top of the word.
pub(super) const fn list_highs<const N: usize>(lanes: &Lanes) -> [u64; N] {
    let width = lanes.width();
    let first_shift = u64::BITS - lanes.count() * width;
    let mut list = [0; N];
    let mut rank = 1;
    while rank < N {
        // Raise the last lane that is below the one before it, and clear those after it.
        let highs = list[rank - 1];
        let steps = highs ^ (highs << width);
        let mut shift = u64::BITS - width;
        while shift > first_shift && steps >> shift == 0 {
            shift -= width;
        }
        list[rank] = (highs & (u64::MAX >> (u64::BITS - shift - width))) + (1 << shift);
        rank += 1;
    }
    list
}

#[derive(Clone, Copy)]
pub(super) enum Change {
    Add,
    Take,
}

/// The sequence with `high` added, or with one `high` taken out.
#[inline(always)]
pub(super) const fn changed(lanes: &Lanes, highs: u64, change: Change, high: u64) -> u64 {
    let at = lanes.at_most(highs, high);
    match change {
        Change::Add => lanes.insert(highs, at, high),
        Change::Take => lanes.delete(highs, at),
    }
}

/// At `rank * LISTED_HIGHS + high`, what that change XORs onto the rank, or junk if it is impossible.
pub(super) const fn list_changes<const N: usize>(
    lanes: &Lanes,
    highs_by_rank: &[u64],
    change: Change,
) -> [u16; N] {
    let mut list = [0; N];
    let mut index = 0;
    while index < N {
        let (highs, high) = (
            highs_by_rank[index / LISTED_HIGHS as usize],
            index as u64 % LISTED_HIGHS,
        );
        if !lanes.at_most(highs, high).is_empty() {
            let rank = rank_of(lanes, changed(lanes, highs, change, high));
            list[index] = (rank ^ (index as u64 / LISTED_HIGHS)) as u16;
        }
        index += 1;
    }
    list
}
