//! A stream that never ends, in a window filter whose clock the threads move as they go.
//!
//! A lap lasts one window, and every thread offers all of its keys in the same order. Three sets
//! of keys take turns, so a key comes back two windows after it was last added.

use std::time::{Duration, Instant};

use cuculus::{BuildError, Builder, Window, WindowFilter};
use support::cli::Fallible;
use support::timing::{Timed, race, shares};

use super::{Outcome, Setting, count_double_winners, settle};
use crate::key_set::Key;
use crate::tally::Tally;

const WINDOW: Duration = Duration::from_mins(10);
const SETS: usize = 3;
/// How often the clock moves in a lap.
const STEPS: usize = 600;

/// The settings for one set of keys a window, and for the step by which they may come early.
pub fn adapt(builder: Builder, capacity: usize) -> Builder {
    let set = capacity.div_ceil(SETS);
    builder.capacity(set + set.div_ceil(STEPS))
}

pub fn build(builder: &Builder) -> Result<WindowFilter, BuildError> {
    builder.clone().build_window(Window::ManualTime(WINDOW))
}

pub fn run(setting: &Setting<'_>) -> Fallible<Outcome> {
    let filter = build(setting.builder)?;
    let sets: Vec<_> = shares(&setting.keys.all, SETS).collect();
    let deadline = Instant::now() + setting.duration;
    let mut work = Timed::<Tally>::default();
    let mut lap = 0;
    while lap <= SETS || Instant::now() < deadline {
        let start = WINDOW * u32::try_from(lap)?;
        let Timed { output, elapsed } = run_lap(setting, &filter, sets[lap % SETS], start);
        work.output.absorb(&output);
        work.elapsed += elapsed;
        let last_lap = sets[(lap + SETS - 1) % SETS];
        work.output.faults.overdue_keys += count_overdue(&filter, last_lap, setting.rate);
        lap += 1;
    }
    Ok(Outcome::new(work, filter))
}

fn run_lap(
    setting: &Setting<'_>,
    filter: &WindowFilter,
    keys: &[Key],
    start: Duration,
) -> Timed<Tally> {
    let step = keys.len().div_ceil(STEPS).max(1);
    // No key stays for ever, so the workers never look at their steady keys.
    let workers = setting.workers(filter, &setting.keys.all, false);
    let workers = race(workers, |mut worker| {
        for (index, run) in keys.chunks(step).enumerate() {
            filter.advance_to(start + WINDOW.mul_f64((index * step) as f64 / keys.len() as f64));
            for key in run {
                if worker.insert_if_absent(key) {
                    worker.held.push(key);
                    // A key of this lap, from some generations ago.
                    worker.check(worker.held[worker.held.len() / 2]);
                } else {
                    worker.look_up_absent_key();
                }
            }
        }
        worker
    });
    // The first keys are at the very end of their window.
    filter.advance_to(start + WINDOW - Duration::from_millis(1));
    let double_winners = count_double_winners(keys, &workers.output, &mut vec![false; keys.len()]);
    let mut work = settle(filter, &[], workers);
    work.output.faults.double_winners += double_winners;
    work
}

/// The keys of the last lap that are found after 7/6 of a window, if chance cannot explain them.
fn count_overdue(filter: &WindowFilter, last_lap: &[Key], rate: f64) -> u64 {
    // These were added at least 5/4 of a window ago.
    let expired = &last_lap[..last_lap.len() * 3 / 4];
    let found = expired.iter().filter(|key| filter.contains(key)).count();
    let by_chance = 2.0 * rate * expired.len() as f64 + 20.0;
    if found as f64 > by_chance {
        found as u64
    } else {
        0
    }
}
