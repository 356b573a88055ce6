//! A random small filter, the keys that threads use on it, and the checks when they have finished.

use fastrand::Rng;

use crate::bucket::{Family, Scheme};
use crate::history::{History, Survey};
use crate::key::KeyHasher;
use crate::promises;
use crate::sizing::Settings;
use crate::stash::NO_BUDGET;
use crate::sync::show_counters;
use crate::worker::Worker;
use crate::{CuckooFilter, Stats};

/// Keys are taken from this many evenly spread bands of the hash, one from each. A tag comes from
/// the top of the hash and has at least 8 bits, so no two keys share one.
const BANDS: u64 = 64;

pub(crate) struct Scenario {
    pub(crate) filter: CuckooFilter,
    /// The distinct keys that it has promised room for.
    capacity: usize,
    /// The most frequent first.
    pub(crate) keys: Vec<u64>,
    /// What merges and unions add to the filter.
    pub(crate) donor: CuckooFilter,
    /// Once for each copy.
    pub(crate) donated: Vec<u64>,
    /// Most scenarios have no `clear`, which would excuse a lost key.
    pub(crate) clears: bool,
    /// Every thread starts by claiming the same few keys, so that they race for absent ones.
    pub(crate) dedupes: bool,
    pub(crate) history: History,
}

/// Far smaller than any that the builder gives, so that kicks and resizes are common.
pub(crate) fn settings(family: Family, stamped: bool, rng: &mut Rng) -> Settings {
    // Tables of more slots would seldom fill.
    let schemes = Scheme::widest(family, stamped).filter(|scheme| scheme.slots() <= 4);
    let first_half = rng.u64(1..=3);
    let (first_half, max_half) = match family {
        Family::Tailed => (first_half, first_half << rng.u32(1..=3)),
        _ => (first_half + 1, first_half + 1),
    };
    Settings {
        scheme: rng.choice(Vec::from_iter(schemes)).unwrap(),
        rate: 1.0,
        // Outweighs the slack that leaves so small a table no capacity for a merge.
        max_load: 100.0,
        max_kicks: rng.u32(4..32),
        first_half,
        max_half,
        budget: NO_BUDGET,
    }
}

pub(crate) fn keys_with_distinct_tags(hasher: &KeyHasher, count: usize) -> Vec<u64> {
    // Every other band is left out, as one tag can straddle two.
    let band_of = |key: &u64| hasher.hash(key).0 >> (u64::BITS - (2 * BANDS).ilog2());
    let mut free = Vec::from_iter((0..2 * BANDS).map(|band| band % 2 == 0));
    let claims_a_band = |key: &u64| std::mem::take(&mut free[band_of(key) as usize]);
    let keys = (0..).filter(claims_a_band);
    keys.take(count.min(BANDS as usize)).collect()
}

/// Draws by Zipf's law, so that keys repeat and threads meet on one key.
pub(crate) fn pick_skewed(keys: &[u64], rng: &mut Rng) -> u64 {
    let rank = (keys.len() as f64 + 1.0).powf(rng.f64()) as usize;
    keys[rank.min(keys.len()) - 1]
}

pub(crate) fn run_scenario(family: Family, rng: &mut Rng) -> Stats {
    let scenario = Scenario::new(family, rng);
    // These keys stay, unless a clear takes them.
    Worker::new(&scenario, rng.fork()).warm_up();
    shuttle::thread::scope(|scope| {
        for _ in 0..rng.usize(4..=8) {
            let mut worker = Worker::new(&scenario, rng.fork());
            scope.spawn(move || worker.run());
        }
    });
    let stats = scenario.filter.stats();
    scenario.check_at_rest();
    stats
}

impl Scenario {
    fn new(family: Family, rng: &mut Rng) -> Self {
        let (hasher, settings) = (KeyHasher::new(rng.u64(..)), settings(family, false, rng));
        // Counters take so many steps that they would dilute the races on buckets.
        show_counters(rng.u32(..4) == 0);
        let filter = CuckooFilter::empty(hasher, settings).unwrap();
        let capacity = filter.stats().max_capacity;
        // With the first number of keys, no insert may be refused.
        let count = [capacity, settings.slots(settings.max_half) as usize];
        let keys = keys_with_distinct_tags(&hasher, rng.choice(count).unwrap());
        let donor = filter.empty_like().unwrap();
        let [single, repeated] = [(); 2].map(|()| pick_skewed(&keys, rng));
        let donated = [vec![single], vec![repeated; rng.usize(1..=4)]].concat();
        donor.insert_many(&donated).unwrap();
        Self {
            filter,
            capacity,
            keys,
            donor,
            donated,
            clears: rng.u32(..5) == 0,
            dedupes: rng.bool(),
            history: History::default(),
        }
    }

    /// The copies of each key in a filter that no thread is writing to.
    pub(crate) fn count_all(&self, filter: &CuckooFilter) -> Survey {
        let counts = Vec::from_iter(self.keys.iter().map(|key| filter.count(key)));
        assert_eq!(filter.len(), counts.iter().sum(), "`len` is exact at rest");
        Survey::Snapshot(counts)
    }

    /// Checks the whole history, and that each copy that is left can be removed just once.
    fn check_at_rest(&self) {
        let filter = &self.filter;
        self.history.survey(|| Some(self.count_all(filter)));
        promises::check(&self.history, &self.keys, self.capacity);
        for key in &self.keys {
            assert!((0..filter.count(key)).all(|_| filter.remove(key)));
            assert!(!filter.remove(key) && !filter.contains(key));
        }
        // A clone counts the slots that it copies, so this finds an entry that `len` has missed.
        assert!(filter.is_empty() && filter.clone().is_empty(), "a leak");
    }
}
