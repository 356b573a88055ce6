//! What the filter really takes from the allocator.

use std::hint::black_box;
use std::io;

use cuculus::CuckooFilter;

use crate::support::heap::{BOOKKEEPING, Heap, measure};
use crate::support::*;

#[test]
fn single_calls_allocate_nothing_even_to_kick_or_refuse() {
    for filter in layouts::bounded(2_000)
        .map(layouts::without_stash)
        .map(build)
    {
        // A thread's first call on a growable filter registers it with arc-swap.
        assert!(!filter.contains("warm-up"));
        let used = measure(|| {
            let mut view = filter.pin();
            for key in 0..1_500u64 {
                black_box((filter.insert(&key), view.insert(&!key))).0.ok();
                black_box((filter.contains(&key), view.contains(&("tuple", key))));
                black_box((filter.count(&key), view.count("string")));
                if filter.insert_if_absent(&(key, key)) == Ok(true) {
                    view.remove(&(key, key));
                }
            }
            black_box((filter.len(), filter.capacity(), filter.stats()));
        });
        let stats = filter.stats();
        assert!(stats.kicks > 0 && stats.failed_inserts.total() > 0);
        assert_eq!(used.allocations, 0);
    }
}

#[test]
fn a_batch_allocates_only_its_answers() {
    let keys = Vec::from_iter(0..10_000);
    for filter in layouts::families(keys.len()).map(build) {
        assert!(!filter.contains("warm-up"));
        let allocations = |call: &dyn Fn()| measure(call).allocations;
        assert_eq!(allocations(&|| filter.insert_many(&keys).unwrap()), 0);
        assert_eq!(allocations(&|| drop(filter.contains_many(&keys))), 1);
        assert_eq!(allocations(&|| drop(filter.remove_many(&keys))), 1);
        assert_eq!(
            allocations(&|| drop(filter.insert_many_if_absent(&keys))),
            1
        );
    }
}

#[test]
fn planning_allocates_no_table() {
    let settings = seeded().capacity(100_000);
    let used = measure(|| assert!(settings.plan().unwrap().memory_bytes > 100_000));
    assert!(used.peak <= BOOKKEEPING);
}

#[test]
fn a_fixed_filter_reports_all_that_it_takes_and_frees_it_all() {
    for capacity in [0, 100, 20_000] {
        for settings in layouts::fixed(capacity) {
            let mut heap = Heap::default();
            let filter = heap.track(|| Box::new(settings.build().unwrap()));
            let reported = filter.stats().memory_bytes;
            assert!(
                heap.bytes as usize <= reported,
                "{} > {reported}",
                heap.bytes
            );
            heap.assert_is_about(reported);
            heap.track(|| drop(filter));
            assert_eq!(heap.bytes, 0);
        }
    }
}

#[test]
fn reported_memory_follows_real_memory_through_growth_and_shrinking() {
    let mut heap = Heap::default();
    let settings = seeded().capacity(1_000).growable();
    let mut filter = heap.track(|| Box::new(settings.build().unwrap()));
    for key in 0..100_000 {
        heap.track(|| insert_all(&filter, [key]));
        heap.assert_is_about(filter.stats().memory_bytes);
    }
    assert!(heap.peak * 2 <= heap.bytes as usize * 3 + 2 * BOOKKEEPING);

    heap.track(|| {
        remove_all(&filter, 1_000..100_000);
        filter.shrink_to_fit();
    });
    heap.assert_is_about(filter.stats().memory_bytes);
    heap.track(|| drop(filter));
    heap.assert_is_about(0);
}

#[test]
fn an_idle_view_keeps_one_old_table_until_it_is_used_or_dropped() {
    for drop_it in [false, true] {
        let mut heap = Heap::default();
        let settings = seeded().capacity(10_000).growable();
        let filter = heap.track(|| Box::new(settings.build().unwrap()));
        let first_table = filter.stats().memory_bytes;
        let mut view = filter.pin();
        heap.track(|| insert_all(&filter, 0..60_000));
        let current = filter.stats().memory_bytes;
        assert!(heap.bytes as usize <= current + first_table + BOOKKEEPING);

        if drop_it {
            heap.track(|| drop(view));
        } else {
            assert!(heap.track(|| view.contains(&59_999)));
        }
        heap.assert_is_about(filter.stats().memory_bytes);
    }
}

#[test]
fn reserve_stays_within_the_budget() {
    const BUDGET: usize = 500_000;
    let mut heap = Heap::default();
    let settings = seeded().capacity(100).growable().memory_budget(BUDGET);
    let filter = heap.track(|| settings.build().unwrap());
    heap.track(|| filter.reserve(filter.stats().max_capacity).unwrap());
    assert!(heap.peak <= BUDGET);
}

#[test]
fn streaming_takes_only_a_small_buffer() {
    const BUFFER: usize = 256 * 1_024;
    for filter in layouts::families(500_000).map(build) {
        insert_all(&filter, 0..1_000);
        let writing = measure(|| filter.write_to(io::sink()).unwrap());
        assert!(writing.peak <= BUFFER);

        let bytes = to_bytes(&filter);
        let reading = measure(|| drop(CuckooFilter::read_from(bytes.as_slice()).unwrap()));
        assert!(reading.peak <= filter.stats().memory_bytes + BUFFER);
    }
}
