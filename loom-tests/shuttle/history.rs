//! What the threads did to each key, and when.

use std::sync::Mutex;

/// From the start of a call to its return, on a shared clock. shuttle runs one thread at a time,
/// so one span that ends before another starts also happens before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// By an insert or a merge.
    Added,
    /// By `insert_if_absent`.
    Won,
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
    /// By `count`, or in a copy of the filter.
    Counted(usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub(crate) key: u64,
    pub(crate) outcome: Outcome,
    pub(crate) span: Span,
}

/// Its locks are not shuttle's, so keeping a history changes no schedule.
#[derive(Default)]
pub(crate) struct History {
    clock: Mutex<usize>,
    events: Mutex<Vec<Event>>,
}

impl History {
    fn tick(&self) -> usize {
        let mut clock = self.clock.lock().unwrap();
        *clock += 1;
        *clock
    }

    /// Makes a call that gives an outcome for each of `keys`: `None` if it was refused.
    pub(crate) fn record(
        &self,
        keys: &[u64],
        call: impl FnOnce() -> Vec<Option<Outcome>>,
    ) -> Vec<Event> {
        let (start, outcomes, end) = (self.tick(), call(), self.tick());
        assert_eq!(outcomes.len(), keys.len());
        let span = Span { start, end };
        let events: Vec<_> = keys
            .iter()
            .zip(outcomes)
            .filter_map(|(&key, outcome)| outcome.map(|outcome| Event { key, outcome, span }))
            .collect();
        self.events.lock().unwrap().extend(&events);
        events
    }

    pub(crate) fn of(&self, key: u64) -> Vec<Event> {
        let events = self.events.lock().unwrap();
        Vec::from_iter(events.iter().copied().filter(|event| event.key == key))
    }
}
