use std::fmt;

use super::{CuckooFilter, Plan, WindowFilter};
use crate::error::BuildError;
use crate::key::KeyHasher;
use crate::sizing::Request;
use crate::sync::random;
use crate::window::{Schedule, Window};

/// Settings for a [`CuckooFilter`] or a [`WindowFilter`].
///
/// ```
/// use cuculus::CuckooFilter;
///
/// // As many keys as fit in 8 MiB, with one false positive in 10,000 at most.
/// let filter = CuckooFilter::builder()
///     .memory_budget(8 << 20)
///     .false_positive_rate(0.0001)
///     .build()?;
/// assert!(filter.capacity() > 3_900_000);
/// # Ok::<(), cuculus::BuildError>(())
/// ```
#[derive(Clone, Default)]
#[must_use = "a builder does nothing until it is built"]
pub struct Builder {
    request: Request,
    seed: Option<u64>,
}

impl Builder {
    /// How many distinct keys must fit, however often each is inserted.
    /// A growable filter starts here, or else at 0.
    pub fn capacity(mut self, keys: usize) -> Self {
        self.request.capacity = Some(keys);
        self
    }

    /// The most often that an absent key may be reported as present, while the filter is within
    /// its capacity. The default is 0.001, or, if you choose the layout, whatever that gives.
    pub fn false_positive_rate(mut self, rate: f64) -> Self {
        self.request.rate = Some(rate);
        self
    }

    /// The most memory that the filter may take, counting everything.
    ///
    /// Without a [`capacity`](Self::capacity), a fixed filter gets the largest that fits. For a
    /// growable filter it sets the ceiling, and covers both tables of the last resize.
    ///
    /// Repeated keys take what the table leaves of the budget, at up to 24 bytes each, and can be
    /// refused once it is spent. To leave them room in a fixed filter, set a capacity too. A
    /// growable one leaves room for a few; more can cost it its last doubling, unless you set a
    /// [`max_capacity`](Self::max_capacity) too. An open [snapshot](CuckooFilter::snapshot) is
    /// outside the budget.
    pub fn memory_budget(mut self, bytes: usize) -> Self {
        self.request.budget = Some(bytes);
        self
    }

    /// Lets the filter double as it fills. Unless you set a ceiling, it is at least 2^36 keys.
    pub fn growable(mut self) -> Self {
        self.request.growable = true;
        self
    }

    /// Lets the filter grow until at least this many keys fit. A low ceiling may allow narrower
    /// slots, and so less memory a key.
    pub fn max_capacity(mut self, keys: usize) -> Self {
        self.request.max_capacity = Some(keys);
        self.growable()
    }

    /// Takes the fastest layout that meets the rate, not the smallest, and leaves more slots free,
    /// so that fewer inserts need a kick.
    pub fn prefer_speed(mut self) -> Self {
        self.request.prefer_speed = true;
        self
    }

    /// Chooses the layout yourself: 8 to 32 bits, with slots times bits at most 64.
    ///
    /// A growable filter takes 4 slots of 16 bits, 3 of 18 to 21, or 2 of 24 to 32.
    pub fn fingerprint_bits(mut self, bits: u32) -> Self {
        self.request.bits = Some(bits);
        self
    }

    /// Chooses the layout yourself: 2 to 8 slots. If you set only one of this and
    /// [`fingerprint_bits`](Self::fingerprint_bits), the other is as large as fits.
    pub fn bucket_slots(mut self, slots: u32) -> Self {
        self.request.slots = Some(slots);
        self
    }

    /// Bounds how many moves an insert may weigh in its search for room. The default is 2,048, and
    /// a larger value counts as that. With 0 nothing is ever moved, so inserts never wait for a
    /// kick.
    ///
    /// A small bound lowers the load, so that capacity stays a promise at the cost of memory.
    pub fn max_kicks(mut self, kicks: u32) -> Self {
        self.request.max_kicks = Some(kicks);
        self
    }

    /// Seeds the hash. The same seed and the same calls on one thread give the same table on every
    /// platform. The default is random, which makes it harder for others to pick colliding keys.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Says what [`build`](Self::build) would give, without allocating.
    ///
    /// ```
    /// let plan = cuculus::CuckooFilter::builder().capacity(1_000_000_000).plan()?;
    /// assert_eq!(plan.layout.to_string(), "compact 5x13.8");
    /// assert!(plan.memory_bytes < 1_675_000_000);
    /// # Ok::<(), cuculus::BuildError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or contradicts another.
    pub fn plan(&self) -> Result<Plan, BuildError> {
        self.request.resolve().map(|settings| Plan::new(&settings))
    }

    /// Builds an empty filter.
    ///
    /// # Errors
    ///
    /// As for [`plan`](Self::plan), and if the system refuses the memory.
    pub fn build(self) -> Result<CuckooFilter, BuildError> {
        Ok(CuckooFilter::empty(self.hasher(), self.request.resolve()?)?)
    }

    /// Builds an empty [`WindowFilter`]. The capacity and `max_capacity` are then keys a window,
    /// and three of the [`fingerprint_bits`](Self::fingerprint_bits) hold an entry's age. A filter
    /// of the last `n` keys has, or can grow to, a capacity of at least `n`.
    ///
    /// ```
    /// use cuculus::{CuckooFilter, Window};
    /// use std::time::Duration;
    ///
    /// let window = Window::ManualTime(Duration::from_secs(60));
    /// let seen = CuckooFilter::builder().capacity(1_000).build_window(window)?;
    /// seen.insert("owl")?;
    /// seen.advance_to(Duration::from_secs(60));
    /// assert!(seen.contains("owl"));
    /// seen.advance_to(Duration::from_secs(70));
    /// assert!(!seen.contains("owl"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`build`](Self::build), and if the window is zero, too long or finer than its clock.
    pub fn build_window(self, window: Window) -> Result<WindowFilter, BuildError> {
        let schedule = Schedule::new(window)?;
        let mut request = Request {
            lingering: Some(schedule.lingering()),
            ..self.request
        };
        match window {
            Window::Keys(keys) if request.growable => {
                // A ceiling that a budget set could be too low for the window.
                let in_budget = request.budget.map(|_| request.capacity.unwrap_or(0));
                request.max_capacity = request
                    .max_capacity
                    .or(in_budget)
                    .map(|most| most.max(keys))
            }
            Window::Keys(keys) => request.capacity = request.capacity.max(Some(keys)),
            _ => {}
        }
        let settings = request.resolve().map_err(BuildError::for_window)?;
        Ok(WindowFilter::empty(self.hasher(), settings, schedule)?)
    }

    fn hasher(&self) -> KeyHasher {
        KeyHasher::new(self.seed.unwrap_or_else(random))
    }
}

/// Leaves out the seed, which should stay out of logs.
impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("request", &self.request)
            .finish_non_exhaustive()
    }
}
