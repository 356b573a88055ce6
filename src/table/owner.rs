//! What the protocol needs of a filter, whether it is fixed or growable.

use std::ops::Deref;

use super::{Counts, Exclusive, Table, read};
use crate::bucket::Codec;
use crate::error::InsertError;
use crate::stash::Stash;
use crate::sync::AtomicU64;

/// Why an attempt must be made again, with a new view. It has changed no answer, and holds no lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RetryReason {
    /// The buckets have changed.
    Raced,
    /// Another thread is in the middle of a move or a claim, so it is worth waiting a little.
    Busy,
}

/// A table, as seen by one attempt at a call. It may be out of date, and then says `MOVED`.
///
/// In a resize, a view reads a bucket that has not migrated yet from the old table. A bare `&Table`
/// is the view that never does, which is right for buckets that are known to have arrived: in a
/// settled table, or after [`prepare`](Self::prepare).
pub(crate) trait View {
    type Codec: Codec;

    /// The table that takes writes.
    fn table(&self) -> &Table<Self::Codec>;

    /// Whether the table had all its entries when the view was taken.
    #[inline(always)]
    fn is_settled(&self) -> bool {
        true
    }

    /// The contents of one of the table's buckets, even if they have not arrived there yet.
    #[inline(always)]
    fn read(&self, bucket: &AtomicU64) -> u64 {
        read(bucket)
    }

    /// Makes sure that a bucket's contents have arrived, so that it can be written.
    #[inline(always)]
    fn prepare(&self, _bucket: &AtomicU64) {}

    /// Does one writer's share of a resize.
    #[inline(always)]
    fn help(&self) {}
}

impl<C: Codec> View for &Table<C> {
    type Codec = C;

    #[inline(always)]
    fn table(&self) -> &Table<C> {
        self
    }
}

/// The owner of a filter's current table, and of its stash.
pub(crate) trait TableOwner: Sized {
    type Codec: Codec;
    type View<'o>: View<Codec = Self::Codec>
    where
        Self: 'o;

    /// Keeps a table alive.
    type Handle<'o>: Deref<Target = Table<Self::Codec>> + Send + Sync
    where
        Self: 'o;

    /// Whether [`grow`](Self::grow) can ever succeed.
    const CAN_GROW: bool;

    fn view(&self) -> Self::View<'_>;

    fn stash(&self) -> &Stash;

    /// How many distinct keys are promised to fit in the end, from a table that holds `counts`.
    fn max_capacity(&self, table: &Table<Self::Codec>, counts: Counts) -> u64;

    /// Finishes any resize, and keeps hold of the table that was then current.
    fn settle(&self) -> Self::Handle<'_>;

    /// Sees to it that `full` is no longer the current table.
    fn grow(&self, full: &Table<Self::Codec>) -> Result<(), InsertError>;

    /// How many times the table has been replaced.
    fn resizes(&self) -> u64 {
        0
    }

    /// Runs `work` on a table that has all its entries, and stays current until `work` returns.
    fn exclusively<R>(&self, work: impl FnOnce(Exclusive<'_, Self::Codec>) -> R) -> R {
        loop {
            let table = self.settle();
            if let Some(gate) = table.exclusive() {
                return work(gate);
            }
        }
    }

    /// The copies of all keys. Never fewer than stay throughout the call.
    fn len(&self) -> u64 {
        loop {
            let view = self.view();
            let (counts, stashed) = view.table().counters().at_most(|| self.stash().len());
            // A newer table may have counters of its own.
            if std::ptr::eq(self.view().table(), view.table()) {
                return counts.len() + stashed;
            }
        }
    }

    /// No more than the different keys that the filter holds, if its table holds `counts`.
    fn distinct_keys(&self, counts: Counts) -> u64 {
        counts.distinct_keys() + self.stash().homeless_keys()
    }

    /// Removes every key.
    fn clear(&self) {
        self.exclusively(|gate| {
            self.stash().clear();
            gate.freeze().clear();
        });
    }
}

/// The owner of a table that nothing replaces.
pub(crate) struct Fixed<C> {
    pub(crate) table: Table<C>,
    pub(crate) stash: Stash,
}

impl<C: Codec> TableOwner for Fixed<C> {
    type Codec = C;
    type View<'o> = &'o Table<C>;
    type Handle<'o> = &'o Table<C>;

    const CAN_GROW: bool = false;

    #[inline(always)]
    fn view(&self) -> &Table<C> {
        &self.table
    }

    #[inline(always)]
    fn stash(&self) -> &Stash {
        &self.stash
    }

    fn max_capacity(&self, table: &Table<C>, _counts: Counts) -> u64 {
        table.geometry().capacity
    }

    fn settle(&self) -> &Table<C> {
        &self.table
    }

    fn grow(&self, _full: &Table<C>) -> Result<(), InsertError> {
        Err(InsertError::Full)
    }
}
