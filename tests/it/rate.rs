//! The false-positive rate is a bound, whatever the keys look like.

use std::net::Ipv4Addr;

use cuculus::Key;

use crate::support::*;

#[test]
fn every_layout_keeps_its_planned_rate_at_capacity() {
    for settings in layouts::all(5_000) {
        let rate = settings.plan().unwrap().false_positive_rate;
        let filter = build(settings);
        insert_all(&filter, group(0, filter.capacity()));
        assert_within_rate(false_positives(&filter, 100_000), 100_000, rate);
    }
}

#[test]
fn the_requested_rate_holds_at_any_size() {
    for capacity in [1, 10, 100, 1_000, 50_000] {
        for rate in [0.5, 0.05, 0.01, 0.002] {
            let smallest = seeded().capacity(capacity).false_positive_rate(rate);
            for filter in [smallest.clone(), smallest.prefer_speed()].map(build) {
                insert_all(&filter, group(0, filter.capacity()));
                assert_rate_holds(&filter, rate);
            }
        }
    }
}

/// Fills filters with the start of a pattern, and probes them with what follows.
#[track_caller]
fn assert_pattern_keeps_the_rate<K: Key>(pattern: impl Fn(u32) -> K) {
    const RATE: f64 = 0.01;
    const PROBES: usize = 30_000;
    for keys in [1_000, 16_384] {
        let plain = seeded().capacity(keys).false_positive_rate(RATE);
        let plain = build(plain.prefer_speed());
        for filter in [plain, fixed(keys, RATE), growable(10, RATE)] {
            let mut sequence = (0..).map(&pattern);
            for key in sequence.by_ref().take(keys) {
                filter.insert(&key).unwrap();
            }
            let hits = sequence.take(PROBES).filter(|key| filter.contains(key));
            assert_within_rate(hits.count(), PROBES, RATE);
        }
    }
}

#[test]
fn patterned_integers_keep_the_rate() {
    for shift in [0, 8, 16, 32, 47] {
        assert_pattern_keeps_the_rate(|n| u64::from(n) << shift);
    }
    assert_pattern_keeps_the_rate(|n| u128::from(n) << 64);
    assert_pattern_keeps_the_rate(|n| u64::from(n).reverse_bits());
    assert_pattern_keeps_the_rate(|n| u64::from(n) * 0x1_0000_0001);
    assert_pattern_keeps_the_rate(|n| -i64::from(n));
}

#[test]
fn patterned_strings_addresses_and_tuples_keep_the_rate() {
    assert_pattern_keeps_the_rate(|n| n.to_string());
    assert_pattern_keeps_the_rate(|n| format!("https://example.com/orders/{n:08}/items"));
    assert_pattern_keeps_the_rate(|n| Ipv4Addr::from(0x0a00_0000 + n));
    assert_pattern_keeps_the_rate(|n| (n / 256, n % 256));
    assert_pattern_keeps_the_rate(|n| (n, n));
}

#[test]
fn ten_million_consecutive_integers_keep_the_rate() {
    const KEYS: u64 = 10_000_000;
    const BATCH: u64 = 100_000;
    let filter = fixed(KEYS as usize, 0.001);
    let batch = |first| Vec::from_iter(first..first + BATCH);
    for first in (0..KEYS).step_by(BATCH as usize) {
        filter.insert_many(&batch(first)).unwrap();
    }
    let answers = (0..10).flat_map(|n| filter.contains_many(&batch(KEYS + n * BATCH)));
    let hits = answers.filter(|&hit| hit).count();
    assert_within_rate(hits, 10 * BATCH as usize, 0.001);
}

#[test]
fn the_rate_holds_at_every_size_of_a_growing_filter() {
    let filter = growable(100, 0.01);
    while filter.len() < 100_000 {
        // The rate peaks just before a doubling, and does not drop with it.
        insert_until_resize(&filter);
        assert_rate_holds(&filter, 0.01);
    }
}

#[test]
fn the_rate_holds_at_the_ceiling() {
    for rate in [0.01, 0.001] {
        let settings = seeded().capacity(100).false_positive_rate(rate);
        let filter = build(settings.max_capacity(50_000));
        insert_all(&filter, group(0, filter.stats().max_capacity));
        assert_rate_holds(&filter, rate);
    }
}

#[test]
fn the_rate_holds_after_the_keys_of_a_grown_filter_are_replaced() {
    let settings = layouts::explicit(4, 16).capacity(0).max_capacity(50_000);
    let rate = settings.plan().unwrap().false_positive_rate;
    let filter = build(settings);
    for round in 0..3 {
        insert_all(&filter, group(round, 50_000));
        assert_rate_holds(&filter, rate);
        remove_all(&filter, group(round, 50_000));
    }
}
