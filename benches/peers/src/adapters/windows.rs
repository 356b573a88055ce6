//! The ways to remember keys for a window, each with a clock that the benchmark moves.

use std::hash::Hash;
use std::time::Duration;

use cuculus::{BuildError, CuckooFilter, Key, Window, WindowFilter};
use expiring_atomic_filter::{ExpiringAtomicFilter, ExpiringAtomicFilterBuilder};
use moka::sync::Cache;
use support::adapter::{Adapter, Calls, slots_for};
use support::keys::BenchKey;
use support::subject::Subject;
use support::timing::time;

use super::atomic_cuckoo::fingerprint_bits_for;
use super::hasher::{FastHasher, FastState};

/// A window has this many generations.
pub const PER_WINDOW: usize = 6;
/// One more lingers.
pub const LIVE: usize = PER_WINDOW + 1;
/// So long that no real clock ends a generation during a run.
const GENERATION: Duration = Duration::from_hours(1);
const WINDOW: Duration = GENERATION.saturating_mul(PER_WINDOW as u32);

pub trait Generations<K>: Subject<K> {
    /// Starts a generation, which ends that of the `expired` keys. Returns the time to charge.
    fn turn(&mut self, expired: &[K]) -> Duration;
}

/// What the window filters have in common.
trait Remember<K>: Send + Sync {
    /// Adds the key unless it seems present, in any generation.
    fn add(&self, key: &K) -> bool;
    fn has(&self, key: &K) -> bool;

    /// Adds a key that is known to be new, in the quickest way.
    fn put(&self, key: &K) -> bool {
        self.add(key)
    }
}

/// Lets the timed loops drive a window filter.
pub struct Windowed<W>(W);

impl<K, W: Remember<K>> Adapter<K> for Windowed<W> {
    fn view(&self) -> impl Calls<K> {
        self
    }
}

impl<K, W: Remember<K>> Calls<K> for &Windowed<W> {
    fn insert(&mut self, key: &K) -> bool {
        self.0.put(key)
    }

    #[inline(always)]
    fn insert_if_absent(&mut self, key: &K) -> bool {
        self.0.add(key)
    }

    #[inline(always)]
    fn contains(&mut self, key: &K) -> bool {
        self.0.has(key)
    }

    fn remove(&mut self, _: &K) -> bool {
        unreachable!("a window has no remove")
    }
}

pub struct Ours {
    filter: WindowFilter,
    now: Duration,
}

pub fn ours(capacity: usize, rate: f64) -> Result<Windowed<Ours>, BuildError> {
    let builder = CuckooFilter::builder()
        .capacity(capacity)
        .false_positive_rate(rate);
    let filter = builder.build_window(Window::ManualTime(WINDOW))?;
    let now = Duration::ZERO;
    Ok(Windowed(Ours { filter, now }))
}

impl<K: Key> Remember<K> for Ours {
    #[inline(always)]
    fn add(&self, key: &K) -> bool {
        self.filter.insert_if_absent(key) == Ok(true)
    }

    #[inline(always)]
    fn has(&self, key: &K) -> bool {
        self.filter.contains(key)
    }
}

impl<K: Key> Generations<K> for Windowed<Ours> {
    /// The adds that follow pay for the sweep.
    fn turn(&mut self, _: &[K]) -> Duration {
        // Just past the end of the last generation, and not on it.
        self.0.now += GENERATION + Duration::from_secs(1);
        time(|| self.0.filter.advance_to(self.0.now)).elapsed
    }
}

/// One of our plain filters for each generation, with the newest first.
pub struct Ring(Vec<CuckooFilter>);

pub fn ring(capacity: usize, rate: f64) -> Result<Windowed<Ring>, BuildError> {
    let part = |_| CuckooFilter::new(capacity.div_ceil(PER_WINDOW), rate / LIVE as f64);
    Ok(Windowed(Ring(
        (0..LIVE).map(part).collect::<Result<_, _>>()?,
    )))
}

impl<K: Key> Remember<K> for Ring {
    #[inline(always)]
    fn add(&self, key: &K) -> bool {
        !self.0[1..].iter().any(|part| part.contains(key))
            && self.0[0].insert_if_absent(key) == Ok(true)
    }

    fn put(&self, key: &K) -> bool {
        self.0[0].insert(key).is_ok()
    }

    #[inline(always)]
    fn has(&self, key: &K) -> bool {
        self.0.iter().any(|part| part.contains(key))
    }
}

impl<K: Key> Generations<K> for Windowed<Ring> {
    fn turn(&mut self, _: &[K]) -> Duration {
        self.0.0.rotate_right(1);
        time(|| self.0.0[0].clear()).elapsed
    }
}

pub type Expiring = ExpiringAtomicFilter<FastHasher>;

pub fn expiring(capacity: usize, rate: f64) -> Windowed<Expiring> {
    let filter = ExpiringAtomicFilterBuilder::default()
        .capacity(slots_for(capacity.div_ceil(PER_WINDOW)) * PER_WINDOW)
        .fingerprint_size(fingerprint_bits_for(rate / LIVE as f64))
        .ttl(WINDOW.as_secs())
        .expiration_period(GENERATION.as_secs())
        .build();
    Windowed(filter.expect("the settings are valid"))
}

impl<K: Hash> Remember<K> for Expiring {
    #[inline(always)]
    fn add(&self, key: &K) -> bool {
        // `insert_unique` looks in the newest generation only.
        !self.contains(key) && self.put(key)
    }

    #[inline(always)]
    fn put(&self, key: &K) -> bool {
        self.insert(key).is_ok()
    }

    #[inline(always)]
    fn has(&self, key: &K) -> bool {
        self.contains(key)
    }
}

impl<K: Hash> Generations<K> for Windowed<Expiring> {
    fn turn(&mut self, _: &[K]) -> Duration {
        // It goes by the time since it was created.
        self.0.created -= GENERATION.as_secs();
        time(|| self.0.expire()).elapsed
    }
}

pub type Moka<K> = Cache<K, (), FastState>;

pub fn moka<K: BenchKey>(capacity: usize) -> Windowed<Moka<K>> {
    let builder = Cache::builder().initial_capacity(capacity.div_ceil(PER_WINDOW) * LIVE);
    Windowed(
        builder
            .time_to_live(WINDOW)
            .build_with_hasher(FastState::new()),
    )
}

impl<K: BenchKey> Remember<K> for Moka<K> {
    #[inline(always)]
    fn add(&self, key: &K) -> bool {
        self.entry(key.clone()).or_insert(()).is_fresh()
    }

    #[inline(always)]
    fn has(&self, key: &K) -> bool {
        self.contains_key(key)
    }
}

impl<K: BenchKey> Generations<K> for Windowed<Moka<K>> {
    /// Its clock cannot be moved, so the keys are taken out by hand, and for free.
    fn turn(&mut self, expired: &[K]) -> Duration {
        expired.iter().for_each(|key| self.0.invalidate(key));
        self.0.run_pending_tasks();
        Duration::ZERO
    }
}
