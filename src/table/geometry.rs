//! The size of a table, and the limits that go with it.

use super::Counts;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry {
    /// The number of buckets in each half. At least 1.
    pub(crate) half: u64,
    /// How many distinct keys are promised to fit.
    pub(crate) capacity: u64,
    /// Chance alone is unlikely to give the table this many [duplicates](Counts::duplicates).
    pub(crate) max_duplicates: u64,
    /// Nor to give any new key this many matches.
    pub(crate) max_matches: u32,
    /// What a new entry adds to [`Counts::weight`]. It halves when the table doubles.
    pub(crate) unit_weight: u64,
    pub(crate) max_kicks: u32,
}

impl Geometry {
    pub(crate) fn buckets(&self) -> u64 {
        2 * self.half
    }

    /// How much of the capacity `counts` take. The load limit has room for as many duplicates as
    /// chance gives, so those take none.
    pub(crate) fn occupancy(&self, counts: Counts) -> u64 {
        counts
            .entries
            .saturating_sub(counts.duplicates.min(self.max_duplicates))
    }

    /// How many more entries are promised to fit in a table that holds `counts`.
    pub(crate) fn room(&self, counts: Counts) -> u64 {
        self.capacity.saturating_sub(self.occupancy(counts))
    }
}
