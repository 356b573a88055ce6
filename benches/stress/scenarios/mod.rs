//! The loads that the filter is put under, and the checks that end each.

mod filling;
mod mixing;
mod window;

use std::time::Duration;

use cuculus::{BuildError, Builder, CuckooFilter};
use support::cli::Fallible;
use support::timing::Timed;

use crate::filter::Filter;
use crate::key_set::{Key, KeySet};
use crate::tally::Tally;
use crate::worker::Worker;

/// The capacity that a growable filter starts with.
const GROWTH_START: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Scenario {
    Fill,
    ReadOnly,
    MostlyReads,
    Churn,
    Skewed,
    Deduplication,
    Batches,
    Growth,
    Window,
}

impl Scenario {
    pub const ALL: [Self; 9] = [
        Self::Fill,
        Self::ReadOnly,
        Self::MostlyReads,
        Self::Churn,
        Self::Skewed,
        Self::Deduplication,
        Self::Batches,
        Self::Growth,
        Self::Window,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fill => "fill",
            Self::ReadOnly => "read only",
            Self::MostlyReads => "90/10",
            Self::Churn => "50/50 churn",
            Self::Skewed => "skewed",
            Self::Deduplication => "de-duplication",
            Self::Batches => "batches",
            Self::Growth => "growth",
            Self::Window => "window",
        }
    }

    /// Turns the settings of a fixed filter for `capacity` keys into this scenario's.
    pub fn adapt(self, builder: Builder, capacity: usize) -> Builder {
        match self {
            Self::Growth => builder
                .capacity(GROWTH_START.min(capacity))
                .max_capacity(capacity),
            Self::Window => window::adapt(builder, capacity),
            _ => builder,
        }
    }

    /// Whether this scenario's filter can have these settings.
    pub fn check(self, builder: &Builder) -> Result<(), BuildError> {
        match self {
            Self::Window => window::build(builder).map(drop),
            _ => builder.plan().map(drop),
        }
    }

    pub fn run(self, setting: &Setting<'_>) -> Fallible<Outcome> {
        match self {
            Self::Fill => filling::repeat(setting, filling::fill),
            Self::ReadOnly => mixing::run(setting, None),
            Self::MostlyReads => mixing::run(setting, Some(9)),
            Self::Churn => mixing::run(setting, Some(1)),
            Self::Skewed => filling::repeat(setting, filling::skewed),
            Self::Deduplication => filling::repeat(setting, filling::deduplicate),
            Self::Batches => filling::repeat(setting, filling::batches),
            Self::Growth => filling::repeat(setting, filling::grow),
            Self::Window => window::run(setting),
        }
    }
}

pub struct Setting<'a> {
    pub keys: &'a KeySet,
    pub builder: &'a Builder,
    pub rate: f64,
    pub threads: usize,
    pub duration: Duration,
}

impl<'a> Setting<'a> {
    /// A new filter that holds `keys`.
    fn filter_with(&self, keys: &[Key]) -> Fallible<CuckooFilter> {
        let filter = self.builder.clone().build()?;
        filter.insert_many(keys)?;
        Ok(filter)
    }

    fn workers<F: Filter>(
        &self,
        filter: &'a F,
        steady: &'a [Key],
        times_every_call: bool,
    ) -> Vec<Worker<'a, F>> {
        let worker = |_| Worker::new(filter, steady, &self.keys.absent, times_every_call);
        (0..self.threads).map(worker).collect()
    }
}

pub struct Outcome {
    pub work: Timed<Tally>,
    /// As the last pass left it.
    pub filter: Box<dyn Filter>,
}

impl Outcome {
    fn new(work: Timed<Tally>, filter: impl Filter + 'static) -> Self {
        let filter = Box::new(filter);
        Self { work, filter }
    }
}

/// Marks the `keys` that the workers hold as `added`, and counts those that were so already.
fn count_double_winners<F>(keys: &[Key], workers: &[Worker<'_, F>], added: &mut [bool]) -> u64 {
    let wins = workers.iter().flat_map(|worker| &worker.held);
    let indexes = wins.map(|key| keys.element_offset(key).expect("it is from this slice"));
    indexes
        .filter(|&index| std::mem::replace(&mut added[index], true))
        .count() as u64
}

/// Adds up the workers' tallies, and checks that the filter has every key that it should.
fn settle<F: Filter>(
    filter: &F,
    steady: &[Key],
    workers: Timed<Vec<Worker<'_, F>>>,
) -> Timed<Tally> {
    let mut tally = Tally::default();
    for worker in &workers.output {
        tally.absorb(&worker.tally);
    }
    let held = workers
        .output
        .iter()
        .flat_map(|worker| &worker.held)
        .copied();
    let lost = held.chain(steady).filter(|key| !filter.contains(key));
    tally.faults.false_negatives += lost.count() as u64;
    Timed {
        output: tally,
        elapsed: workers.elapsed,
    }
}
