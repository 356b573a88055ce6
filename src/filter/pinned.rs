//! One thread's view of a filter.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use super::CuckooFilter;
use super::kind::Kind;
use crate::bucket::Tailed;
use crate::error::InsertError;
use crate::key::Key;
use crate::sizing::saturating_usize;
use crate::table::{Call, Contains, Count, Insert, InsertIfAbsent, Remove, Table};

/// One thread's view of a [`CuckooFilter`], from [`CuckooFilter::pin`].
///
/// It keeps hold of a growable filter's table, which spares each call an arc-swap load. It is
/// never stale: its calls give the same answers as the filter's own.
///
/// A view that sits idle while the filter grows keeps one old table in memory, until its next call
/// or until it is dropped.
pub struct Pinned<'a, F = &'a CuckooFilter> {
    filter: F,
    lifetime: PhantomData<&'a CuckooFilter>,
    /// `None` for a fixed filter, and during a resize.
    table: Option<Arc<Table<Tailed>>>,
}

/// A view that owns a share of its filter, from [`CuckooFilter::pin_owned`].
pub type OwnedPinned = Pinned<'static, Arc<CuckooFilter>>;

impl CuckooFilter {
    /// A view for one thread, which makes the single-key calls of a growable filter faster, though
    /// not as fast as a fixed filter's. On a fixed filter it changes nothing.
    ///
    /// ```
    /// let filter = cuculus::CuckooFilter::growable(0, 0.001)?;
    /// std::thread::scope(|scope| {
    ///     for worker in 0..4 {
    ///         let mut view = filter.pin();
    ///         scope.spawn(move || (0..10_000).try_for_each(|job| view.insert(&(worker, job))));
    ///     }
    /// });
    /// assert_eq!(filter.len(), 40_000);
    /// # Ok::<(), cuculus::BuildError>(())
    /// ```
    #[must_use]
    pub fn pin(&self) -> Pinned<'_> {
        Pinned::new(self)
    }

    /// As [`pin`](Self::pin), for a view that can be moved into `thread::spawn` or a task.
    ///
    /// ```
    /// use std::sync::Arc;
    ///
    /// let filter = Arc::new(cuculus::CuckooFilter::growable(0, 0.001)?);
    /// let mut view = filter.pin_owned();
    /// std::thread::spawn(move || view.insert("owl")).join().unwrap()?;
    /// assert!(filter.contains("owl"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn pin_owned(self: &Arc<Self>) -> OwnedPinned {
        Pinned::new(Arc::clone(self))
    }
}

impl<F: Deref<Target = CuckooFilter>> Pinned<'_, F> {
    fn new(filter: F) -> Self {
        let mut table = None;
        if let Kind::Growable(growable) = &filter.kind {
            growable.repin(&mut table);
        }
        Self {
            filter,
            lifetime: PhantomData,
            table,
        }
    }

    /// As [`CuckooFilter::contains`].
    #[inline(always)]
    #[must_use]
    pub fn contains<K: Key + ?Sized>(&mut self, key: &K) -> bool {
        self.call(Contains, key)
    }

    /// As [`CuckooFilter::count`].
    #[inline]
    #[must_use]
    pub fn count<K: Key + ?Sized>(&mut self, key: &K) -> usize {
        saturating_usize(self.call(Count, key))
    }

    /// As [`CuckooFilter::insert`], with the same errors.
    #[inline(always)]
    pub fn insert<K: Key + ?Sized>(&mut self, key: &K) -> Result<(), InsertError> {
        self.call(Insert, key)
    }

    /// As [`CuckooFilter::insert_if_absent`], with the same errors.
    #[inline(always)]
    pub fn insert_if_absent<K: Key + ?Sized>(&mut self, key: &K) -> Result<bool, InsertError> {
        self.call(InsertIfAbsent, key)
    }

    /// As [`CuckooFilter::remove`].
    #[inline(always)]
    pub fn remove<K: Key + ?Sized>(&mut self, key: &K) -> bool {
        self.call(Remove, key)
    }

    #[inline(always)]
    fn call<Op: Call, K: Key + ?Sized>(&mut self, call: Op, key: &K) -> Op::Output {
        let hash = self.filter.hasher.hash(key);
        match &self.filter.kind {
            Kind::Growable(growable) => growable.call_pinned(call, &mut self.table, hash),
            fixed => fixed.call(call, hash),
        }
    }
}

impl<F: fmt::Debug> fmt::Debug for Pinned<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pinned").field(&self.filter).finish()
    }
}
