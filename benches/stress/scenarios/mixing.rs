//! Scenarios that mix look-ups and writes in a filter that holds all the keys.

use std::collections::VecDeque;
use std::time::Instant;

use support::cli::Fallible;
use support::timing::{race, shares};

use super::{Outcome, Setting, settle};
use crate::key_set::Key;
use crate::worker::Worker;

/// Rounds of calls between two looks at the deadline.
const ROUNDS_PER_CHECK: usize = 256;

/// Half of the keys stay, and half take turns with spares. With `None`, nothing is written.
pub fn run(setting: &Setting<'_>, reads_per_write: Option<usize>) -> Fallible<Outcome> {
    let keys = setting.keys;
    let filter = setting.filter_with(&keys.all)?;
    let (steady, churning) = keys.all.split_at(keys.all.len().div_ceil(2));
    let rotations = shares(churning, setting.threads)
        .zip(shares(&keys.spare, setting.threads))
        .map(|(live, idle)| Rotation {
            live: live.iter().collect(),
            idle: idle.iter().collect(),
        });
    let inputs = setting
        .workers(&filter, steady, false)
        .into_iter()
        .zip(rotations);

    let workers = race(inputs, |(mut worker, mut rotation)| {
        let deadline = Instant::now() + setting.duration;
        loop {
            for _ in 0..ROUNDS_PER_CHECK {
                for _ in 0..reads_per_write.unwrap_or(1) {
                    worker.check_steady_key();
                    worker.look_up_absent_key();
                }
                if reads_per_write.is_some() {
                    rotation.turn(&mut worker);
                }
            }
            if Instant::now() >= deadline {
                worker.held = rotation.live.into();
                return worker;
            }
        }
    });
    let work = settle(&filter, steady, workers);
    Ok(Outcome::new(work, filter))
}

/// One thread's keys: those in the filter and those outside it, each with the oldest first.
struct Rotation<'a> {
    live: VecDeque<&'a Key>,
    idle: VecDeque<&'a Key>,
}

impl Rotation<'_> {
    /// Makes two writes, if this thread has any keys.
    #[inline]
    fn turn(&mut self, worker: &mut Worker<'_>) {
        if let Some(key) = self.live.pop_front() {
            worker.remove(key);
            self.idle.push_back(key);
        }
        if let Some(key) = self.idle.pop_front() {
            let queue = if worker.insert(key) {
                &mut self.live
            } else {
                &mut self.idle
            };
            queue.push_back(key);
        }
    }
}
