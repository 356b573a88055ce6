//! The keys for one size of filter, and the measurements that use only them.

use crate::keys::{BenchKey, FIRST_ABSENT};
use crate::subject::{Call, Subject};
use crate::timing::{race, shares};

/// How many look-ups one timing makes, at least.
pub const LOOK_UPS: usize = 1 << 20;
/// With fewer keys in a repeated pass, the branch predictor learns the answers.
const SHORTEST_PASS: usize = 1 << 16;
/// Gives a rate of 0.0125% a standard error of 6%.
const RATE_PROBES: u64 = 1 << 21;

/// Keys to insert and to look up, made before any clock starts.
pub struct Workload<K> {
    /// The keys to insert.
    pub present: Vec<K>,
    /// Random draws from `present`, as early and late keys sit differently in a table.
    pub hits: Vec<K>,
    absent: Vec<K>,
}

impl<K: BenchKey> Workload<K> {
    /// A workload with `len` keys to insert.
    pub fn new(len: usize) -> Self {
        Self::of(len, |index| K::nth(index as u64))
    }

    /// The same, with the keys that `key_at` gives.
    pub fn of(len: usize, key_at: impl Fn(usize) -> K) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let draws = 0..len.clamp(SHORTEST_PASS, LOOK_UPS);
        Self {
            present: (0..len).map(&key_at).collect(),
            hits: draws.map(|_| key_at(rng.usize(..len))).collect(),
            absent: K::range(FIRST_ABSENT..FIRST_ABSENT + RATE_PROBES),
        }
    }

    /// As many absent keys as there are `hits`.
    pub fn misses(&self) -> &[K] {
        &self.absent[..self.hits.len()]
    }

    /// Nanoseconds for a hit and for a miss, with `look_up` called on slices of keys.
    pub fn time_look_ups(
        &self,
        threads: usize,
        look_up: impl Fn(&[K]) -> usize + Sync,
    ) -> [f64; 2] {
        self.time_passes(LOOK_UPS.div_ceil(self.hits.len()), threads, look_up)
    }

    /// The same with each key looked up once, for filters that may be very slow.
    pub fn time_one_pass(
        &self,
        threads: usize,
        look_up: impl Fn(&[K]) -> usize + Sync,
    ) -> [f64; 2] {
        self.time_passes(1, threads, look_up)
    }

    fn time_passes(
        &self,
        passes: usize,
        threads: usize,
        look_up: impl Fn(&[K]) -> usize + Sync,
    ) -> [f64; 2] {
        // Whatever was timed last has the caches, on every core.
        let warm_up = &self.absent[self.absent.len() - passes * self.hits.len() / 4..];
        race(std::iter::repeat_n(warm_up, threads), &look_up);
        [&self.hits, self.misses()].map(|keys| {
            let repeat = |keys| (0..passes).map(|_| look_up(keys)).sum::<usize>();
            race(shares(keys, threads), repeat).nanos_per(passes * keys.len())
        })
    }

    /// The share of absent keys that `filter` claims to hold.
    pub fn measured_rate(&self, filter: &dyn Subject<K>) -> f64 {
        filter.run(Call::Contains, &self.absent) as f64 / self.absent.len() as f64
    }

    /// The memory of `filter`, once it holds these keys, for each of them.
    pub fn bits_per_key(&self, filter: &dyn Subject<K>) -> f64 {
        bits_per_key(filter.memory_bytes(), self.present.len())
    }
}

/// Bits for each of `keys` keys in `bytes` bytes.
pub fn bits_per_key(bytes: usize, keys: usize) -> f64 {
    8.0 * bytes as f64 / keys as f64
}
