//! What the protocol needs of a filter, whether it is fixed or growable.

use std::ops::Deref;

use super::{Exclusive, Table, read};
use crate::bucket::Codec;
use crate::error::{InsertError, OutOfMemory};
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

/// The owner of a filter's current table.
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

    /// Finishes any resize, and keeps hold of the table that was then current.
    fn settle(&self) -> Self::Handle<'_>;

    /// Sees to it that `full` is no longer the current table.
    fn grow(&self, full: &Table<Self::Codec>) -> Result<(), InsertError>;

    /// Runs `work` on a table that has all its entries, and stays current until `work` returns.
    fn exclusively<R>(&self, work: impl FnOnce(Exclusive<'_, Self::Codec>) -> R) -> R {
        loop {
            let table = self.settle();
            if let Some(gate) = table.exclusive() {
                return work(gate);
            }
        }
    }

    /// A table of its own with every key that stays throughout.
    fn copy(&self) -> Result<Table<Self::Codec>, OutOfMemory> {
        self.exclusively(|gate| gate.freeze().copy())
    }
}

/// The owner of a table that nothing replaces.
pub(crate) struct Fixed<C> {
    table: Table<C>,
}

impl<C> Fixed<C> {
    pub(crate) fn new(table: Table<C>) -> Self {
        Self { table }
    }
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

    fn settle(&self) -> &Table<C> {
        &self.table
    }

    fn grow(&self, _full: &Table<C>) -> Result<(), InsertError> {
        Err(InsertError::Full)
    }
}
