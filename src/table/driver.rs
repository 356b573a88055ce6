//! The loop that sees a call through races, kicks and resizes.

use super::kick::make_room;
use super::{Locate, Place, Store, Table, View, read};
use crate::bucket::Codec;
use crate::error::InsertError;
use crate::sync::Backoff;

/// A large table looks at its load on one kick in this many, as that reads every counter shard.
const MAX_KICKS_PER_LOAD_CHECK: u64 = 256;

/// Why an attempt did not finish. It has changed no answer, and holds no lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setback {
    /// Another thread got there first.
    Retry,
    /// Another thread is in the middle of a move or a claim.
    Wait,
    NoRoom,
}

/// One of the single-key operations, written once for every kind of filter and for batches.
pub(crate) trait Call {
    type Output;

    const WRITES: bool = false;

    /// For a call that can need room: its output when there is none.
    const REFUSAL: Option<fn(InsertError) -> Self::Output> = None;

    /// A call that writes may take it that both buckets have been prepared.
    fn attempt<V: View>(view: &V, place: Place<'_>) -> Result<Self::Output, Setback>;

    /// The inlined first try, in a table that has all its entries.
    #[inline(always)]
    fn quick<C: Codec>(table: &Table<C>, place: Place<'_>) -> Option<Self::Output> {
        Self::attempt(&table, place).ok()
    }
}

#[cold]
#[inline(never)]
pub(crate) fn persist<Op: Call, S: Store>(store: &S, item: impl Locate) -> Op::Output {
    let backoff = Backoff::new();
    loop {
        let view = store.view();
        let place = item.place(view.table());
        if Op::WRITES {
            place.buckets.map(|bucket| view.prepare(bucket));
            view.help();
        }
        let mut setback = match Op::attempt(&view, place) {
            Ok(output) => return output,
            Err(setback) => setback,
        };
        if let (Setback::NoRoom, Some(refusal)) = (setback, Op::REFUSAL) {
            setback = match find_room(store, &view, place) {
                Ok(next) => next,
                Err(cause) => {
                    view.table().tally.refused(cause);
                    return refusal(cause);
                }
            };
        }
        if setback == Setback::Wait {
            backoff.snooze();
        }
    }
}

/// Kicks or grows, and says how the insert should go on; or else says why it cannot.
fn find_room<S: Store>(
    store: &S,
    view: &impl View<Codec = S::Codec>,
    place: Place<'_>,
) -> Result<Setback, InsertError> {
    let table = view.table();
    let copies = table
        .codec
        .count_matches(place.buckets.map(read), place.entry);
    if copies == 2 * table.codec.lanes().count() {
        return Err(InsertError::TooManyCopies);
    }
    // If the table cannot grow, it goes on filling.
    if table.is_due_to_grow(place) && store.grow(table).is_ok() {
        return Ok(Setback::Retry);
    }
    match make_room(view, place) {
        Ok(()) => Ok(Setback::Retry),
        Err(Setback::NoRoom) if table.is_sparse() => Err(InsertError::Crowded),
        Err(Setback::NoRoom) => store.grow(table).map(|()| Setback::Retry),
        Err(setback) => Ok(setback),
    }
}

impl<C: Codec> Table<C> {
    fn is_due_to_grow(&self, place: Place<'_>) -> bool {
        // Sampling lets the load overshoot by about one part in a thousand.
        let period = (self.blueprint.half / 1024).clamp(1, MAX_KICKS_PER_LOAD_CHECK);
        C::GROWS
            && self.index_of(place.buckets.left).trailing_zeros() >= period.ilog2()
            && self.tally.census().used_slots() >= self.blueprint.capacity
    }

    fn is_sparse(&self) -> bool {
        self.tally.census().used_slots() < self.blueprint.crowded_below
    }
}
