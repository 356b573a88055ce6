//! The public type. This file makes filters; each other file adds one group of calls.

mod batch;
mod builder;
mod kind;
mod merge;
#[cfg(feature = "rayon")]
mod parallel;
mod pinned;
mod plan;
mod runner;
#[cfg(feature = "serde")]
mod serde;
mod single;
mod size;
mod source;
mod stats;
mod storage;
mod window;

use std::fmt;

pub use self::builder::Builder;
pub use self::pinned::{OwnedPinned, Pinned};
pub use self::plan::Plan;
pub use self::stats::Stats;
pub use self::window::WindowFilter;

use self::kind::{Kind, with_owner};
use self::source::{Empty, Source};
use crate::error::{BuildError, OutOfMemory};
use crate::key::KeyHasher;
use crate::sizing::Settings;
use crate::table::Image;

/// A set that threads share, which answers "definitely absent" or "maybe present".
///
/// Every call but [`shrink_to_fit`](Self::shrink_to_fit) takes `&self`, so share the filter by
/// reference or in an `Arc`, with no lock around it. See the [crate's guide](crate).
pub struct CuckooFilter {
    hasher: KeyHasher,
    kind: Kind,
    settings: Settings,
}

impl CuckooFilter {
    /// A filter of fixed size: the smallest in which `capacity` distinct keys fit, however often
    /// each is inserted, with a false-positive rate of at most `rate`.
    ///
    /// ```
    /// let filter = cuculus::CuckooFilter::new(1_000_000, 0.001)?;
    /// assert!(filter.capacity() >= 1_000_000);
    /// # Ok::<(), cuculus::BuildError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `rate` is out of range, or the table would not fit in memory.
    pub fn new(capacity: usize, rate: f64) -> Result<Self, BuildError> {
        Self::builder()
            .capacity(capacity)
            .false_positive_rate(rate)
            .build()
    }

    /// A filter that starts with room for `capacity` keys, and doubles as it fills, while in use.
    /// `rate` holds at every size.
    ///
    /// It takes more memory a key than a fixed filter. Give each busy thread a [`pin`](Self::pin).
    ///
    /// ```
    /// let filter = cuculus::CuckooFilter::growable(100, 0.001)?;
    /// for key in 0..100_000 {
    ///     filter.insert(&key)?;
    /// }
    /// assert!(filter.contains(&0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), and if `rate` is too small to keep up to 2^36 keys.
    pub fn growable(capacity: usize, rate: f64) -> Result<Self, BuildError> {
        Self::builder()
            .capacity(capacity)
            .false_positive_rate(rate)
            .growable()
            .build()
    }

    /// Starts on a filter with more settings than capacity and rate.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// A new, empty filter with this one's seed and settings, so that the two can
    /// [`merge`](Self::merge). A growable one starts at the size that this one started at.
    ///
    /// # Errors
    ///
    /// If the system refuses the memory.
    pub fn empty_like(&self) -> Result<Self, BuildError> {
        Ok(Self::empty(self.hasher, self.settings)?)
    }

    /// A copy of the filter as it is now. It reads a [snapshot](Self::snapshot), so no call waits
    /// for it.
    ///
    /// # Errors
    ///
    /// If the system refuses the memory.
    pub fn try_clone(&self) -> Result<Self, BuildError> {
        Ok(Self::from_source(self.hasher, self.settings, self.image())?)
    }

    /// The seed of the hash. Filters can merge only if they share it.
    pub fn seed(&self) -> u64 {
        self.hasher.seed()
    }

    pub(crate) fn empty(hasher: KeyHasher, settings: Settings) -> Result<Self, OutOfMemory> {
        Self::from_source(hasher, settings, Empty)
    }

    fn from_source<S: Source>(
        hasher: KeyHasher,
        settings: Settings,
        source: S,
    ) -> Result<Self, S::Error> {
        Ok(Self {
            hasher,
            kind: Kind::new(settings, source)?,
            settings,
        })
    }

    fn image(&self) -> Image<'_> {
        with_owner!(&self.kind, |owner| Image::of(owner))
    }
}

impl Clone for CuckooFilter {
    /// As [`try_clone`](Self::try_clone).
    ///
    /// # Panics
    ///
    /// If the system refuses the memory.
    fn clone(&self) -> Self {
        self.try_clone()
            .unwrap_or_else(|error| panic!("cannot clone the filter: {error}"))
    }
}

/// Leaves out the seed, which should stay out of logs.
impl fmt::Debug for CuckooFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CuckooFilter")
            .field("len", &self.len())
            .field("capacity", &self.capacity())
            .field("layout", &format_args!("{}", self.settings.scheme.layout()))
            .finish_non_exhaustive()
    }
}
