//! The stash's memory is small, counted, given back, and within a budget.

use cuculus::{CuckooFilter, InsertError};

use crate::support::heap::Heap;
use crate::support::skew::repeated;
use crate::support::*;

/// What the shards of a large filter's stash take, with hardly a key in each.
const SHARDS: usize = 16 * 1_024;

#[test]
fn a_repeated_key_costs_at_most_24_bytes_as_keys_come_and_as_they_go() {
    for filter in layouts::families(40_000).map(build) {
        let table = filter.stats().memory_bytes;
        let assert_is_small = |keys: u64| {
            let bytes = filter.stats().memory_bytes - table;
            assert!(bytes <= 24 * keys as usize + SHARDS, "{bytes} for {keys}");
        };
        for key in 0..40_000 {
            insert_all(&filter, [key; 5]);
            assert_is_small(key + 1);
        }
        let with_five_each = filter.stats().memory_bytes;
        insert_all(&filter, repeated(0..100, 1_000));
        assert_eq!(filter.stats().memory_bytes, with_five_each);
        remove_all(&filter, repeated(0..100, 1_000));
        for key in (0..40_000).rev() {
            remove_all(&filter, [key; 5]);
            assert_is_small(key);
        }
    }
}

#[test]
fn the_stash_is_counted_and_given_back() {
    let copies = repeated(0..20_000, 3);
    for settings in layouts::growing(20_000) {
        let mut heap = Heap::default();
        let filter = heap.track(|| Box::new(settings.build().unwrap()));
        heap.track(|| insert_all(&filter, 0..20_000));
        let table = filter.stats().memory_bytes;
        let remove: &dyn Fn() = &|| remove_all(&filter, copies.iter().copied());
        for empty in [remove, &|| filter.clear()] {
            for part in copies.chunks(1_000) {
                heap.track(|| insert_all(&filter, part.iter().copied()));
                heap.assert_is_about(filter.stats().memory_bytes);
            }
            assert!(filter.stats().memory_bytes > table + 200_000);
            heap.track(empty);
            heap.assert_is_about(filter.stats().memory_bytes);
            assert!(filter.stats().memory_bytes <= table + SHARDS / 3);
        }
        heap.track(|| drop(filter));
        heap.assert_is_about(0);
    }
}

/// Inserts each key three times until 50 copies have been refused, and returns those that went in.
fn spend_the_budget(filter: &CuckooFilter, budget: usize, heap: &mut Heap) -> Vec<u64> {
    let (mut accepted, mut refusals) = (Vec::new(), 0);
    for key in (0..).flat_map(|key| [key; 3]) {
        match heap.track(|| add(filter, key)) {
            Ok(()) => accepted.push(key),
            Err(InsertError::OutOfMemory) => panic!("the budget is not the system"),
            Err(_) if refusals == 50 => break,
            Err(_) => refusals += 1,
        }
        assert!(
            filter.stats().memory_bytes <= budget,
            "{:?}",
            filter.stats()
        );
    }
    accepted
}

#[test]
fn repeats_keep_within_the_budget_and_leave_it_whole() {
    const BUDGET: usize = 100_000;
    let fixed = seeded().capacity(20_000).memory_budget(BUDGET);
    for settings in [fixed, seeded().growable().memory_budget(BUDGET)] {
        let mut heap = Heap::default();
        let filter = heap.track(|| settings.build().unwrap());
        let accepted = spend_the_budget(&filter, BUDGET, &mut heap);
        assert!(heap.peak <= BUDGET, "{heap:?}");
        assert!(heap.peak > BUDGET / 2, "{heap:?}");

        for copy in [filter.clone(), reloaded(&filter)] {
            assert!(copy.stats().memory_bytes <= BUDGET);
            spend_the_budget(&copy, BUDGET, &mut Heap::default());
        }

        assert_drains(&filter, accepted);
        insert_all(&filter, group(1, filter.stats().max_capacity));
        assert!(filter.stats().memory_bytes <= BUDGET);
    }
}

#[test]
fn a_filter_that_has_had_repeats_can_still_grow_as_far_as_its_budget_promised() {
    for budget in (30_000..130_000).step_by(4_999) {
        let filter = build(seeded().growable().memory_budget(budget));
        let promised = filter.stats().max_capacity;
        insert_all(&filter, [7; 50]);
        assert_drains(&filter, [7; 50]);
        insert_all(&filter, group(1, promised));
    }
}

#[test]
fn past_its_capacity_a_filter_refuses_new_keys_and_its_stash_stays_bounded() {
    for filter in layouts::bounded(1_000).map(build) {
        let mut accepted = repeated(0..10_000, 3);
        accepted.retain(|&key| add(&filter, key).is_ok());
        let stats = filter.stats();
        assert!(accepted.starts_with(&repeated(group(0, stats.max_capacity), 3)));
        assert!(stats.stashed_keys <= stats.max_capacity, "{stats:?}");
        assert_eq!(stats.failed_inserts.total(), stats.failed_inserts.full);
        assert_drains(&filter, accepted);
    }
}
