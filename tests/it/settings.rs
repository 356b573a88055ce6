//! Bad settings are a `BuildError` that says what would work, and what it says does work.

use cuculus::{BuildError, Builder, CuckooFilter, Family};

use crate::support::*;

/// Checks that `plan` and `build` refuse alike, and binds the fields of the expected error.
macro_rules! refused {
    ($settings:expr, $expected:pat, $phrases:expr) => {
        let error = $settings.plan().unwrap_err();
        assert_eq!(build_error(&$settings).to_string(), error.to_string());
        let $expected = error else {
            panic!("{error:?}");
        };
        assert_mentions(error, &$phrases);
    };
}

fn build_error(settings: &Builder) -> BuildError {
    settings.clone().build().unwrap_err()
}

#[test]
fn a_fixed_filter_needs_a_size_and_a_growable_one_does_not() {
    refused!(
        seeded(),
        BuildError::MissingSize,
        ["capacity", "memory_budget"]
    );
    insert_all(&build(seeded().growable()), 0..5_000);
}

#[test]
fn a_rate_must_lie_between_zero_and_one() {
    for rate in [0.0, 1.0, -0.5, 1.5, f64::NAN, f64::INFINITY] {
        let settings = seeded().capacity(10).false_positive_rate(rate);
        refused!(
            settings,
            BuildError::InvalidRate { .. },
            [&format!("{rate:?}"), "below 1"]
        );
        assert!(CuckooFilter::new(10, rate).is_err());
        assert!(CuckooFilter::growable(10, rate).is_err());
    }
}

/// Tries the rate in the error's field, and the rounded one that a user would copy from its message.
#[track_caller]
fn assert_suggested_rate_works(settings: &Builder, smallest: f64) {
    let message = build_error(settings).to_string();
    let (_, advice) = message.split_once("; use ").unwrap();
    let printed = advice.split_whitespace().next().unwrap().parse().unwrap();
    for rate in [smallest, printed] {
        settings.clone().false_positive_rate(rate).plan().unwrap();
    }
}

#[test]
fn too_small_a_rate_names_the_smallest() {
    for capacity in [10, 1_000, 1_000_000] {
        for rate in [1e-15, f64::MIN_POSITIVE] {
            let settings = seeded().capacity(capacity).false_positive_rate(rate);
            refused!(
                settings,
                BuildError::RateTooSmall { smallest, .. },
                ["rate"]
            );
            assert_suggested_rate_works(&settings, smallest);
        }
    }
}

#[test]
fn a_rate_that_growth_would_break_names_a_ceiling() {
    let settings = seeded()
        .capacity(1_000)
        .growable()
        .false_positive_rate(5e-9);
    refused!(
        settings,
        BuildError::RateLimitsGrowth { max_capacity, .. },
        ["max_capacity", &max_capacity.to_string()]
    );
    let plan = settings.max_capacity(max_capacity).plan().unwrap();
    assert!(plan.max_capacity >= max_capacity && plan.false_positive_rate <= 5e-9);
}

#[test]
fn an_impossible_layout_names_the_possible_ones() {
    let impossible = [(0, 16), (1, 16), (9, 7), (4, 0), (4, 7), (4, 17), (2, 33)];
    for (slots, bits) in impossible
        .into_iter()
        .chain([(u32::MAX, u32::MAX), (1 << 28, 16)])
    {
        let settings = layouts::explicit(slots, bits).capacity(10);
        refused!(
            settings,
            BuildError::InvalidLayout { .. },
            [&bits.to_string(), "at most 64"]
        );
    }
    for alone in [0, 1, 33, u32::MAX] {
        let sized = seeded().capacity(10);
        for settings in [
            sized.clone().bucket_slots(alone),
            sized.fingerprint_bits(alone),
        ] {
            refused!(
                settings,
                BuildError::InvalidLayout { .. },
                [&alone.to_string()]
            );
        }
    }
    let too_narrow = layouts::explicit(8, 8).growable();
    refused!(too_narrow, BuildError::InvalidLayout { .. }, ["growable"]);
}

#[test]
fn slots_or_bits_can_be_chosen_alone() {
    let layout = |settings: Builder| settings.capacity(1_000).plan().unwrap().layout;
    for slots in 2..=8 {
        assert_eq!(layout(seeded().bucket_slots(slots)).bucket_slots, slots);
    }
    for bits in 8..=32 {
        let chosen = layout(seeded().fingerprint_bits(bits));
        assert_eq!(chosen.fingerprint_bits, f64::from(bits));
    }
}

#[test]
fn a_layout_too_narrow_for_the_rate_names_the_rate_that_it_keeps() {
    let settings = layouts::explicit(8, 8)
        .capacity(1_000)
        .false_positive_rate(1e-4);
    refused!(
        settings,
        BuildError::LayoutMissesRate { smallest, .. },
        ["plain 8x8", "fingerprint_bits"]
    );
    assert_suggested_rate_works(&settings, smallest);
}

#[test]
fn too_few_kicks_for_small_buckets_names_enough() {
    let settings = layouts::explicit(2, 32).capacity(100_000).max_kicks(0);
    refused!(
        settings,
        BuildError::TooFewKicks { needed, .. },
        ["max_kicks", &needed.to_string()]
    );
    insert_all(&build(settings.max_kicks(needed)), 0..100_000);
}

#[test]
fn the_largest_usize_is_no_capacity() {
    for make in [CuckooFilter::new, CuckooFilter::growable] {
        let error = make(usize::MAX, 0.001).unwrap_err();
        assert_mentions(error, &["capacity"]);
    }
}

// With 32 bits, memory runs out before the table's addressing does.
#[cfg(target_pointer_width = "64")]
#[test]
fn too_large_a_capacity_names_the_largest() {
    let setters = [Builder::capacity, Builder::max_capacity];
    for set in setters {
        refused!(
            set(seeded(), usize::MAX),
            BuildError::CapacityTooLarge { largest, .. },
            [&largest.to_string()]
        );
        assert!(set(seeded(), largest).plan().unwrap().max_capacity >= largest);
    }
}

#[test]
fn a_start_above_the_ceiling_names_both() {
    let settings = seeded().capacity(2_000).max_capacity(1_000);
    refused!(
        settings,
        BuildError::CapacityAboveMax { .. },
        ["2000", "1000"]
    );
}

#[test]
fn too_small_a_budget_names_the_smallest() {
    let sizes = [
        seeded(),
        seeded().capacity(100_000),
        seeded().capacity(100_000).growable(),
        seeded().capacity(10).max_capacity(100_000),
    ];
    for settings in sizes {
        refused!(
            settings.clone().memory_budget(0),
            BuildError::OverBudget { needed, .. },
            ["memory_budget", &needed.to_string()]
        );
        let with_budget = |bytes| settings.clone().memory_budget(bytes as usize);
        assert!(with_budget(needed - 1).plan().is_err(), "{settings:?}");
        build(with_budget(needed));
    }
}

#[test]
fn any_mix_of_extreme_settings_works_or_is_refused() {
    const SIZES: [usize; 8] = [
        0,
        1,
        100,
        5_000,
        1 << 24,
        1 << 31,
        usize::MAX / 2,
        usize::MAX,
    ];
    const RATES: [f64; 7] = [1e-300, 1e-9, 1e-7, 1e-4, 0.01, 0.5, 1.0 - f64::EPSILON];
    const COUNTS: [u32; 9] = [0, 1, 2, 3, 4, 8, 16, 32, u32::MAX];

    let mut random = fastrand::Rng::with_seed(SEED);
    let mut built = 0;
    for _ in 0..5_000 {
        let mut settings = seeded();
        for _ in 0..random.u32(1..6) {
            // `u32` draws give the same sequence on 32-bit targets.
            let mut index = |choices: usize| random.u32(..choices as u32) as usize;
            let size = SIZES[index(SIZES.len())];
            let count = COUNTS[index(COUNTS.len())];
            settings = match index(9) {
                0 => settings.capacity(size),
                1 => settings.max_capacity(size),
                2 => settings.memory_budget(size),
                3 => settings.false_positive_rate(RATES[index(RATES.len())]),
                4 => settings.bucket_slots(count),
                5 => settings.fingerprint_bits(count),
                6 => settings.max_kicks(count),
                7 => settings.growable(),
                _ => settings.prefer_speed(),
            };
        }
        println!("{settings:?}");
        if let Ok(plan) = settings.plan()
            && plan.memory_bytes < 100_000
        {
            let filter = settings.build().unwrap();
            let keys = group(0, plan.max_capacity.min(100));
            insert_all(&filter, keys.clone());
            assert_drains(&reloaded(&filter), keys);
            built += 1;
        }
    }
    assert!(built > 500, "only {built} settings were usable");
}

#[test]
fn a_chosen_layout_holds_a_large_capacity_at_the_rate_that_it_gives() {
    for settings in layouts::plain(10_000_000) {
        let plan = settings.plan().unwrap();
        assert!(plan.capacity >= 10_000_000, "{plan:?}");
    }
}

#[test]
fn the_smallest_rate_of_a_fixed_layout_fills_a_quarter_of_its_slots() {
    for bits in 8..=16 {
        let settings = layouts::explicit(4, bits).capacity(1_000_000);
        let settings = settings.false_positive_rate(1e-15);
        refused!(
            settings,
            BuildError::LayoutMissesRate { smallest, .. },
            ["rate"]
        );
        let plan = settings.false_positive_rate(smallest).plan().unwrap();
        // Rounding the rate up to two digits adds at most a tenth.
        assert!((0.2499..0.276).contains(&plan.load_factor), "{plan:?}");
    }
}

#[test]
fn the_smallest_rate_of_a_growable_layout_reaches_its_ceiling() {
    for settings in layouts::tailed(1_000) {
        let settings = settings.false_positive_rate(1e-15);
        refused!(
            settings,
            BuildError::LayoutMissesRate { smallest, .. },
            ["rate"]
        );
        assert_suggested_rate_works(&settings, smallest);
    }
}

#[test]
fn a_growable_plan_keeps_a_margin_under_its_rate() {
    let settings = layouts::explicit(4, 16).capacity(1_000).growable();
    let bound = settings.plan().unwrap().false_positive_rate;
    let plan_for = |rate| settings.clone().false_positive_rate(rate).plan();
    assert!(plan_for(bound / 0.92).is_ok());
    assert!(plan_for(bound / 0.94).is_err());
}

#[test]
fn a_growable_filter_takes_the_narrowest_slots_from_any_start() {
    for capacity in (0..2_000).step_by(50) {
        let settings = seeded().capacity(capacity).growable();
        let plan = settings.false_positive_rate(0.01).plan().unwrap();
        assert_eq!(plan.layout.bucket_slots, 4, "{plan:?}");
    }
}

#[test]
fn a_plain_layout_wins_a_tie_in_size() {
    let mut ties = 0;
    let capacities = (0..300).step_by(11);
    for (capacity, rate) in capacities.flat_map(|n| layouts::rates().map(move |rate| (n, rate))) {
        let settings = seeded().capacity(capacity).false_positive_rate(rate);
        let chosen = settings.plan().unwrap();
        let mut plain = (2..=8).flat_map(|slots| settings.clone().bucket_slots(slots).plan());
        if plain.any(|plan| plan.memory_bytes == chosen.memory_bytes) {
            assert_eq!(chosen.layout.family, Family::Plain, "{capacity} at {rate}");
            ties += 1;
        }
    }
    assert!(ties > 0);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn an_endless_budget_buys_the_largest_capacity() {
    let layout = layouts::explicit(4, 16);
    let endless = layout.clone().memory_budget(usize::MAX).plan().unwrap();
    refused!(
        layout.clone().capacity(usize::MAX),
        BuildError::CapacityTooLarge { largest, .. },
        ["largest"]
    );
    assert_eq!(endless.capacity, largest);
}
