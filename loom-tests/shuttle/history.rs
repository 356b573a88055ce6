//! What the threads did to each key, and when.

use std::sync::Mutex;

use crate::InsertError;

/// From the start of a call to its return, on a shared clock. shuttle runs one thread at a time,
/// so one span that ends before another starts also happens before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// The shortest span that covers both.
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }

    /// Its parts, within each of which no call starts or returns.
    pub(crate) fn moments(self) -> impl Iterator<Item = Self> {
        (self.start..self.end).map(|start| Self {
            start,
            end: start + 1,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// By an insert or a merge.
    Added,
    /// By `insert_if_absent`.
    Won,
    /// By a union, which adds a copy only if it finds none.
    Joined,
    /// An insert of either kind failed.
    Refused,
    Removed,
    Cleared,
    /// A merge failed, and may have added the key for a while.
    RolledBack,
    /// `insert_if_absent` said that the key was present.
    Lost,
    /// `contains` was `true`.
    Found,
    /// `contains` or `remove` was `false`.
    Missed,
    Counted(usize),
}

impl Outcome {
    pub(crate) fn of_claim(result: Result<bool, InsertError>) -> Self {
        result.map_or(
            Self::Refused,
            |won| if won { Self::Won } else { Self::Lost },
        )
    }

    pub(crate) fn or_missed(self, is_hit: bool) -> Self {
        if is_hit { self } else { Self::Missed }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub(crate) key: u64,
    pub(crate) outcome: Outcome,
    pub(crate) span: Span,
}

/// What a call said of all the keys at once.
#[derive(Clone)]
pub(crate) enum Survey {
    Len(usize),
    /// The copies of each key.
    Snapshot(Vec<usize>),
}

/// Its locks are not shuttle's, so keeping a history changes no schedule.
#[derive(Default)]
pub(crate) struct History {
    clock: Mutex<usize>,
    events: Mutex<Vec<Event>>,
    surveys: Mutex<Vec<(Span, Survey)>>,
}

impl History {
    fn tick(&self) -> usize {
        let mut clock = self.clock.lock().unwrap();
        *clock += 1;
        *clock
    }

    pub(crate) fn time<T>(&self, call: impl FnOnce() -> T) -> (Span, T) {
        let (start, output, end) = (self.tick(), call(), self.tick());
        (Span { start, end }, output)
    }

    /// Makes a call that gives an outcome for each of `keys`.
    pub(crate) fn record(&self, keys: &[u64], call: impl FnOnce() -> Vec<Outcome>) -> Vec<Event> {
        let (span, outcomes) = self.time(call);
        assert_eq!(outcomes.len(), keys.len());
        let events: Vec<_> = keys
            .iter()
            .zip(outcomes)
            .map(|(&key, outcome)| Event { key, outcome, span })
            .collect();
        self.events.lock().unwrap().extend(&events);
        events
    }

    /// The same for a call on the whole filter.
    pub(crate) fn survey(&self, call: impl FnOnce() -> Option<Survey>) {
        if let (span, Some(survey)) = self.time(call) {
            self.surveys.lock().unwrap().push((span, survey));
        }
    }

    pub(crate) fn surveys(&self) -> Vec<(Span, Survey)> {
        self.surveys.lock().unwrap().clone()
    }

    pub(crate) fn of(&self, key: u64) -> Vec<Event> {
        let events = self.events.lock().unwrap();
        Vec::from_iter(events.iter().copied().filter(|event| event.key == key))
    }
}
