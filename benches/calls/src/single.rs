//! The single-key calls, with atomic-cuckoo-filter's beside them.

use criterion::Criterion;
use cuculus::CuckooFilter;
use support::keys::BenchKey;
use support::ours::Pinning;
use support::subject::{Call, Subject, count_true};
use support::timing::{race, shares};
use support::workload::Workload;

use crate::adapters::atomic_cuckoo::AtomicCuckoo;
use crate::fixture::{KEYS, Kind, PLAIN_RATE, Suite};

pub fn bench<K: BenchKey>(criterion: &mut Criterion) {
    let workload = Workload::<K>::new(KEYS);
    let cores = std::thread::available_parallelism().unwrap().get();
    for threads in [1, 2].into_iter().chain((cores > 2).then_some(cores)) {
        let case = Case {
            workload: &workload,
            threads,
        };
        let empty = |kind: Kind| kind.holding::<K>(&[]);
        let peer = || AtomicCuckoo::new(KEYS, PLAIN_RATE);
        case.shared_calls(&mut case.suite(criterion, "atomic-cuckoo-filter"), peer);
        for kind in Kind::ALL {
            let mut suite = case.suite(criterion, kind.name());
            case.shared_calls(&mut suite, || empty(kind));
            case.repeats(&mut suite, kind);
            case.count(&mut suite, kind, |filter, keys| {
                count_true(keys, |key| filter.count(key) == 1)
            });
        }
        let mut suite = case.suite(criterion, "pinned");
        case.shared_calls(&mut suite, || Pinning(empty(Kind::Growable)));
        case.count(&mut suite, Kind::Growable, |filter, keys| {
            let mut view = filter.pin();
            count_true(keys, |key| view.count(key) == 1)
        });
    }
}

struct Case<'a, K> {
    workload: &'a Workload<K>,
    threads: usize,
}

impl<K: BenchKey> Case<'_, K> {
    fn suite<'c>(&self, criterion: &'c mut Criterion, filter: &str) -> Suite<'c> {
        Suite {
            criterion,
            name: format!("{filter}/{}/{}", K::SHAPE, self.threads),
        }
    }

    /// The calls that the peer has too.
    fn shared_calls<S: Subject<K>>(&self, suite: &mut Suite<'_>, empty: impl Fn() -> S) {
        let keys = &self.workload.present;
        let time =
            |filter: &dyn Subject<K>, call, keys| filter.time(call, keys, self.threads).elapsed;
        let filled = || {
            let filter = empty();
            filter.run(Call::Insert, keys);
            filter
        };
        suite.passes("insert", KEYS, || time(&empty(), Call::Insert, keys));
        suite.passes("insert_if_absent", KEYS, || {
            time(&empty(), Call::InsertIfAbsent, keys)
        });
        suite.passes("remove", KEYS, || time(&filled(), Call::Remove, keys));
        let filter = filled();
        for (name, keys) in [
            ("hit", &self.workload.hits[..]),
            ("miss", self.workload.misses()),
        ] {
            suite.passes(name, keys.len(), || time(&filter, Call::Contains, keys));
        }
    }

    /// Writes of keys that have other copies, which the stash holds.
    fn repeats(&self, suite: &mut Suite<'_>, kind: Kind) {
        let keys = &self.workload.present;
        let twice = kind.holding(keys);
        twice.insert_many(keys).unwrap();
        for (name, call) in [
            ("insert a repeat", Call::Insert),
            ("remove a repeat", Call::Remove),
        ] {
            suite.passes(name, KEYS, || {
                let filter: &dyn Subject<K> = &twice.clone();
                filter.time(call, keys, self.threads).elapsed
            });
        }
    }

    fn count(&self, suite: &mut Suite<'_>, kind: Kind, count: fn(&CuckooFilter, &[K]) -> usize) {
        let (filter, keys) = (kind.holding(&self.workload.present), &self.workload.hits);
        suite.passes("count", keys.len(), || {
            race(shares(keys, self.threads), |keys| count(&filter, keys)).elapsed
        });
    }
}
