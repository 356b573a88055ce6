//! The batch calls, and the same on rayon's pool.

use criterion::Criterion;
use support::keys::BenchKey;
use support::timing::time;

use crate::fixture::{KEYS, Kind, Suite};

pub fn bench<K: BenchKey>(criterion: &mut Criterion) {
    let keys = K::range(0..KEYS as u64);
    for kind in Kind::ALL {
        let mut suite = Suite {
            criterion,
            name: format!("{}/{}", kind.name(), K::SHAPE),
        };
        let mut bench = |name, held: &[K], call: &dyn Fn(&cuculus::CuckooFilter) -> usize| {
            let start = kind.holding(held);
            suite.passes(name, KEYS, || {
                let filter = start.clone();
                time(|| call(&filter)).elapsed
            });
        };
        bench("insert_many", &[], &|filter| {
            usize::from(filter.insert_many(&keys).is_ok())
        });
        bench("insert_many_if_absent", &[], &|filter| {
            kept(filter.insert_many_if_absent(&keys))
        });
        bench("contains_many", &keys, &|filter| {
            kept(filter.contains_many(&keys))
        });
        bench("remove_many", &keys, &|filter| {
            kept(filter.remove_many(&keys))
        });
        #[cfg(feature = "rayon")]
        {
            bench("par_insert", &[], &|filter| {
                usize::from(filter.par_insert(&keys).is_ok())
            });
            bench("par_contains", &keys, &|filter| {
                kept(filter.par_contains(&keys))
            });
            bench("par_remove", &keys, &|filter| {
                kept(filter.par_remove(&keys))
            });
        }
    }
}

/// Keeps the compiler from dropping the answers.
fn kept<T>(answers: Vec<T>) -> usize {
    std::hint::black_box(answers).len()
}
