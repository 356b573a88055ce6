//! The sizes that a growable filter passes through, and how its rate rises on the way.

use super::{HASHES, Settings};
use crate::table::Counts;

/// A growable table's size has this many significant bits: enough to come within 3% of any size,
/// and few enough that it can be halved until it is tiny.
pub(crate) const SIZE_BITS: u32 = 6;

fn size_step(half: u64) -> u64 {
    1 << half.bit_width().saturating_sub(SIZE_BITS)
}

pub(crate) fn round_up(half: u64) -> u64 {
    half.next_multiple_of(size_step(half))
}

pub(crate) fn round_down(half: u64) -> u64 {
    half - half % size_step(half)
}

impl Settings {
    /// The sizes from `half` to the largest.
    pub(crate) fn sizes_from(&self, half: u64) -> impl Iterator<Item = u64> {
        (0..=(self.max_half / half).ilog2()).map(move |doublings| half << doublings)
    }

    /// The most that the rate can be once a table that holds `counts` has grown from `half` to
    /// `grown`, and filled every slot at each size.
    pub(super) fn projected_rate(&self, counts: Counts, half: u64, grown: u64) -> f64 {
        let free = 1.0 - counts.entries as f64 / self.slots(half) as f64;
        // A doubling keeps the rate as it is, and frees half of the new table.
        let tables_to_fill = free + f64::from((grown / half).ilog2()) / 2.0;
        self.expected_matches(counts)
            + tables_to_fill * self.full_table_rate()
            + self.slots(grown) as f64 / HASHES
    }

    /// The largest size that a table holding `counts` can reach with its promises kept, if they
    /// hold even now. It is `max_half`, unless merges have brought in many short tails.
    pub(crate) fn reachable(&self, counts: Counts, half: u64) -> Option<u64> {
        // Spent entries double with the table. If they came to fill it, growth would never end.
        let spent_share =
            self.expected_matches(counts) * self.scheme.tags() as f64 / self.slots(1) as f64;
        let keeps_rate = |&grown: &u64| self.projected_rate(counts, half, grown) <= self.rate;
        let largest = self.sizes_from(half).take_while(keeps_rate).last();
        largest.filter(|_| spent_share <= self.max_load / 2.0)
    }

    /// The most keys that a filter promises to hold, from a table of this size that holds `counts`.
    /// Only a merge lowers it.
    pub(crate) fn promise(&self, counts: Counts, half: u64) -> u64 {
        let ceiling = self.reachable(counts, half).unwrap_or(half);
        let (usual, rate) = (
            self.max_capacity(ceiling),
            self.projected_rate(counts, half, ceiling),
        );
        let smallest = self.max_half >> self.max_half.trailing_zeros();
        // At the smallest size the two are equal, but for rounding.
        let without_merges =
            self.projected_rate(Counts::default(), smallest, ceiling) * (1.0 + 1e-12);
        if ceiling == self.max_half && rate <= without_merges {
            // A shrink can bring a few more twins than this allows for. The stash makes up for
            // them.
            return usual;
        }
        // Merges have brought in short tails. At worst, all of the rate comes from spent entries.
        let spent = (rate * self.scheme.tags() as f64 * ceiling as f64) as u64;
        let now = self.capacity(half).saturating_sub(counts.twins);
        usual.min(self.capacity(ceiling).saturating_sub(spent).max(now))
    }

    /// The most keys that a new filter promises to hold if it can grow as far as `half`.
    pub(crate) fn max_capacity(&self, half: u64) -> u64 {
        let (doublings, tail_bits) = (
            (half / self.first_half).max(1).ilog2(),
            self.scheme.tail_bits(),
        );
        let capacity = self.capacity(half);
        if doublings <= tail_bits || !self.grows() {
            return capacity;
        }
        // Spent entries: 2^-tail of the table from the first size, and half that from each later
        // one.
        let spent = (u64::from(doublings - tail_bits + 2) * capacity) >> (tail_bits + 1);
        capacity - spent
    }
}
