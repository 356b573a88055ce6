//! The filter that forgets. This file makes and measures one; the others add groups of calls.

mod calls;
mod storage;

use std::fmt;
use std::time::Duration;

use super::source::{Empty, Source};
use super::{CuckooFilter, Stats};
use crate::bucket::{AnyCodec, Plain, Stamped, Tailed};
use crate::error::{BuildError, OutOfMemory};
use crate::growth::Growable;
use crate::key::KeyHasher;
use crate::sizing::{Settings, saturating_usize};
use crate::table::{Fixed, TableOwner, View};
use crate::window::{Clock, Generations, SavedWindow, Schedule, Window, ticks};

/// A set that threads share, and that forgets each key when its window has passed.
///
/// A key is found for at least the window after its insert began, and is forgotten within 7/6 of
/// the window after that insert ended; under the system's clock, within 25 ms more. That needs no
/// timer and no thread: inserts do the cleaning up. See the [guide](crate::guide::windows).
///
/// It has no `remove`. Colliding keys share an entry, and so its promise has no conditions.
///
/// ```
/// use cuculus::WindowFilter;
/// use std::time::Duration;
///
/// // A million ids in any ten minutes.
/// let seen = WindowFilter::new(1_000_000, 0.001, Duration::from_secs(600))?;
/// assert_eq!(seen.insert_if_absent("event-1742"), Ok(true));
/// assert_eq!(seen.insert_if_absent("event-1742"), Ok(false));
/// # Ok::<(), cuculus::BuildError>(())
/// ```
pub struct WindowFilter {
    hasher: KeyHasher,
    kind: Kind,
    settings: Settings,
    generations: Box<Generations>,
}

// A tag of its own is tested by one instruction; one hidden in a niche takes several.
#[repr(u8)]
enum Kind {
    Fixed(Fixed<Stamped<Plain>>),
    Growable(Growable<Stamped<Tailed>>),
}

/// Evaluates `$body` with `$owner` bound to the [`TableOwner`] of whichever kind this is.
macro_rules! with_owner {
    ($kind:expr, |$owner:ident| $body:expr) => {
        match $kind {
            Kind::Fixed($owner) => $body,
            Kind::Growable($owner) => $body,
        }
    };
}
use with_owner;

impl WindowFilter {
    /// A filter of fixed size for `capacity` keys a window, at a steady pace: any span of 7/6
    /// windows may bring 7/6 of it. The false-positive rate is then at most `rate`.
    ///
    /// A burst past that gets [`Full`](crate::InsertError::Full), until keys expire.
    ///
    /// # Errors
    ///
    /// If `rate` or `window` is out of range, or the table would not fit in memory.
    pub fn new(capacity: usize, rate: f64, window: Duration) -> Result<Self, BuildError> {
        let builder = CuckooFilter::builder()
            .capacity(capacity)
            .false_positive_rate(rate);
        builder.build_window(Window::Time(window))
    }

    /// As [`new`](Self::new), but a burst makes it double, while in use. It keeps that size.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), and if `rate` is too small to keep up to 2^36 keys.
    pub fn growable(capacity: usize, rate: f64, window: Duration) -> Result<Self, BuildError> {
        let builder = CuckooFilter::builder()
            .capacity(capacity)
            .false_positive_rate(rate);
        builder.growable().build_window(Window::Time(window))
    }

    /// A filter that remembers at least the last `keys` keys added or renewed, and is never full.
    /// Each `insert` counts, and each `insert_if_absent` that gives `true`.
    ///
    /// ```
    /// let recent = cuculus::WindowFilter::of_last(600, 1e-6)?;
    /// for key in 0..10_000 {
    ///     recent.insert(&key)?;
    /// }
    /// assert!(recent.contains(&9_400) && !recent.contains(&9_299));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn of_last(keys: usize, rate: f64) -> Result<Self, BuildError> {
        CuckooFilter::builder()
            .false_positive_rate(rate)
            .build_window(Window::Keys(keys))
    }

    pub(crate) fn empty(
        hasher: KeyHasher,
        settings: Settings,
        schedule: Schedule,
    ) -> Result<Self, OutOfMemory> {
        let clock = Clock::starting_at(schedule.window, 0);
        Self::from_source(
            hasher,
            settings,
            &SavedWindow::empty(schedule),
            clock,
            Empty,
        )
    }

    fn from_source<S: Source>(
        hasher: KeyHasher,
        settings: Settings,
        saved: &SavedWindow,
        clock: Clock,
        source: S,
    ) -> Result<Self, S::Error> {
        let kind = match settings.scheme.codec() {
            AnyCodec::Plain(codec) => Kind::Fixed(source.contents(Stamped::new(codec), &settings)?),
            AnyCodec::Tailed(codec) => Kind::Growable(Growable::new(
                source.contents(Stamped::new(codec), &settings)?,
                settings,
            )),
            AnyCodec::Compact(_) => unreachable!("no compact scheme is stamped"),
        };
        let generations = Box::new(Generations::new(saved, clock, settings.window_shards()));
        Ok(Self {
            hasher,
            kind,
            settings,
            generations,
        })
    }

    /// As [`CuckooFilter::try_clone`]. A manual clock is copied, and then moves on its own.
    ///
    /// # Errors
    ///
    /// If the system refuses the memory.
    pub fn try_clone(&self) -> Result<Self, BuildError> {
        let (image, saved) = with_owner!(&self.kind, |owner| self.generations.snapshot(owner));
        let clock = self
            .generations
            .clock()
            .fork(self.window(), saved.reading.time);
        Ok(Self::from_source(
            self.hasher,
            self.settings,
            &saved,
            clock,
            image,
        )?)
    }

    /// Sets the clock of a [`Window::ManualTime`] filter, which starts at zero, never goes back,
    /// and stops at 400 years. It takes no lock and does no cleaning up. Any other filter ignores
    /// it.
    pub fn advance_to(&self, time: Duration) {
        self.generations.clock().advance_to(ticks(time));
    }

    /// The clock's reading: the latest manual time, or about how long ago the filter was built. It
    /// is zero for [`Window::Keys`].
    #[must_use]
    pub fn time(&self) -> Duration {
        match self.window() {
            Window::Keys(_) => Duration::ZERO,
            _ => Duration::from_nanos(self.generations.clock().now()),
        }
    }

    /// The window that the filter was built with.
    #[must_use]
    pub fn window(&self) -> Window {
        self.generations.schedule().window
    }

    /// The seed of the hash.
    #[must_use]
    pub fn seed(&self) -> u64 {
        self.hasher.seed()
    }

    /// Does the pending clean-up now, so that no insert has to. It changes no answer.
    ///
    /// Inserts sweep a few hundred buckets each. If they are too few to finish in a sixth of the
    /// window, one of them later sweeps the rest of the table at once. To keep that pause away from
    /// them, call this from another thread about twelve times a window.
    pub fn sweep(&self) {
        let now = self.generations.clock().now();
        with_owner!(&self.kind, |owner| self
            .generations
            .do_all_chores(owner, now));
    }

    /// How many keys the filter holds that have not expired. Colliding keys count once.
    #[must_use]
    pub fn len(&self) -> usize {
        saturating_usize(self.generations.len())
    }

    /// Whether [`len`](Self::len) is 0.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many keys a window may bring at a steady pace, for a growable filter before it grows.
    #[must_use]
    pub fn capacity(&self) -> usize {
        self.keys_a_window(with_owner!(&self.kind, |owner| owner
            .view()
            .table()
            .geometry()
            .capacity))
    }

    fn keys_a_window(&self, entries: u64) -> usize {
        saturating_usize(self.generations.schedule().lingering().keys_in(entries))
    }

    /// Forgets every key, and keeps the memory. A racing insert may land before it or after it.
    pub fn clear(&self) {
        with_owner!(&self.kind, |owner| self.generations.clear(owner));
    }

    /// As [`CuckooFilter::stats`]. The capacities are keys a window, and the load counts expired
    /// entries until they are swept.
    #[must_use]
    pub fn stats(&self) -> Stats {
        let table = with_owner!(&self.kind, |owner| Stats::of(owner, &self.settings));
        let len = self.len();
        // Expired entries match nothing.
        let live_share = (len as f64 / table.len.max(1) as f64).min(1.0);
        Stats {
            len,
            capacity: self.capacity(),
            max_capacity: self.keys_a_window(table.max_capacity as u64),
            false_positive_rate: table.false_positive_rate * live_share,
            ..table
        }
    }
}

impl Clone for WindowFilter {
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
impl fmt::Debug for WindowFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WindowFilter")
            .field("window", &self.window())
            .field("len", &self.len())
            .field("capacity", &self.capacity())
            .field("layout", &format_args!("{}", self.settings.scheme.layout()))
            .finish_non_exhaustive()
    }
}
