//! The calls on one key. Each has a file, which reads from its fast path down to its slow one.

mod batch;
mod insert;
mod look_up;
mod remove;

pub(crate) use self::batch::run_batch;
pub(crate) use self::insert::{Insert, InsertIfAbsent};
pub(crate) use self::look_up::{Contains, Count, is_in_table, observe};
pub(crate) use self::remove::Remove;
pub(super) use self::remove::remove_entry;

use super::{Locate, Place, RetryReason, Table, TableOwner, View};
use crate::key::KeyHash;
use crate::sync::Backoff;

/// One operation, written once for every kind of filter and for batches. A call is a value, so it
/// can carry what it needs.
pub(crate) trait Call<Item: Locate = KeyHash>: Copy {
    type Output;

    /// Whether the call may need to make room.
    const INSERTS: bool = false;

    /// One try, inlined into the caller, in a table that had all its entries. It returns `None`,
    /// having changed nothing, for anything but the usual case.
    fn fast_path<O: TableOwner>(
        self,
        owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<Self::Output>;

    /// The whole call, through any race, kick or resize. It does not rely on the fast path.
    fn slow_path<O: TableOwner>(self, owner: &O, item: Item) -> Self::Output;

    #[inline(always)]
    fn run<O: TableOwner>(self, owner: &O, item: Item) -> Self::Output {
        let view = owner.view();
        let table = view.table();
        if view.is_settled()
            && let Some(output) = self.fast_path(owner, table, item.place(table))
        {
            return output;
        }

        self.slow_path(owner, item)
    }
}

/// What the attempts of a [`retry_loop`] do to their two buckets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    /// Both buckets are prepared before each attempt.
    Write,
}

/// Repeats `attempt`, each time with the item's place in the table that is then current.
#[inline(always)]
pub(crate) fn retry_loop<'o, O: TableOwner, T>(
    owner: &'o O,
    item: impl Locate,
    access: Access,
    mut attempt: impl FnMut(&O::View<'o>, Place<'_>) -> Result<T, RetryReason>,
) -> T {
    let backoff = Backoff::new();
    loop {
        let view = owner.view();
        let place = item.place(view.table());
        if access == Access::Write {
            place.buckets.map(|bucket| view.prepare(bucket));
            view.help();
        }
        match attempt(&view, place) {
            Ok(output) => return output,
            Err(RetryReason::Raced) => {}
            Err(RetryReason::Busy) => backoff.snooze(),
        }
    }
}
