//! What the protocol needs of a filter, whether it is fixed or growable.

use super::{Call, Exclusive, Locate, Table, persist, read};
use crate::bucket::Codec;
use crate::error::{InsertError, OutOfMemory};
use crate::sync::AtomicU64;

/// A table, as seen by one attempt at a call. It may be out of date, and then says `MOVED`.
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

/// The owner of a filter's current table.
pub(crate) trait Store: Sized {
    type Codec: Codec;

    fn view(&self) -> impl View<Codec = Self::Codec>;

    /// Sees to it that `full` is no longer the current table.
    fn grow(&self, full: &Table<Self::Codec>) -> Result<(), InsertError>;

    /// Runs `work` on a table that has all its entries, and stays current until `work` returns.
    fn exclusively<R>(&self, work: impl FnOnce(Exclusive<'_, Self::Codec>) -> R) -> R;

    /// A table of its own with every key that stays throughout.
    fn copy(&self) -> Result<Table<Self::Codec>, OutOfMemory> {
        self.exclusively(|gate| gate.freeze().copy())
    }

    /// Makes one call.
    #[inline(always)]
    fn call<Op: Call>(&self, item: impl Locate) -> Op::Output {
        let view = self.view();
        if view.is_settled()
            && let Some(output) = Op::quick(view.table(), item.place(view.table()))
        {
            return output;
        }
        persist::<Op, _>(self, item)
    }
}

impl<C: Codec> View for &Table<C> {
    type Codec = C;

    #[inline(always)]
    fn table(&self) -> &Table<C> {
        self
    }
}

/// A table that nothing replaces is its own store.
impl<C: Codec> Store for Table<C> {
    type Codec = C;

    #[inline(always)]
    fn view(&self) -> impl View<Codec = C> {
        self
    }

    fn grow(&self, _full: &Self) -> Result<(), InsertError> {
        Err(InsertError::Full)
    }

    fn exclusively<R>(&self, work: impl FnOnce(Exclusive<'_, C>) -> R) -> R {
        work(self.exclusive().expect("only growth retires a table"))
    }
}
