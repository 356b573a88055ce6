//! A filter under fill and churn, and a count of what it refused.

use std::ops::{AddAssign, Range};

use clap::ValueEnum;
use cuculus::CuckooFilter;

/// How many keys are made at a time, so that a fill of any size needs no memory for them.
const BATCH: usize = 4096;

/// Inserts tried, and how many of them were refused.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub inserts: usize,
    pub refused: usize,
}

impl Outcome {
    pub fn rate(self) -> f64 {
        self.refused as f64 / self.inserts as f64
    }
}

impl AddAssign for Outcome {
    fn add_assign(&mut self, other: Self) {
        self.inserts += other.inserts;
        self.refused += other.refused;
    }
}

/// Which key a step of churn removes.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Victim {
    /// As in a queue
    Oldest,
    /// Any key, at even odds
    Random,
    /// As in a stack: all other keys stay for good
    Newest,
}

/// Offers the filter each of `keys` once, and tells `on_refusal` of those that it refuses.
pub fn offer(
    filter: &CuckooFilter,
    keys: Range<usize>,
    mut on_refusal: impl FnMut(usize),
) -> Outcome {
    let mut outcome = Outcome {
        inserts: keys.len(),
        refused: 0,
    };
    for first in keys.clone().step_by(BATCH) {
        let batch: Vec<_> = (first..keys.end.min(first + BATCH)).collect();
        if let Err(error) = filter.insert_many(&batch) {
            outcome.refused += error.refused().len();
            error
                .refused()
                .iter()
                .for_each(|&(index, _)| on_refusal(batch[index]));
        }
    }
    outcome
}

/// A filter that is kept at one length. A refused key is replaced by a new one.
pub struct Population {
    filter: CuckooFilter,
    live: Vec<usize>,
    next_key: usize,
    oldest: usize,
    rng: fastrand::Rng,
}

impl Population {
    /// Fills an empty filter with `len` keys, which must be physically possible.
    pub fn fill(filter: CuckooFilter, len: usize) -> (Self, Outcome) {
        let mut refused = Vec::new();
        let mut outcome = offer(&filter, 0..len, |key| refused.push(key));
        let mut population = Self {
            rng: fastrand::Rng::with_seed(filter.seed()),
            filter,
            live: (0..len).collect(),
            next_key: len,
            oldest: 0,
        };
        for place in refused {
            outcome += population.admit(place);
        }
        (population, outcome)
    }

    pub fn filter(&self) -> &CuckooFilter {
        &self.filter
    }

    /// Removes one key and inserts a new one, `steps` times.
    pub fn churn(&mut self, victim: Victim, steps: usize) -> Outcome {
        let mut outcome = Outcome::default();
        for _ in 0..steps {
            let place = self.choose(victim);
            assert!(self.filter.remove(&self.live[place]), "a key was lost");
            outcome += self.admit(place);
        }
        outcome
    }

    /// Offers new keys to a copy of the filter, as if the fill went on.
    pub fn fill_copy(&mut self, keys: usize) -> Outcome {
        let first = self.next_key;
        self.next_key += keys;
        offer(&self.filter.clone(), first..self.next_key, drop)
    }

    fn choose(&mut self, victim: Victim) -> usize {
        match victim {
            Victim::Oldest => {
                let place = self.oldest;
                self.oldest = (place + 1) % self.live.len();
                place
            }
            Victim::Random => self.rng.usize(..self.live.len()),
            Victim::Newest => self.live.len() - 1,
        }
    }

    /// Inserts new keys until one is accepted, and records it at `place`.
    fn admit(&mut self, place: usize) -> Outcome {
        let first = self.next_key;
        while self.filter.insert(&self.next_key).is_err() {
            self.next_key += 1;
        }
        let refused = self.next_key - first;
        self.live[place] = self.next_key;
        self.next_key += 1;
        Outcome {
            inserts: refused + 1,
            refused,
        }
    }
}
