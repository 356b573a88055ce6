//! The calls on keys.

use std::time::Duration;

use super::{Kind, WindowFilter, with_owner};
use crate::error::{BatchError, InsertError};
use crate::filter::kind::run_apart;
use crate::filter::runner::Runner;
use crate::key::Key;
use crate::table::{Call, run_batch};
use crate::window::{Add, IsLive};

impl WindowFilter {
    /// `false` if the key has definitely not been added within the window, `true` if it may have.
    ///
    /// It is lock-free, and changes nothing.
    #[inline(always)]
    #[must_use]
    pub fn contains<K: Key + ?Sized>(&self, key: &K) -> bool {
        self.contains_at(key, Duration::ZERO)
    }

    /// What [`contains`](Self::contains) would say if the clock were at `time` or later, without
    /// moving it: for a replica whose writes arrive with earlier times than its reads. For
    /// [`Window::Keys`](crate::Window::Keys), `time` is ignored.
    #[inline(always)]
    #[must_use]
    pub fn contains_at<K: Key + ?Sized>(&self, key: &K, time: Duration) -> bool {
        self.call(self.is_live(time), key)
    }

    /// Adds the key, or starts its window again.
    ///
    /// # Errors
    ///
    /// If the key is absent and there is no room. No answer has then changed.
    #[inline(always)]
    pub fn insert<K: Key + ?Sized>(&self, key: &K) -> Result<(), InsertError> {
        self.call(Add::<true>(&self.generations), key).map(drop)
    }

    /// Adds the key unless it may be present. Returns `true` if this call added it. A repeat does
    /// not extend the key's time.
    ///
    /// Within a window, at most one call gets `true` for a key. A new key gets `false` as often as
    /// [`contains`](Self::contains) gives a false positive.
    ///
    /// # Errors
    ///
    /// If the key is absent and there is no room. No answer has then changed.
    #[inline(always)]
    pub fn insert_if_absent<K: Key + ?Sized>(&self, key: &K) -> Result<bool, InsertError> {
        self.call(Add::<false>(&self.generations), key)
    }

    /// [`contains`](Self::contains) for each key, with their cache misses overlapped.
    #[must_use]
    pub fn contains_many<K: Key>(&self, keys: &[K]) -> Vec<bool> {
        self.contains_many_at(keys, Duration::ZERO)
    }

    /// [`contains_at`](Self::contains_at) for each key.
    #[must_use]
    pub fn contains_many_at<K: Key>(&self, keys: &[K], time: Duration) -> Vec<bool> {
        self.collect(self.is_live(time), keys, false)
    }

    /// [`insert`](Self::insert) for each key.
    ///
    /// # Errors
    ///
    /// If any key is refused. Every key is still tried, and the error lists those refused.
    pub fn insert_many<K: Key>(&self, keys: &[K]) -> Result<(), BatchError> {
        BatchError::unless_empty(self.refusals(Add::<true>(&self.generations), keys, 0))
    }

    /// [`insert_if_absent`](Self::insert_if_absent) for each key. Of equal keys, the first wins.
    #[must_use = "a key may have been refused"]
    pub fn insert_many_if_absent<K: Key>(&self, keys: &[K]) -> Vec<Result<bool, InsertError>> {
        self.collect(Add::<false>(&self.generations), keys, Ok(false))
    }

    #[inline(always)]
    fn is_live(&self, time: Duration) -> IsLive<'_> {
        IsLive {
            generations: &self.generations,
            at: self.generations.clock().ticks_at(time),
        }
    }

    #[inline(always)]
    fn call<Op: Call, K: Key + ?Sized>(&self, call: Op, key: &K) -> Op::Output {
        let hash = self.hasher.hash(key);
        match &self.kind {
            Kind::Fixed(owner) => call.run(owner, hash),
            Kind::Growable(owner) => run_apart(call, owner, hash),
        }
    }
}

impl Runner for WindowFilter {
    #[inline(always)]
    fn run<Op: Call, K: Key>(&self, call: Op, keys: &[K], emit: impl FnMut(usize, Op::Output)) {
        let hash = |key: &K| self.hasher.hash(key);
        with_owner!(&self.kind, |owner| run_batch(call, owner, keys, hash, emit));
    }
}
