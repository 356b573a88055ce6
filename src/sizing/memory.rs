//! The one account of a filter's memory, for plans, budgets and statistics alike.
//!
//! It is a function of the sizes alone, so that a budget buys the same table on every platform.

use super::Settings;
use crate::stash::Stash;
use crate::table::{Counters, Stripes};

/// Counted for the fields of a filter, a fixed one's table included: enough on any platform.
pub(crate) const FILTER_BYTES: u64 = 416;
/// Likewise for a growable filter's table, and what publishes it.
pub(crate) const TABLE_BYTES: u64 = 264;
/// Likewise for the state of a resize.
const MIGRATION_BYTES: u64 = 256;

/// Likewise for a window's generations, and the padded counter that its clock may have.
pub(crate) const WINDOW_BYTES: u64 = 512;
const WINDOW_SHARD_BYTES: u64 = 128;
/// A growable window has all its shards from the start, so they are kept few.
const MAX_WINDOW_SHARDS: u64 = 32;

const WORD_BYTES: u64 = size_of::<u64>() as u64;

impl Settings {
    /// The memory of a filter whose table has this size, outside a resize.
    pub(crate) fn bytes(&self, half: u64) -> u64 {
        let table = if self.grows() { TABLE_BYTES } else { 0 } + table_bytes(half);
        FILTER_BYTES + table + Counters::bytes_for(2 * half, self.grows()) + self.window_bytes()
    }

    /// What a window filter has besides: its generations, and their counts.
    fn window_bytes(&self) -> u64 {
        if self.scheme.is_stamped() {
            WINDOW_BYTES + self.window_shards() * WINDOW_SHARD_BYTES
        } else {
            0
        }
    }

    /// How many threads can count a window's keys without sharing a cache line.
    pub(crate) fn window_shards(&self) -> u64 {
        Counters::shards_for(2 * self.max_half, false).min(MAX_WINDOW_SHARDS)
    }

    /// The same while the table is being filled from one of half its size.
    pub(crate) fn bytes_in_resize(&self, half: u64) -> u64 {
        let old_buckets = half;
        // A bit for each chunk of 256 buckets; a small table has up to 128 shorter chunks.
        let chunk_bits = old_buckets / 2048 + 32;
        self.bytes(half) + TABLE_BYTES + table_bytes(half / 2) + MIGRATION_BYTES + chunk_bits
    }

    /// What a ceiling leaves of the budget, so that a few repeats do not cost the last doubling.
    pub(crate) fn stash_allowance(&self) -> u64 {
        if self.scheme.is_stamped() {
            0
        } else {
            Stash::bytes_with_a_few_keys(self.slots(self.max_half)).min(self.budget / 8)
        }
    }

    /// The most memory that the filter's tables ever take.
    pub(crate) fn peak_bytes(&self) -> u64 {
        if self.first_half == self.max_half {
            self.bytes(self.max_half)
        } else {
            self.bytes_in_resize(self.max_half)
        }
    }
}

/// A table's buckets and locks.
fn table_bytes(half: u64) -> u64 {
    (2 * half + Stripes::words_for(2 * half)) * WORD_BYTES
}
