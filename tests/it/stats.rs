//! `stats` tells the truth.

use cuculus::{CuckooFilter, Family};

use crate::support::*;

#[track_caller]
fn assert_estimate_is_close(filter: &CuckooFilter) {
    let estimate = filter.stats().false_positive_rate;
    // 400 expected hits keep the sampling noise near 5%.
    let probes = (400.0 / estimate) as usize;
    assert!(
        probes < 20_000_000,
        "an estimate of {estimate} is far too low"
    );
    let measured = false_positives(filter, probes) as f64 / probes as f64;
    assert!(
        (estimate - measured).abs() <= 0.2 * measured,
        "estimated {estimate}, measured {measured}, in {filter:?}"
    );
}

#[test]
fn a_new_filter_reports_its_plan_and_no_activity() {
    for settings in layouts::all(1_000) {
        let plan = settings.plan().unwrap();
        let stats = build(settings).stats();
        assert_eq!(stats.layout, plan.layout);
        assert_eq!(stats.capacity, plan.capacity);
        assert_eq!(stats.max_capacity, plan.max_capacity);
        assert_eq!(stats.memory_bytes, plan.memory_bytes);
        assert_eq!((stats.len, stats.longest_kick_path), (0, 0));
        assert_eq!((stats.kicks, stats.resizes), (0, 0));
        assert_eq!((stats.load_factor, stats.false_positive_rate), (0.0, 0.0));
        assert_eq!(stats.failed_inserts.total(), 0);
    }
}

#[test]
fn a_filter_at_capacity_reports_its_planned_load_and_some_kicks() {
    for settings in layouts::families(10_000) {
        let plan = settings.plan().unwrap();
        let filter = build(settings);
        insert_all(&filter, group(0, plan.capacity));
        let stats = filter.stats();
        assert_eq!(stats.len, plan.capacity);
        assert!((stats.load_factor - plan.load_factor).abs() < 1e-9);
        assert!((0.7..1.0).contains(&stats.load_factor));
        assert!((1..stats.kicks).contains(&(stats.longest_kick_path as u64)));
    }
}

#[test]
fn max_kicks_bounds_the_longest_path() {
    for max_kicks in [0, 1, 2] {
        let settings = layouts::explicit(4, 16).capacity(200);
        let filter = build(settings.max_kicks(max_kicks));
        overfill(&filter, 500);
        let stats = filter.stats();
        assert!(stats.longest_kick_path <= max_kicks as usize);
        assert_eq!(stats.kicks == 0, max_kicks == 0);
    }
}

#[test]
fn each_doubling_counts_as_one_resize() {
    let filter = growable(1_000, 0.001);
    let start = filter.capacity() as f64;
    insert_all(&filter, 0..50_000);
    let doublings = (filter.capacity() as f64 / start).log2().round();
    assert_eq!(filter.stats().resizes, doublings as u64);
}

#[test]
fn the_rate_estimate_of_a_fixed_filter_follows_its_load() {
    let narrow = layouts::fixed(10_000)
        .filter(|settings| settings.plan().unwrap().false_positive_rate > 0.002);
    for filter in narrow.map(build) {
        insert_all(&filter, 0..10_000);
        assert_estimate_is_close(&filter);
        remove_all(&filter, 0..5_000);
        assert_estimate_is_close(&filter);
    }
}

#[test]
fn the_rate_estimate_holds_just_after_each_doubling_and_after_removes() {
    let mut filter = build(layouts::explicit(4, 16).capacity(100).growable());
    while filter.len() < 30_000 {
        insert_until_resize(&filter);
        assert_estimate_is_close(&filter);
    }
    remove_all(&filter, 5_000..filter.len() as u64);
    assert_estimate_is_close(&filter);
    assert_estimate_is_close(&reloaded(&filter));
    filter.shrink_to_fit();
    assert_estimate_is_close(&filter);
    filter.clear();
    assert_eq!(filter.stats().false_positive_rate, 0.0);
}

#[test]
fn a_layout_displays_its_family_slots_and_bits() {
    let layouts = layouts::families(1_000_000).map(|settings| settings.plan().unwrap().layout);
    assert_eq!(
        layouts.map(|layout| layout.family),
        [Family::Plain, Family::Compact, Family::Tailed]
    );
    assert_eq!(
        layouts.map(|layout| layout.to_string()),
        ["plain 4x16", "compact 5x13.8", "tailed 3x21"]
    );
}
