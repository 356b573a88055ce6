use std::error::Error;
use std::fmt;

use super::OutOfMemory;
use crate::bucket::Layout;

/// Why no filter could be built from some settings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BuildError {
    /// A fixed filter was given neither a capacity nor a memory budget.
    MissingSize,
    /// The false-positive rate is not strictly between 0 and 1.
    InvalidRate {
        /// The rate asked for.
        rate: f64,
    },
    /// No layout has fingerprints long enough for the false-positive rate.
    RateTooSmall {
        /// The rate asked for.
        rate: f64,
        /// The smallest that would work.
        smallest: f64,
    },
    /// The false-positive rate could not be kept all the way to the ceiling.
    RateLimitsGrowth {
        /// The rate asked for.
        rate: f64,
        /// A ceiling up to which it can be kept.
        max_capacity: usize,
    },
    /// No layout has these slots and bits.
    InvalidLayout {
        /// The slots asked for, or implied by the bits.
        bucket_slots: u32,
        /// The bits asked for, or implied by the slots.
        fingerprint_bits: u32,
        /// Whether the filter was to be growable, which needs longer fingerprints.
        growable: bool,
    },
    /// No layout of a [`WindowFilter`](crate::WindowFilter) has these slots and bits.
    InvalidWindowLayout {
        /// The slots asked for, or implied by the bits.
        bucket_slots: u32,
        /// The bits asked for, or implied by the slots.
        fingerprint_bits: u32,
    },
    /// The chosen layout's fingerprints are too short for the false-positive rate.
    LayoutMissesRate {
        /// The layout asked for.
        layout: Layout,
        /// The rate asked for.
        rate: f64,
        /// The smallest that this layout can keep.
        smallest: f64,
    },
    /// The layout that the other settings call for cannot keep its capacity with so few kicks.
    TooFewKicks {
        /// The limit asked for.
        max_kicks: u32,
        /// The smallest that would work.
        needed: u32,
    },
    /// No [`WindowFilter`](crate::WindowFilter) can have this window.
    InvalidWindow {
        /// What is wrong with it.
        reason: &'static str,
    },
    /// No table is large enough.
    CapacityTooLarge {
        /// The capacity, or `max_capacity`, asked for.
        capacity: usize,
        /// The largest that would work.
        largest: usize,
    },
    /// The starting capacity is above `max_capacity`.
    CapacityAboveMax {
        /// The starting capacity asked for.
        capacity: usize,
        /// The ceiling asked for.
        max_capacity: usize,
    },
    /// The filter would need more than its memory budget.
    OverBudget {
        /// The budget, in bytes.
        budget: usize,
        /// The smallest budget that would work.
        needed: u64,
    },
    /// The system refused the memory.
    OutOfMemory {
        /// The size of the refused allocation.
        bytes: u64,
    },
}

impl BuildError {
    /// The same error for a window filter, which has fewer layouts to choose from.
    pub(crate) fn for_window(self) -> Self {
        match self {
            Self::InvalidLayout {
                bucket_slots,
                fingerprint_bits,
                ..
            } => Self::InvalidWindowLayout {
                bucket_slots,
                fingerprint_bits,
            },
            other => other,
        }
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::MissingSize => {
                write!(
                    f,
                    "the filter has no size; set capacity or memory_budget, or make it growable"
                )
            }
            Self::InvalidRate { rate } => write!(
                f,
                "the false-positive rate must be above 0 and below 1, such as 0.001, but is {rate:?}"
            ),
            Self::RateTooSmall { rate, smallest } => write!(
                f,
                "no layout can keep a false-positive rate of {rate:e}; use {smallest:.1e} or more"
            ),
            Self::RateLimitsGrowth { rate, max_capacity } => write!(
                f,
                "a false-positive rate of {rate:e} cannot be kept through so much growth; set \
                 max_capacity to {max_capacity}, start larger, or allow a higher rate"
            ),
            Self::InvalidLayout {
                bucket_slots,
                fingerprint_bits,
                growable,
            } => {
                let choices = if growable {
                    "a growable filter takes 4 slots of 16 bits, 3 of 18 to 21, or 2 of 24 to 32"
                } else {
                    "use 2 to 8 slots of 8 to 32 bits, with slots times bits at most 64"
                };
                write!(
                    f,
                    "no layout has bucket_slots {bucket_slots} and fingerprint_bits \
                     {fingerprint_bits}; {choices}"
                )
            }
            Self::InvalidWindowLayout {
                bucket_slots,
                fingerprint_bits,
            } => write!(
                f,
                "no window filter has bucket_slots {bucket_slots} and fingerprint_bits \
                 {fingerprint_bits}; a fixed one takes 2 to 5 slots of 11 to 32 bits, with slots \
                 times bits at most 64, and a growable one 3 of 21, or 2 of 27 to 32"
            ),
            Self::LayoutMissesRate {
                layout,
                rate,
                smallest,
            } => write!(
                f,
                "the layout {layout} cannot keep a false-positive rate of {rate:e}; use \
                 {smallest:.1e} or more, or set more fingerprint_bits"
            ),
            Self::TooFewKicks { max_kicks, needed } => write!(
                f,
                "with max_kicks {max_kicks}, buckets this small cannot promise their capacity; \
                 allow {needed} kicks or more, or a higher rate"
            ),
            Self::InvalidWindow { reason } => write!(f, "the window is {reason}"),
            Self::CapacityTooLarge { capacity, largest } => write!(
                f,
                "a capacity of {capacity} is too large; with these settings the largest is {largest}"
            ),
            Self::CapacityAboveMax {
                capacity,
                max_capacity,
            } => write!(
                f,
                "capacity {capacity} is above max_capacity {max_capacity}; lower the first or \
                 raise the second"
            ),
            Self::OverBudget { budget, needed } => write!(
                f,
                "the filter needs {needed} bytes, but its memory_budget is {budget}; raise the \
                 budget or the rate, or lower the capacity"
            ),
            Self::OutOfMemory { bytes } => write!(
                f,
                "the system refused {bytes} bytes of memory; lower the capacity or raise the rate"
            ),
        }
    }
}

impl Error for BuildError {}

impl From<OutOfMemory> for BuildError {
    fn from(OutOfMemory { bytes }: OutOfMemory) -> Self {
        Self::OutOfMemory { bytes }
    }
}
