//! How much memory a plan takes, and what a budget buys.

use std::f64::consts::LN_2;

use cuculus::{Builder, CuckooFilter, Family, Plan};

use crate::support::*;

fn plan(capacity: usize, rate: f64) -> Plan {
    let settings = seeded().capacity(capacity).false_positive_rate(rate);
    settings.plan().unwrap()
}

fn bits_per_key(capacity: usize, rate: f64) -> f64 {
    plan(capacity, rate).memory_bytes as f64 * 8.0 / capacity as f64
}

fn bloom_bits_per_key(rate: f64) -> f64 {
    -rate.log2() / LN_2
}

#[test]
fn a_million_keys_or_more_take_less_than_a_bloom_filter() {
    for capacity in [1_000_000, (1 << 20) + 1, 3_333_333, 1 << 24, 500_000_000] {
        for (rate, most_bits) in [(0.01, 9.5), (0.001, 13.4), (0.0001, 17.1)] {
            let bits = bits_per_key(capacity, rate);
            assert!(bits <= most_bits, "{bits} for {capacity} keys at {rate}");
            assert!(bits < bloom_bits_per_key(rate));
        }
    }
}

#[test]
fn a_hundred_keys_take_at_most_two_kibibytes() {
    for rate in layouts::rates() {
        let filter = fixed(100, rate);
        let stats = filter.stats();
        // Two-slot buckets, which the smallest rates need, are kept sparse so that churn cannot jam.
        let most = if stats.layout.bucket_slots == 2 {
            4_608
        } else {
            2_048
        };
        assert!(
            stats.memory_bytes <= most,
            "{filter:?}: {}",
            stats.memory_bytes
        );
    }
}

#[test]
fn memory_does_not_jump_at_a_power_of_two() {
    let bytes = |capacity| fixed(capacity, 0.001).stats().memory_bytes as f64;
    let ratio = bytes(66_000) / bytes(60_000);
    assert!((1.07..1.13).contains(&ratio), "{ratio}");
}

#[test]
fn a_plan_meets_its_rate_and_a_looser_rate_never_costs_more() {
    for capacity in [100, 10_000, 10_000_000] {
        let plans = Vec::from_iter(layouts::rates().map(|rate| plan(capacity, rate)));
        for (plan, rate) in plans.iter().zip(layouts::rates()) {
            assert!(plan.false_positive_rate <= rate, "{plan:?} for {rate}");
            assert!(plan.capacity >= capacity);
            assert_eq!(plan.max_capacity, plan.capacity);
        }
        assert!(plans.is_sorted_by_key(|plan| plan.memory_bytes));
    }
}

#[test]
fn no_explicit_layout_is_smaller_than_the_one_chosen_for_its_rate() {
    for settings in layouts::plain(1_000_000) {
        let explicit = settings.plan().unwrap();
        // Sizing leaves a margin under the rate that is asked for.
        let chosen = plan(1_000_000, explicit.false_positive_rate * 1.1);
        assert!(chosen.memory_bytes <= explicit.memory_bytes, "{explicit:?}");
    }
}

#[test]
fn every_compact_layout_is_the_best_for_some_rate() {
    for capacity in [2_000, 1_000_000] {
        let slots = |settings: Builder| settings.plan().unwrap().layout.bucket_slots;
        let reached = Vec::from_iter(layouts::compact(capacity).map(slots));
        assert_eq!(reached, [3, 4, 5, 6, 7, 8]);
    }
}

#[test]
fn prefer_speed_takes_a_plain_layout_that_meets_the_rate() {
    for rate in layouts::rates() {
        let settings = seeded().capacity(1_000_000).false_positive_rate(rate);
        let fast = settings.prefer_speed().plan().unwrap();
        assert_eq!(fast.layout.family, Family::Plain);
        assert!(fast.false_positive_rate <= rate, "{fast:?}");
    }
}

#[test]
fn fewer_kicks_lower_the_load() {
    let load = |max_kicks| {
        let settings = layouts::explicit(4, 16).capacity(10_000);
        settings.max_kicks(max_kicks).plan().unwrap().load_factor
    };
    let loads = [0, 8, 100, 2_048].map(load);
    assert!(loads.is_sorted_by(|a, b| a < b), "{loads:?}");
}

#[test]
fn the_rate_defaults_to_one_in_a_thousand() {
    let default = Builder::default().capacity(50_000).plan().unwrap();
    assert_eq!(default, plan(50_000, 0.001));
    let filter = CuckooFilter::new(50_000, 0.001).unwrap();
    assert_eq!(filter.stats().memory_bytes, default.memory_bytes);
}

#[test]
fn a_low_ceiling_allows_narrower_slots() {
    let bits = |settings: Builder| settings.plan().unwrap().layout.fingerprint_bits;
    let settings = seeded().capacity(10_000).false_positive_rate(0.001);
    assert!(bits(settings.clone().max_capacity(40_000)) < bits(settings.growable()));
}

#[test]
fn a_budget_alone_is_nearly_all_used_and_never_exceeded() {
    for budget in [100_000, 131_073, 999_999, 2 * MIB, 2 * MIB + 5_000, 1 << 30] {
        for rate in layouts::rates() {
            let settings = seeded().memory_budget(budget).false_positive_rate(rate);
            let bought = settings.plan().unwrap();
            let used = bought.memory_bytes as f64 / budget as f64;
            assert!((0.97..=1.0).contains(&used), "{bought:?} from {budget}");
            assert!(bought.false_positive_rate <= rate);
            assert!(plan(bought.capacity / 100 * 101 + 101, rate).memory_bytes > budget);
        }
    }
}

#[test]
fn the_capacity_that_a_budget_buys_fits() {
    for budget in [2_048, 5_000, 100_000] {
        let filter = build(seeded().memory_budget(budget));
        insert_all(&filter, group(0, filter.capacity()));
        assert!(filter.stats().memory_bytes <= budget);
    }
}

#[test]
fn a_budget_is_the_ceiling_of_a_growable_filter_even_during_a_resize() {
    for budget in [20_000, 100_000, 150_000] {
        let settings = seeded().capacity(100).growable().memory_budget(budget);
        assert!(settings.plan().unwrap().max_memory_bytes <= budget);
        let filter = build(settings);
        let mut keys = 0..;
        while filter.insert(&keys.next().unwrap()).is_ok() {
            assert!(filter.stats().memory_bytes <= budget, "{filter:?}");
        }
        let stats = filter.stats();
        assert!(stats.len >= stats.max_capacity);
        assert!(stats.memory_bytes > budget / 4, "{filter:?}");
        assert_eq!(stats.failed_inserts.full, 1);
    }
}
