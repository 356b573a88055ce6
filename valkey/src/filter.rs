//! The crate's two kinds of filter, behind one set of calls.

use std::time::{Duration, SystemTime};

use cuculus::{BuildError, CuckooFilter, Family, InsertError, Snapshot, Stats, WindowFilter};
use smallvec::SmallVec;

use crate::ffi::Arg;

pub enum Filter {
    Plain(CuckooFilter),
    /// Its clock is manual, and holds the Unix time of the last write on the primary.
    Window(WindowFilter),
}

/// Evaluates the same expression for either kind.
macro_rules! either {
    ($self:expr, $filter:ident => $body:expr) => {
        match $self {
            Filter::Plain($filter) => $body,
            Filter::Window($filter) => $body,
        }
    };
}

/// What an add does with an item that may be present.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Adds another copy, or renews it in a window filter.
    Always,
    IfAbsent,
}

/// Whether an item was added, or why it was refused.
pub type Outcome = Result<bool, InsertError>;

/// One for each item. A command with a single item allocates nothing.
pub type Each<T> = SmallVec<T, 1>;

impl Filter {
    /// The Unix time, for a filter that needs it. It moves in milliseconds, so that most writes in a
    /// busy filter have no new time to replicate, and is rounded up, so that no item leaves early.
    #[inline]
    pub fn now(&self) -> Duration {
        match self {
            Self::Plain(_) => Duration::ZERO,
            Self::Window(_) => {
                let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
                Duration::from_millis(now.as_millis() as u64 + 1)
            }
        }
    }

    /// Whether an add at `now` would move a window's clock.
    #[inline]
    pub fn is_behind(&self, now: Duration) -> bool {
        matches!(self, Self::Window(filter) if filter.time() < now)
    }

    pub fn is_window(&self) -> bool {
        matches!(self, Self::Window(_))
    }

    pub fn grows(&self) -> bool {
        self.stats().layout.family == Family::Tailed
    }

    /// Changes nothing, not even a window's clock, so reads need no replication.
    #[inline]
    pub fn contains(&self, item: Arg<'_>, now: Duration) -> bool {
        match self {
            Self::Plain(filter) => filter.contains(&item),
            Self::Window(filter) => filter.contains_at(&item, now),
        }
    }

    #[inline]
    pub fn contains_many(&self, items: &[Arg<'_>]) -> Vec<bool> {
        match self {
            Self::Plain(filter) => filter.contains_many(items),
            Self::Window(filter) => filter.contains_many_at(items, self.now()),
        }
    }

    pub fn count(&self, item: Arg<'_>) -> usize {
        match self {
            Self::Plain(filter) => filter.count(&item),
            Self::Window(_) => self.contains(item, self.now()).into(),
        }
    }

    /// Equal calls on equal filters leave equal bytes.
    #[inline(always)]
    pub fn add(&self, mode: Mode, items: &[Arg<'_>], now: Duration) -> Each<Outcome> {
        let Self::Window(filter) = self else {
            return self.insert(mode, items);
        };
        filter.advance_to(now);
        let capacity = filter.capacity();
        let outcomes = self.insert(mode, items);
        if filter.capacity() != capacity {
            // A resize holds up the sweep. A snapshot finishes it, so take one now: any later one
            // would happen on one server alone, and its sweep would then run ahead of the others'.
            drop(filter.snapshot());
        }
        outcomes
    }

    #[inline(always)]
    fn insert(&self, mode: Mode, items: &[Arg<'_>]) -> Each<Outcome> {
        match *items {
            [item] => Each::inline([self.insert_one(mode, item)]),
            _ => self.insert_many(mode, items).into(),
        }
    }

    fn insert_one(&self, mode: Mode, item: Arg<'_>) -> Outcome {
        either!(self, filter => match mode {
            Mode::Always => filter.insert(&item).map(|()| true),
            Mode::IfAbsent => filter.insert_if_absent(&item),
        })
    }

    fn insert_many(&self, mode: Mode, items: &[Arg<'_>]) -> Vec<Outcome> {
        if mode == Mode::IfAbsent {
            return either!(self, filter => filter.insert_many_if_absent(items));
        }
        let mut outcomes = vec![Ok(true); items.len()];
        if let Err(error) = either!(self, filter => filter.insert_many(items)) {
            for &(index, cause) in error.refused() {
                outcomes[index] = Err(cause);
            }
        }
        outcomes
    }

    pub fn compact(&mut self) {
        match self {
            Self::Plain(filter) => filter.shrink_to_fit(),
            Self::Window(filter) => filter.sweep(),
        }
    }

    pub fn stats(&self) -> Stats {
        either!(self, filter => filter.stats())
    }

    pub fn snapshot(&self) -> Snapshot<'_> {
        either!(self, filter => filter.snapshot())
    }

    pub fn try_clone(&self) -> Result<Self, BuildError> {
        match self {
            Self::Plain(filter) => filter.try_clone().map(Self::Plain),
            Self::Window(filter) => filter.try_clone().map(Self::Window),
        }
    }
}
