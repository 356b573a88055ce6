//! The one account of a filter's memory, for plans, budgets and statistics alike.
//!
//! It is a function of the sizes alone, so that a budget buys the same table on every platform.

use super::Settings;
use crate::table::{Counters, Stripes};

/// Counted for the fields of a filter or of a table: enough for them on any platform.
pub(crate) const STRUCT_BYTES: u64 = 640;

/// Likewise for a window's generations, and the padded counter that its clock may have.
pub(crate) const WINDOW_BYTES: u64 = 512;
const WINDOW_SHARD_BYTES: u64 = 128;
/// A growable window has all its shards from the start, so they are kept few.
const MAX_WINDOW_SHARDS: u64 = 32;

const WORD_BYTES: u64 = size_of::<u64>() as u64;

impl Settings {
    /// The memory of a filter whose table has this size, outside a resize.
    pub(crate) fn bytes(&self, half: u64) -> u64 {
        if !self.grows() {
            // The table lies inside the filter, so one count covers the fields of both.
            return table_bytes(half) + Counters::bytes_for(2 * half) + self.window_bytes();
        }
        STRUCT_BYTES
            + table_bytes(half)
            + Counters::bytes_after_growth(2 * half)
            + self.window_bytes()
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
        Counters::shards_for(2 * self.max_half).min(MAX_WINDOW_SHARDS)
    }

    /// The same while the table is being filled from one of half its size.
    pub(crate) fn bytes_in_resize(&self, half: u64) -> u64 {
        let old_buckets = half;
        // A bit for each chunk of 256 buckets; a small table has up to 128 shorter chunks.
        let chunk_bits = old_buckets / 2048 + 32;
        self.bytes(half) + table_bytes(half / 2) + chunk_bits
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

/// What a table takes, apart from its counters.
fn table_bytes(half: u64) -> u64 {
    STRUCT_BYTES + (2 * half + Stripes::words_for(2 * half)) * WORD_BYTES
}
