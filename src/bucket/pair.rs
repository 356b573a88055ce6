//! One value for each of a key's two buckets.

use std::hint::select_unpredictable;

/// The half of the table that a bucket is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    #[inline(always)]
    pub(crate) fn right_if(condition: bool) -> Self {
        if condition { Self::Right } else { Self::Left }
    }

    #[inline(always)]
    pub(crate) fn other(self) -> Self {
        Self::right_if(self == Self::Left)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pair<T> {
    pub(crate) left: T,
    pub(crate) right: T,
}

impl<T> Pair<T> {
    /// Left first. The protocol depends on that order whenever `f` reads a bucket.
    #[inline(always)]
    pub(crate) fn map<U>(self, mut f: impl FnMut(T) -> U) -> Pair<U> {
        let left = f(self.left);
        let right = f(self.right);
        Pair { left, right }
    }

    /// Chooses without a branch: the side is a coin toss, and a wrong guess would cancel the cache
    /// misses that later calls have already started.
    #[inline(always)]
    pub(crate) fn get(self, side: Side) -> T {
        select_unpredictable(side == Side::Left, self.left, self.right)
    }
}
