//! Scenarios that take a filter from empty to full, again and again.

use std::time::Instant;

use cuculus::CuckooFilter;
use support::cli::Fallible;
use support::timing::{Timed, race, shares};

use super::{Outcome, Setting, count_double_winners, settle};
use crate::key_set::{Key, KeySet};
use crate::tally::Tally;
use crate::worker::Worker;

/// At most this many keys go in first, to be checked while the rest do.
const STEADY_KEYS: usize = 500;
/// Writes between two checks of a steady key.
const CHECK_INTERVAL: usize = 8;
const BATCH: usize = 1024;

/// One filling of one filter.
pub struct Pass<'a> {
    setting: &'a Setting<'a>,
    filter: &'a CuckooFilter,
    steady: &'a [Key],
    rest: &'a [Key],
}

/// Runs passes until the time is up, and at least one.
pub fn repeat(setting: &Setting<'_>, run: fn(&Pass<'_>) -> Timed<Tally>) -> Fallible<Outcome> {
    let keys = &setting.keys.all;
    let (steady, rest) = keys.split_at(keys.len().div_ceil(2).min(STEADY_KEYS));
    let pass = || -> Fallible<_> {
        let filter = setting.filter_with(steady)?;
        let work = run(&Pass {
            setting,
            filter: &filter,
            steady,
            rest,
        });
        Ok(Outcome::new(work, filter))
    };
    let deadline = Instant::now() + setting.duration;
    let mut total = pass()?;
    while Instant::now() < deadline {
        let Outcome { work, filter } = pass()?;
        total.work.output.absorb(&work.output);
        total.work.elapsed += work.elapsed;
        total.filter = filter;
    }
    Ok(total)
}

impl<'a> Pass<'a> {
    /// Gives each thread its own share of the keys.
    fn share_out(
        &self,
        keys: &'a [Key],
        times_every_call: bool,
        work: impl Fn(&mut Worker<'a>, &'a [Key]) + Sync,
    ) -> Timed<Tally> {
        let mut workers = self
            .setting
            .workers(self.filter, self.steady, times_every_call);
        for worker in &mut workers {
            worker
                .held
                .reserve(keys.len().div_ceil(self.setting.threads));
        }
        let inputs = workers.into_iter().zip(shares(keys, self.setting.threads));
        let workers = race(inputs, |(mut worker, keys)| {
            worker.check_steady_key();
            work(&mut worker, keys);
            worker
        });
        settle(self.filter, self.steady, workers)
    }
}

pub fn fill(pass: &Pass<'_>) -> Timed<Tally> {
    pass.share_out(pass.rest, false, |worker, keys| {
        offer(worker, keys, Worker::insert)
    })
}

/// Times every call, so that no pause goes unseen.
pub fn grow(pass: &Pass<'_>) -> Timed<Tally> {
    pass.share_out(pass.rest, true, |worker, keys| {
        offer(worker, keys, Worker::insert)
    })
}

/// Each batch goes in, is looked up, comes out, and goes in again.
pub fn batches(pass: &Pass<'_>) -> Timed<Tally> {
    pass.share_out(pass.rest, false, |worker, keys| {
        for batch in keys.chunks(BATCH) {
            let accepted = worker.insert_many(batch);
            worker.contains_many(&accepted);
            worker.remove_many(&accepted);
            let accepted = worker.insert_many(batch);
            worker.held.extend(accepted);
            (0..CHECK_INTERVAL).for_each(|_| worker.check_steady_key());
        }
    })
}

/// Each thread adds its share of a stream with repeats. Then it takes out a run at a time, and puts
/// it back, so that a key's copies come and go on all threads at once.
pub fn skewed(pass: &Pass<'_>) -> Timed<Tally> {
    let KeySet { all, stream, .. } = pass.setting.keys;
    let lines: Vec<_> = stream.iter().map(|&index| all[index]).collect();
    let mut work = pass.share_out(&lines, false, |worker, lines| {
        offer(worker, lines, Worker::insert);
        let added = std::mem::take(&mut worker.held);
        for run in added.chunks(BATCH) {
            run.iter().for_each(|key| worker.remove(key));
            for &key in run {
                worker.check_steady_key();
                if worker.insert(key) {
                    worker.check(key);
                    worker.held.push(key);
                }
            }
        }
    });
    if work.output.faults.refused_inserts == 0 {
        let mut copies = vec![0; all.len()];
        copies[..pass.steady.len()].fill(1);
        stream.iter().for_each(|&index| copies[index] += 1);
        let lost = |(key, copies): (&Key, usize)| copies.saturating_sub(pass.filter.count(key));
        work.output.faults.false_negatives +=
            all.iter().zip(copies).map(lost).sum::<usize>() as u64;
    }
    work
}

/// Every thread offers every key, in the same order, so that they race for each.
pub fn deduplicate(pass: &Pass<'_>) -> Timed<Tally> {
    let keys = &pass.setting.keys.all;
    let workers = race(
        pass.setting.workers(pass.filter, pass.steady, false),
        |mut worker| {
            offer(&mut worker, keys, Worker::insert_if_absent);
            worker
        },
    );
    // A steady key has been added once already.
    let mut added = vec![false; keys.len()];
    added[..pass.steady.len()].fill(true);
    let double_winners = count_double_winners(keys, &workers.output, &mut added);

    let mut work = settle(pass.filter, pass.steady, workers);
    work.output.faults.double_winners += double_winners;
    if work.output.faults.refused_inserts == 0 {
        // Nobody won these, so everybody was told that they were present.
        let unclaimed = keys.iter().zip(added).filter(|(_, added)| !added);
        work.output.faults.false_negatives += unclaimed
            .filter(|(key, _)| !pass.filter.contains(key))
            .count() as u64;
    }
    work
}

/// Calls `add` with each key, and holds the worker to those that it added.
fn offer<'a>(
    worker: &mut Worker<'a>,
    keys: &'a [Key],
    add: impl Fn(&mut Worker<'a>, &Key) -> bool,
) {
    for run in keys.chunks(CHECK_INTERVAL) {
        for key in run {
            if add(worker, key) {
                worker.held.push(key);
            }
        }
        worker.check_steady_key();
    }
}
