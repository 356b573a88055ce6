//! The tests: each runs many random scenarios, under one random schedule each.

use std::env;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use shuttle::rand::{Rng as _, thread_rng};
use shuttle::scheduler::{PctScheduler, RandomScheduler, Scheduler};
use shuttle::{Config, FailurePersistence, Runner};

use crate::{Family, Stats, scenario, window_scenario};

/// For each test and each of the two schedulers.
const DEFAULT_SCHEDULES: usize = 3_000;
/// How many times the priority scheduler stalls a thread, at most.
const STALLS: usize = 50;

type RunScenario = fn(Family, &mut Rng) -> Stats;

/// What the scenarios came to. A test that has none of something says nothing about it.
#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    kicks: u64,
    resizes: u64,
    stashed_keys: usize,
}

fn run_with(scheduler: impl Scheduler + 'static, scenario: impl Fn() + Send + Sync + 'static) {
    let mut config = Config::new();
    // The path search has a 48 KiB frame.
    config.stack_size = 512 * 1024;
    // The warning is that orderings are not checked. The loom models check them.
    config.silence_warnings = true;
    // A run repeats exactly, so the schedule need not be printed.
    config.failure_persistence = FailurePersistence::None;
    Runner::new(scheduler, config).run(scenario);
}

fn setting<T: std::str::FromStr<Err: std::fmt::Debug>>(name: &str, default: T) -> T {
    env::var(name).map_or(default, |value| value.parse().expect(name))
}

/// One scheduler switches threads at every step. The other leaves a thread stalled for long.
fn explore(run_scenario: RunScenario, families: &'static [Family]) -> Totals {
    let seed = setting("CUCULUS_SEED", 1);
    let schedules = setting("CUCULUS_SCHEDULES", DEFAULT_SCHEDULES);
    let totals = Arc::new(Mutex::new(Totals::default()));
    let shared = Arc::clone(&totals);
    let scenario = move || {
        let mut rng = Rng::with_seed(thread_rng().r#gen());
        let stats = run_scenario(*rng.choice(families).unwrap(), &mut rng);
        let mut totals = shared.lock().unwrap();
        totals.kicks += stats.kicks;
        totals.resizes += stats.resizes;
        totals.stashed_keys += stats.stashed_keys;
    };
    run_with(
        RandomScheduler::new_from_seed(seed, schedules),
        scenario.clone(),
    );
    run_with(
        PctScheduler::new_from_seed(seed, STALLS, schedules),
        scenario,
    );
    let totals = *totals.lock().unwrap();
    println!("{families:?}: {totals:?}");
    totals
}

#[test]
fn fixed_filters_keep_their_promises() {
    let totals = explore(scenario::run_scenario, &[Family::Plain, Family::Compact]);
    assert!(totals.kicks > 0 && totals.stashed_keys > 0);
}

#[test]
fn growable_filters_keep_their_promises() {
    let totals = explore(scenario::run_scenario, &[Family::Tailed]);
    assert!(totals.kicks > 0 && totals.resizes > 0 && totals.stashed_keys > 0);
}

#[test]
fn window_filters_keep_their_promises() {
    let totals = explore(
        window_scenario::run_scenario,
        &[Family::Plain, Family::Tailed],
    );
    assert!(totals.kicks > 0 && totals.resizes > 0);
}
