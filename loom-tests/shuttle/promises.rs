//! Checking the history of one key. No other key collides with it, so the bounds are tight.

use crate::history::Outcome::*;
use crate::history::{Event, Outcome, Span};

pub(crate) struct KeyHistory(pub(crate) Vec<Event>);

impl KeyHistory {
    pub(crate) fn check(&self) {
        for &Event { outcome, span, .. } in &self.0 {
            let (fewest, most) = (self.fewest_copies(span), self.most_copies(span));
            let (kept, promise) = match outcome {
                Added | Cleared | RolledBack => continue,
                Missed => (fewest == 0, "no false negative"),
                Won => (fewest == 0 && !self.has_rival(span), "one winner"),
                Removed | Lost => (most > 0, "a key with no copies is absent"),
                // A mover may briefly name a key that has just been removed.
                Found => (self.was_ever_added(span), "an unknown key is absent"),
                Counted(copies) => ((fewest..=most).contains(&copies), "copies add up"),
            };
            assert!(
                kept,
                "broken promise: {promise}. {outcome:?} in {span:?}, with {fewest} to {most} \
                 copies. The key's history: {:?}",
                self.0
            );
        }
    }

    fn spans(&self, outcomes: &[Outcome]) -> impl Iterator<Item = Span> {
        let events = self.0.iter().filter(|e| outcomes.contains(&e.outcome));
        events.map(|event| event.span)
    }

    fn count(&self, outcomes: &[Outcome], test: impl Fn(Span) -> bool) -> usize {
        self.spans(outcomes).filter(|&span| test(span)).count()
    }

    /// How many copies there were, for certain, at every moment of `span`.
    fn fewest_copies(&self, span: Span) -> usize {
        let clears = self.spans(&[Cleared]).filter(|c| c.start < span.end);
        let since = clears.map(|clear| clear.end).max().unwrap_or(0);
        let at = |now| {
            let added = self.count(&[Added, Won], |add| add.start > since && add.end < now);
            let removed = self.count(&[Removed], |take| take.end > since && take.start <= now);
            added.saturating_sub(removed)
        };
        (span.start..=span.end).map(at).min().unwrap()
    }

    /// How many copies may have been there at some moment of `span`.
    fn most_copies(&self, span: Span) -> usize {
        let clears = self.spans(&[Cleared]).filter(|c| c.end < span.start);
        let clear = clears.max_by_key(|clear| clear.start);
        let Span { start, end } = clear.unwrap_or(Span { start: 0, end: 0 });
        let added = self.count(&[Added, Won], |add| add.end > start && add.start < span.end);
        let passing = self.count(&[RolledBack], |merge| merge.overlaps(span));
        let removed = self.count(&[Removed], |take| take.start > end && take.end < span.start);
        (added + passing).saturating_sub(removed)
    }

    /// Whether another call won too, with nothing to take the key out between the two.
    fn has_rival(&self, win: Span) -> bool {
        let with_nothing_between = |other: Span| {
            let both = Span {
                start: win.start.min(other.start),
                end: win.end.max(other.end),
            };
            self.count(&[Removed, Cleared], |take| take.overlaps(both)) == 0
        };
        // The count includes `win` itself.
        self.count(&[Won], with_nothing_between) > 1
    }

    fn was_ever_added(&self, span: Span) -> bool {
        self.count(&[Added, Won, RolledBack], |add| add.start < span.end) > 0
    }
}
