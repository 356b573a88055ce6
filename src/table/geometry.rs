//! The size of a table, and the limits that go with it.

use super::Counts;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry {
    /// The number of buckets in each half. At least 1.
    pub(crate) half: u64,
    /// How many entries are promised to fit.
    pub(crate) capacity: u64,
    /// With fewer entries than this, a lack of room is the fault of the keys.
    pub(crate) crowded_below: u64,
    /// What a new entry adds to [`Counts::weight`]. It halves when the table doubles.
    pub(crate) unit_weight: u64,
    pub(crate) max_kicks: u32,
}

impl Geometry {
    pub(crate) fn buckets(&self) -> u64 {
        2 * self.half
    }

    /// How many more entries are promised to fit in a table that holds `counts`.
    pub(crate) fn room(&self, counts: Counts) -> u64 {
        self.capacity.saturating_sub(counts.used_slots())
    }
}
