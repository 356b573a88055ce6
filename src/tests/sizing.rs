//! The sizing formulas at fixed inputs, so that a new calibration leaves these values alone.
//!
//! A saved filter records its settings and not its capacity, so no change may lower one of these.

use crate::bucket::{Family, Scheme};
use crate::sizing::{
    Settings, fewest_kicks, first_true, first_true_near, load_limit, round_down, round_up,
};
use crate::stash::NO_BUDGET;
use crate::table::{Counters, Counts, MAX_KICKS, Stripes};

/// With a rate so loose that it limits nothing.
fn plain(slots: u32, bits: u32, max_load: f64) -> Settings {
    Settings {
        scheme: Scheme::new(Family::Plain, slots, bits, false).unwrap(),
        rate: 0.5,
        max_load,
        max_kicks: MAX_KICKS,
        first_half: 1,
        max_half: 1,
        budget: NO_BUDGET,
    }
}

/// Four slots, 254 tags and tails of 7 bits.
fn tailed(first_half: u64, doublings: u32) -> Settings {
    Settings {
        scheme: Scheme::new(Family::Tailed, 4, 16, false).unwrap(),
        first_half,
        max_half: first_half << doublings,
        ..plain(4, 16, 0.9)
    }
}

const TAILED_FULL_RATE: f64 = 8.0 / (254.0 * 128.0);

#[track_caller]
fn assert_close(value: f64, expected: f64) {
    assert!((value / expected - 1.0).abs() < 1e-12, "{value} {expected}");
}

#[track_caller]
fn assert_at_least<const N: usize>(values: [u64; N], floors: [u64; N]) {
    let holds = (0..N).all(|index| values[index] >= floors[index]);
    assert!(holds, "{values:?} {floors:?}");
}

#[test]
fn capacity_leaves_slack_under_the_load_limit() {
    let capacities = [1, 5, 7, 1_000, 1 << 30].map(|half| plain(4, 16, 0.9).capacity(half));
    assert_at_least(capacities, [0, 0, 4, 6_910, 7_730_677_319]);
    // The limit is 7.2 keys for each pair of buckets.
    assert_at_least([6, 35, 49, 7_100, 7_730_900_000], capacities);
}

#[test]
fn a_tight_rate_lowers_the_capacity_of_a_fixed_table_only() {
    let with_rate = |rate, settings| Settings { rate, ..settings };
    assert_eq!(with_rate(5e-5, plain(4, 16, 0.9)).capacity(10_000), 30_473);
    let by_load = plain(4, 16, 0.9).capacity(1_000);
    assert_eq!(with_rate(1e-9, tailed(1, 10)).capacity(1_000), by_load);
    // So many keys that equal hashes count.
    let huge = with_rate(2e-8, plain(2, 32, 0.8));
    assert_eq!(huge.capacity(1 << 38), 337_830_833_002);
}

#[test]
fn small_tables_and_few_tags_keep_classes_from_overflowing() {
    let capacities = [
        plain(4, 16, 0.9).capacity(12),
        plain(2, 32, 0.8).capacity(1_000),
        plain(2, 8, 0.8).capacity(1_000_000),
    ];
    assert_at_least(capacities, [21, 2_215, 562_054]);
    // With 254 tags, the load limit alone would allow 3.2 million.
    assert!(capacities[2] < 3_000_000);
}

#[test]
fn half_for_is_the_smallest_size_with_the_capacity() {
    for settings in [plain(2, 8, 0.8), plain(8, 8, 0.975), tailed(1, 30)] {
        for keys in (1..200).chain([1 << 20, 1 << 33]) {
            let half = settings.half_for(keys);
            assert!(settings.capacity(half) >= keys);
            assert!(half == 1 || settings.capacity(half - 1) < keys);
        }
    }
}

#[test]
fn growable_sizes_have_six_significant_bits() {
    let is_a_size = |half: &u64| half >> half.trailing_zeros() < 64;
    for half in 1..1_100 {
        assert_eq!(Some(round_up(half)), (half..).find(is_a_size));
        assert_eq!(Some(round_down(half)), (1..=half).rfind(is_a_size));
    }
    assert!(tailed(3, 4).sizes_from(6).eq([6, 12, 24, 48]));
    assert!(tailed(3, 4).sizes_from(48).eq([48]));
}

#[test]
fn each_doubling_adds_half_a_full_table_to_the_rate() {
    for doublings in [0, 1, 6, 30] {
        let equal_hashes = 8.0 * (5u64 << doublings) as f64 / u64::MAX as f64;
        let tables = 1.0 + f64::from(doublings) / 2.0;
        let bound = tailed(5, doublings).rate_bound();
        assert_close(bound, tables * TAILED_FULL_RATE + equal_hashes);
    }
}

/// A quarter of a table's slots, filled with entries that have each spent this many bits.
fn quarter_full(settings: &Settings, half: u64, spent_bits: u32) -> Counts {
    let entries = settings.slots(half) / 4;
    Counts {
        entries,
        weight: (entries * (settings.max_half / half)) << spent_bits,
        ..Counts::default()
    }
}

#[test]
fn short_tails_lower_the_size_that_keeps_the_rate() {
    let settings = Settings {
        rate: 4.1 * TAILED_FULL_RATE,
        ..tailed(64, 6)
    };
    let reachable = |spent_bits| settings.reachable(quarter_full(&settings, 64, spent_bits), 64);
    // In full tables: the entries count 2^spent / 4, the free slots 3/4, and each doubling 1/2.
    let expected = [
        Some(64 << 6),
        Some(64 << 5),
        Some(64 << 4),
        Some(64 << 2),
        None,
    ];
    assert_eq!([0, 1, 2, 3, 4].map(reachable), expected);
}

#[test]
fn a_table_with_too_many_spent_entries_cannot_grow() {
    let reachable = |max_load| {
        let settings = Settings {
            max_load,
            ..tailed(64, 6)
        };
        settings.reachable(quarter_full(&settings, 64, 7), 64)
    };
    assert_eq!(reachable(0.51), Some(64 << 6));
    assert_eq!(reachable(0.49), None);
}

#[test]
fn twins_are_taken_off_the_ceiling_once_tails_are_spent() {
    let settings = tailed(1 << 10, 10);
    for (half, twins_in_256) in [(1 << 17, 0), (1 << 18, 3), (1 << 20, 5)] {
        let capacity = settings.capacity(half);
        let twins = twins_in_256 * capacity / 256;
        assert_eq!(settings.max_capacity(half), capacity - twins);
    }
    let fixed = plain(4, 16, 0.9);
    assert_eq!(fixed.max_capacity(1_000), fixed.capacity(1_000));
}

#[test]
fn stripes_and_shards_grow_with_the_square_root_of_the_size() {
    for count in [Stripes::words_for, |buckets| {
        Counters::shards_for(buckets, false)
    }] {
        assert!((1..=40).map(|power| count(1 << power)).is_sorted());
        assert!(count(2) <= 2);
        assert_eq!(count(1 << 16), 4 * count(1 << 12));
        assert_eq!(count(1 << 30), count(1 << 40));
    }
}

#[test]
fn the_peak_has_both_tables_of_the_last_resize() {
    let half = 1 << 17;
    let settled = tailed(half, 0).peak_bytes();
    assert_eq!(settled, tailed(1, 17).bytes(half));
    let old_table = tailed(1, 17).peak_bytes() - settled;
    assert!((8 * half..8 * half + 8_192 + 1_024).contains(&old_table));
}

#[test]
fn more_kicks_never_lower_the_load_limit() {
    for slots in 2..=8 {
        let limits = Vec::from_iter((0..=MAX_KICKS).map(|kicks| load_limit(slots, kicks)));
        assert!(limits.is_sorted());
        assert!(
            limits
                .iter()
                .flatten()
                .all(|&limit| 0.0 < limit && limit < 1.0)
        );
        let fewest = limits.iter().position(Option::is_some);
        assert_eq!(fewest, Some(fewest_kicks(slots) as usize));
    }
}

#[test]
fn without_kicks_each_further_slot_raises_the_load_limit() {
    assert_eq!(load_limit(2, 0), None);
    assert!((2..8).all(|slots| load_limit(slots, 0) < load_limit(slots + 1, 0)));
}

#[test]
fn first_true_finds_the_boundary_or_the_end() {
    for boundary in 0..12 {
        let found = first_true(2, 9, |number| number >= boundary);
        assert_eq!(found, boundary.clamp(2, 9));
    }
}

#[test]
fn no_guess_changes_what_first_true_finds_and_a_right_one_takes_two_tests() {
    for (low, high) in [(0, 0), (0, 1), (2, 9), (5, 5)] {
        for (boundary, guess) in (0..12).flat_map(|a| (0..12).map(move |b| (a, b))) {
            let tests = std::cell::Cell::new(0);
            let found = first_true_near(guess, low, high, |number| {
                assert!((low..high).contains(&number));
                tests.set(tests.get() + 1);
                number >= boundary
            });
            assert_eq!(found, first_true(low, high, |number| number >= boundary));
            assert!(guess != found || tests.get() <= 2);
        }
    }
}

#[test]
fn a_low_guess_costs_tests_by_its_distance_and_not_by_the_range() {
    for boundary in (1..200).chain([1 << 40, u64::MAX]) {
        let tests = std::cell::Cell::new(0);
        let found = first_true_near(0, 0, 1 << 62, |number| {
            tests.set(tests.get() + 1);
            number >= boundary
        });
        assert_eq!(found, boundary.min(1 << 62));
        assert!(tests.get() <= 2 * found.ilog2() + 4, "{boundary}");
    }
}
