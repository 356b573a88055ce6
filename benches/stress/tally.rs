//! What the threads count.

use std::fmt::{self, Display};

use serde::Serialize;
use support::timing::Latencies;

/// Broken promises. Any of them fails the run.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct Faults {
    /// Look-ups, counts and removes that missed a key which was present throughout.
    pub false_negatives: u64,
    /// Calls of `insert_if_absent` that added a key which had been added before.
    pub double_winners: u64,
    /// No scenario goes past its filter's capacity.
    pub refused_inserts: u64,
    /// Keys that a window still had after 7/6 of it, in numbers that its rate does not explain.
    pub overdue_keys: u64,
}

impl Faults {
    pub fn absorb(&mut self, other: &Self) {
        self.false_negatives += other.false_negatives;
        self.double_winners += other.double_winners;
        self.refused_inserts += other.refused_inserts;
        self.overdue_keys += other.overdue_keys;
    }

    pub fn any(&self) -> bool {
        *self != Self::default()
    }
}

impl Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} false negatives, {} double winners, {} refused inserts, {} overdue keys",
            self.false_negatives, self.double_winners, self.refused_inserts, self.overdue_keys
        )
    }
}

/// What one or more threads did and saw.
#[derive(Default)]
pub struct Tally {
    /// A batch counts one for each key.
    pub operations: u64,
    pub faults: Faults,
    pub look_ups: Latencies,
    /// Empty, unless every call is timed.
    pub inserts: Latencies,
}

impl Tally {
    pub fn absorb(&mut self, other: &Self) {
        self.operations += other.operations;
        self.faults.absorb(&other.faults);
        self.look_ups.absorb(&other.look_ups);
        self.inserts.absorb(&other.inserts);
    }
}
