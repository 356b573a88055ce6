//! The calls that take no key: building, statistics, copying, saving and merging.

use std::hint::black_box;
use std::io::Read;
use std::sync::Arc;

use criterion::Criterion;
use cuculus::CuckooFilter;
use support::keys::BenchKey;
use support::timing::time;

use crate::fixture::{COMPACT_RATE, KEYS, Kind, Suite};

pub fn bench(criterion: &mut Criterion) {
    let keys = u64::range(0..KEYS as u64);
    criterion.bench_function("new", |bencher| {
        bencher.iter(|| CuckooFilter::new(black_box(KEYS), COMPACT_RATE).unwrap())
    });
    criterion.bench_function("growable", |bencher| {
        bencher.iter(|| CuckooFilter::growable(black_box(KEYS), COMPACT_RATE).unwrap());
    });
    for kind in Kind::ALL {
        let mut suite = Suite {
            criterion,
            name: kind.name().to_owned(),
        };
        let filter = kind.holding(&keys);
        suite.call("plan", || black_box(kind.builder()).plan().unwrap());
        suite.call("build", || black_box(kind.builder()).build().unwrap());
        reading(&mut suite, &filter);
        saving(&mut suite, &filter);
        changing(&mut suite, kind, &keys);
    }
}

fn reading(suite: &mut Suite<'_>, filter: &CuckooFilter) {
    suite.call("len", || black_box(filter).len());
    suite.call("is_empty", || black_box(filter).is_empty());
    suite.call("capacity", || black_box(filter).capacity());
    suite.call("seed", || black_box(filter).seed());
    suite.call("stats", || black_box(filter).stats());
    suite.call("pin", || black_box(filter).pin());
    let shared = Arc::new(filter.clone());
    suite.call("pin_owned", || black_box(&shared).pin_owned());
    suite.call("empty_like", || filter.empty_like().unwrap());
    suite.call("clone", || filter.clone());
    suite.call("try_clone", || filter.try_clone().unwrap());
}

fn saving(suite: &mut Suite<'_>, filter: &CuckooFilter) {
    let mut bytes = Vec::new();
    filter.write_to(&mut bytes).unwrap();
    suite.call("write_to", || {
        filter.write_to(black_box(&mut bytes[..])).unwrap()
    });
    suite.call("snapshot", || filter.snapshot());
    suite.call("snapshot and read", || {
        filter.snapshot().read_exact(black_box(&mut bytes)).unwrap()
    });
    suite.call("read_from", || CuckooFilter::read_from(&bytes[..]).unwrap());

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("filter");
    filter.save(&path).unwrap();
    suite.call("save", || filter.save(&path).unwrap());
    suite.call("load", || CuckooFilter::load(&path).unwrap());

    #[cfg(feature = "serde")]
    {
        let json = serde_json::to_vec(filter).unwrap();
        suite.call("serialize to JSON", || serde_json::to_vec(filter).unwrap());
        suite.call("deserialize from JSON", || {
            serde_json::from_slice::<CuckooFilter>(&json).unwrap()
        });
    }
}

/// The calls that need a new filter each time.
fn changing(suite: &mut Suite<'_>, kind: Kind, keys: &[u64]) {
    let (first, second) = keys.split_at(keys.len() / 2);
    let (full, target) = (kind.holding(keys), kind.holding(first));
    let source = target.empty_like().unwrap();
    source.insert_many(second).unwrap();
    let mut bench = |name, start: &CuckooFilter, keys, call: &dyn Fn(&mut CuckooFilter)| {
        suite.passes(name, keys, || {
            let mut filter = start.clone();
            time(|| call(&mut filter)).elapsed
        });
    };
    bench("clear", &full, keys.len(), &|filter| filter.clear());
    bench("merge", &target, second.len(), &|filter| {
        filter.merge(&source).unwrap()
    });
    bench("union", &target, second.len(), &|filter| {
        filter.union(&source).unwrap()
    });
    // In a fixed filter these two have no work to do.
    if let Kind::Growable = kind {
        bench("reserve", &full, keys.len(), &|filter| {
            filter.reserve(keys.len()).unwrap()
        });
        let (kept, removed) = keys.split_at(keys.len() / 10);
        full.remove_many(removed);
        bench(
            "shrink_to_fit",
            &full,
            kept.len(),
            &CuckooFilter::shrink_to_fit,
        );
    }
}
