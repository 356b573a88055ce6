//! Checking a history. No key collides with another, so the bounds on each key's copies are tight.

use std::iter::zip;

use crate::history::Outcome::*;
use crate::history::{Event, History, Outcome, Span, Survey};

/// Checks every call on `keys`, in a filter that has promised room for `capacity` distinct ones.
pub(crate) fn check(history: &History, keys: &[u64], capacity: usize) {
    let keys = Vec::from_iter(keys.iter().map(|&key| KeyHistory(history.of(key))));
    for key in &keys {
        key.check();
        for span in key.spans(&[Refused]) {
            let is_another = |other: &&KeyHistory| !std::ptr::eq(*other, key);
            let others = keys.iter().filter(is_another);
            let others = others.filter(|other| other.most_copies(span) > 0).count();
            assert!(
                others >= capacity,
                "broken promise: {capacity} keys fit. Refused in {span:?}, beside {others} others. \
                 The key's history: {:?}",
                key.0
            );
        }
    }
    for (span, survey) in history.surveys() {
        match survey {
            Survey::Len(len) => {
                let staying = keys.iter().map(|key| key.fewest_added(span)).sum();
                assert!(
                    len >= staying,
                    "broken promise: `len` counts what stays. {len} of {staying} in {span:?}"
                );
            }
            Survey::Snapshot(counts) => {
                let fits = |moment| zip(&keys, &counts).all(|(key, &n)| key.allows(n, moment));
                assert!(
                    span.moments().any(fits),
                    "broken promise: a snapshot shows one moment. {counts:?} in {span:?}"
                );
            }
        }
    }
}

struct KeyHistory(Vec<Event>);

impl KeyHistory {
    fn check(&self) {
        for &Event { outcome, span, .. } in &self.0 {
            let (fewest, most) = (self.fewest_copies(span), self.most_copies(span));
            let (kept, promise) = match outcome {
                Added | Joined | Refused | Cleared | RolledBack => continue,
                Missed => (fewest == 0, "no false negative"),
                Won => (fewest == 0 && !self.has_rival(span), "one winner"),
                Removed | Lost => (most > 0, "a key with no copies is absent"),
                // A mover may briefly name a key that has just been removed.
                Found => (self.was_ever_added(span), "an unknown key is absent"),
                Counted(copies) => (self.allows(copies, span), "copies add up"),
            };
            assert!(
                kept,
                "broken promise: {promise}. {outcome:?} in {span:?}, with {fewest} to {most} \
                 copies. The key's history: {:?}",
                self.0
            );
        }
    }

    fn allows(&self, copies: usize, span: Span) -> bool {
        (self.fewest_copies(span)..=self.most_copies(span)).contains(&copies)
    }

    fn spans(&self, outcomes: &[Outcome]) -> impl Iterator<Item = Span> {
        let events = self.0.iter().filter(|e| outcomes.contains(&e.outcome));
        events.map(|event| event.span)
    }

    fn count(&self, outcomes: &[Outcome], test: impl Fn(Span) -> bool) -> usize {
        self.spans(outcomes).filter(|&span| test(span)).count()
    }

    /// The end of the last `clear` that may have come before the end of `span`.
    fn last_clear(&self, span: Span) -> usize {
        let clears = self.spans(&[Cleared]).filter(|c| c.start < span.end);
        clears.map(|clear| clear.end).max().unwrap_or(0)
    }

    /// How many copies there were, for certain, at every moment of `span`.
    fn fewest_copies(&self, span: Span) -> usize {
        // A union may have found the very copy that a remove then took.
        let is_joined = self.spans(&[Joined]).any(|union| {
            let takes = self.count(&[Removed], |take| take.overlaps(union.and(span)));
            union.start > self.last_clear(span) && union.end < span.start && takes == 0
        });
        self.fewest_added(span).max(is_joined.into())
    }

    /// The same without unions, which may rely on a copy that its insert has not counted yet.
    fn fewest_added(&self, span: Span) -> usize {
        let since = self.last_clear(span);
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
        let added = self.count(&[Added, Won, Joined], |add| {
            add.end > start && add.start < span.end
        });
        let passing = self.count(&[RolledBack], |merge| merge.overlaps(span));
        let removed = self.count(&[Removed], |take| take.start > end && take.end < span.start);
        (added + passing).saturating_sub(removed)
    }

    /// Whether another call won too, with nothing to take the key out between the two.
    fn has_rival(&self, win: Span) -> bool {
        let with_nothing_between = |other: Span| {
            self.count(&[Removed, Cleared], |take| take.overlaps(win.and(other))) == 0
        };
        // The count includes `win` itself.
        self.count(&[Won], with_nothing_between) > 1
    }

    fn was_ever_added(&self, span: Span) -> bool {
        self.count(&[Added, Won, Joined, RolledBack], |add| {
            add.start < span.end
        }) > 0
    }
}
