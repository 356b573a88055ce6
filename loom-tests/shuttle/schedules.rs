//! The tests: each runs many random scenarios, under one random schedule each.

use std::env;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fastrand::Rng;
use shuttle::rand::{Rng as _, thread_rng};
use shuttle::scheduler::{PctScheduler, RandomScheduler, Scheduler};
use shuttle::{Config, FailurePersistence, Runner};

use crate::scenario::Scenario;
use crate::worker::Worker;
use crate::{Family, Stats};

/// For each test and each of the two schedulers.
const DEFAULT_SCHEDULES: usize = 3_000;
/// How many times the priority scheduler stalls a thread, at most.
const STALLS: usize = 50;

fn run_scenario(families: &[Family]) -> Stats {
    let mut rng = Rng::with_seed(thread_rng().r#gen());
    let scenario = Scenario::new(*rng.choice(families).unwrap(), &mut rng);
    // These keys stay, unless a clear takes them.
    Worker::new(&scenario, rng.fork()).warm_up();
    shuttle::thread::scope(|scope| {
        for _ in 0..rng.usize(4..=8) {
            let mut worker = Worker::new(&scenario, rng.fork());
            scope.spawn(move || worker.run());
        }
    });
    let stats = scenario.filter.stats();
    scenario.check_at_rest();
    stats
}

fn run_with(scheduler: impl Scheduler + 'static, families: &'static [Family]) {
    let mut config = Config::new();
    // The path search has a 48 KiB frame.
    config.stack_size = 512 * 1024;
    // The warning is that orderings are not checked. The loom models check them.
    config.silence_warnings = true;
    // A run repeats exactly, so the schedule need not be printed.
    config.failure_persistence = FailurePersistence::None;

    let totals = Arc::new([const { AtomicU64::new(0) }; 3]);
    let shared = Arc::clone(&totals);
    let schedules = Runner::new(scheduler, config).run(move || {
        let ([kicks, resizes, stashed], stats) = (&*shared, run_scenario(families));
        kicks.fetch_add(stats.kicks, Relaxed);
        resizes.fetch_add(stats.resizes, Relaxed);
        stashed.fetch_add(stats.stashed_keys as u64, Relaxed);
    });
    let [kicks, resizes, stashed] = totals.each_ref().map(|total| total.load(Relaxed));
    println!("{schedules} schedules: {kicks} kicks, {resizes} resizes, {stashed} stashed keys");
    assert!(kicks > 0 && stashed > 0, "the scenarios are too easy");
    assert_eq!(resizes > 0, families.contains(&Family::Tailed));
}

fn setting<T: std::str::FromStr<Err: std::fmt::Debug>>(name: &str, default: T) -> T {
    env::var(name).map_or(default, |value| value.parse().expect(name))
}

/// One scheduler switches threads at every step. The other leaves a thread stalled for long.
fn explore(families: &'static [Family]) {
    let seed = setting("CUCULUS_SEED", 1);
    let schedules = setting("CUCULUS_SCHEDULES", DEFAULT_SCHEDULES);
    run_with(RandomScheduler::new_from_seed(seed, schedules), families);
    run_with(
        PctScheduler::new_from_seed(seed, STALLS, schedules),
        families,
    );
}

#[test]
fn fixed_filters_keep_their_promises() {
    explore(&[Family::Plain, Family::Compact]);
}

#[test]
fn growable_filters_keep_their_promises() {
    explore(&[Family::Tailed]);
}
