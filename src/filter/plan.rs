use crate::bucket::Layout;
use crate::sizing::Settings;
use crate::sizing::saturating_usize;

/// What a [`Builder`](crate::Builder) would build. See [`Builder::plan`](crate::Builder::plan).
///
/// On a 32-bit platform, a figure that does not fit in a `usize` reads as `usize::MAX`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// How the fingerprints are packed.
    pub layout: Layout,
    /// How many distinct keys fit without growing: at least as many as were asked for.
    pub capacity: usize,
    /// How many fit at the ceiling. For a fixed filter it equals `capacity`.
    pub max_capacity: usize,
    /// The memory of the new filter, counting everything.
    pub memory_bytes: usize,
    /// The most memory that it ever takes, which for a growable filter is during its last resize.
    pub max_memory_bytes: usize,
    /// The share of slots in use at `capacity`.
    pub load_factor: f64,
    /// The most that the rate is expected to be, up to `max_capacity`. It keeps a margin of 7% or
    /// more under the rate asked for.
    pub false_positive_rate: f64,
}

impl Plan {
    pub(super) fn new(settings: &Settings) -> Self {
        let capacity = settings.capacity(settings.first_half);
        Self {
            layout: settings.scheme.layout(),
            capacity: saturating_usize(capacity),
            max_capacity: saturating_usize(settings.max_capacity(settings.max_half)),
            memory_bytes: saturating_usize(settings.bytes(settings.first_half)),
            max_memory_bytes: saturating_usize(settings.peak_bytes()),
            load_factor: capacity as f64 / settings.slots(settings.first_half) as f64,
            false_positive_rate: settings.rate_bound(),
        }
    }
}
