//! The sizing formulas at fixed inputs, so that a new calibration leaves these values alone.
//!
//! A saved filter records its settings and not its capacity, so a change here changes old files.

use crate::bucket::{Family, Scheme};

use crate::sizing::{Settings, fewest_kicks, first_true, load_limit, round_down, round_up};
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

#[test]
fn capacity_leaves_slack_under_the_load_limit() {
    let capacities = [1, 5, 7, 1_000, 1 << 30].map(|half| plain(4, 16, 0.9).capacity(half));
    assert_eq!(capacities, [0, 0, 4, 6_910, 7_730_677_319]);
}

#[test]
fn a_tight_rate_lowers_the_capacity_of_a_fixed_table_only() {
    let with_rate = |rate, settings| Settings { rate, ..settings };
    assert_eq!(with_rate(5e-5, plain(4, 16, 0.9)).capacity(10_000), 30_473);
    assert_eq!(with_rate(1e-9, tailed(1, 10)).capacity(1_000), 6_910);
    // So many keys that equal hashes count.
    let huge = with_rate(2e-8, plain(2, 32, 0.8));
    assert_eq!(huge.capacity(1 << 38), 337_830_833_002);
}

#[test]
fn small_tables_and_few_tags_keep_classes_from_overflowing() {
    assert_eq!(plain(4, 16, 0.9).capacity(12), 21);
    assert_eq!(plain(2, 32, 0.8).capacity(1_000), 2_215);
    assert_eq!(plain(2, 8, 0.8).capacity(1_000_000), 562_054);
}

#[test]
fn half_for_is_the_smallest_size_with_the_capacity() {
    for settings in [plain(2, 8, 0.8), plain(8, 8, 0.975), tailed(1, 30)] {
        for keys in (1..200).chain([1 << 20, 1 << 33]) {
            let half = settings.half_for(keys);
            assert!(settings.capacity(half) >= keys);
            assert!(settings.capacity(half - 1) < keys);
        }
    }
}

#[test]
fn a_table_is_sparse_below_half_its_slots_or_well_below_its_limit() {
    let crowded_below = |max_load, half| plain(4, 16, max_load).geometry(half).crowded_below;
    assert_eq!(crowded_below(0.9, 1_000), 4_000);
    assert_eq!(crowded_below(0.5, 1_000), 2_400);
    assert_eq!(crowded_below(0.9, 7), 4, "its whole capacity");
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
    let entries = (settings.slots(half) / 4).cast_signed();
    let weight = (entries * (settings.max_half / half).cast_signed()) << spent_bits;
    Counts {
        entries,
        twins: 0,
        weight,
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
    assert_eq!(settings.max_capacity(1 << 17), 940_768);
    assert_eq!(
        settings.max_capacity(1 << 18),
        1_883_279 - 3 * 1_883_279 / 256
    );
    assert_eq!(
        settings.max_capacity(1 << 20),
        7_541_468 - 5 * 7_541_468 / 256
    );
    assert_eq!(plain(4, 16, 0.9).max_capacity(1_000), 6_910);
}

#[test]
fn stripes_and_shards_grow_with_the_square_root_of_the_size() {
    let buckets = [2, 255, 256, 1 << 18, 1 << 20, 1 << 40];
    let stripes = |buckets| Stripes::words_for(buckets) / 2;
    assert_eq!(buckets.map(stripes), [1, 8, 16, 512, 1_024, 1_024]);
    let shards = |buckets| Counters::bytes_for(buckets) / 128;
    assert_eq!(buckets.map(shards), [2, 2, 2, 64, 128, 256]);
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
