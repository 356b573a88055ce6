//! The striped locks. A stripe is chosen by tag, so it covers both buckets of a class.

use super::RetryReason;
use crate::bucket::Tag;
use crate::error::OutOfMemory;
use crate::masked::Masked;
use crate::memory::Words;
use crate::sync::{AtomicU64, Backoff, Ordering};

/// With 64 threads kicking at once, a mover finds its stripe locked one time in 16.
const MAX_STRIPES: u64 = 1024;

const LOCKED: u64 = 1;
/// What an unlock adds to a kick word.
const TICK: u64 = 2;

/// A short name for a class. Two classes may share one, which only ever costs a wait or a brief
/// false positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Class(pub(super) u32);

impl Class {
    /// For a holder with nothing in flight.
    const NONE: Self = Self(0);
}

/// A value of a kick word: a count of unlocks above the lock bit. While it is locked, the upper
/// half names the class in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct KickState(u64);

impl KickState {
    /// Whether the word was unlocked, and is unchanged `later`.
    #[inline(always)]
    pub(super) fn stayed_unlocked(self, later: Self) -> bool {
        !self.is_locked() && self == later
    }

    #[inline(always)]
    fn is_locked(self) -> bool {
        self.0 & LOCKED != 0
    }

    #[inline(always)]
    pub(super) fn has_in_flight(self, class: Class) -> bool {
        self.is_locked() && self.0 >> u32::BITS == u64::from(class.0)
    }
}

/// A seqlock, which also names the class of the entry that its holder has in flight.
#[derive(Clone, Copy)]
pub(super) struct KickWord<'t>(&'t AtomicU64);

impl<'t> KickWord<'t> {
    /// The read that comes before the buckets.
    #[inline(always)]
    pub(super) fn read_before(self) -> KickState {
        // Acquire pairs with the unlock: every move that this value counts shows in the buckets.
        KickState(self.0.load(Ordering::Acquire))
    }

    /// The read that comes after the buckets.
    #[inline(always)]
    pub(super) fn read_after(self) -> KickState {
        // Relaxed: if a bucket showed a mover's write, invariant 4 has already ordered that
        // mover's lock before this read.
        KickState(self.0.load(Ordering::Relaxed))
    }

    #[inline(always)]
    pub(super) fn lock(self, in_flight: Class) -> StripeGuard<'t> {
        let name = u64::from(in_flight.0) << u32::BITS;
        loop {
            // Relaxed: only a guess, which `try_lock` checks.
            let count = self.0.load(Ordering::Relaxed) & !LOCKED;
            if try_lock(self.0, count, name | u64::from(count as u32)) {
                return StripeGuard {
                    word: self.0,
                    unlocked: count + TICK,
                };
            }
            wait_for_unlock(self.0);
        }
    }
}

/// Holds a kick or claim lock.
pub(crate) struct StripeGuard<'t> {
    word: &'t AtomicU64,
    unlocked: u64,
}

impl Drop for StripeGuard<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        // Release pairs with `lock` and `read_before`: they see the buckets as this holder left
        // them.
        self.word.store(self.unlocked, Ordering::Release);
    }
}

#[inline(always)]
fn try_lock(word: &AtomicU64, unlocked: u64, contents: u64) -> bool {
    // Acquire pairs with the last holder's unlock. A failure is Relaxed: it leads only to a wait.
    word.compare_exchange(
        unlocked,
        contents | LOCKED,
        Ordering::Acquire,
        Ordering::Relaxed,
    )
    .is_ok()
}

#[cold]
fn wait_for_unlock(word: &AtomicU64) {
    let backoff = Backoff::new();
    // Relaxed: only a hint that it is worth trying again.
    while word.load(Ordering::Relaxed) & LOCKED != 0 {
        backoff.snooze();
    }
}

/// Kick words are not padded: every look-up reads one, so together they must stay in the nearest
/// cache. Claim locks have a row of their own, so that claims do not evict those lines.
pub(crate) struct Stripes(Masked<Words, 2>);

const CLAIM_ROW: usize = 1;

impl Stripes {
    pub(super) fn new(buckets: u64) -> Result<Self, OutOfMemory> {
        Ok(Self(Masked::new(Words::zeroed(Self::words_for(buckets))?)))
    }

    /// The square root keeps a small filter small, and a tiny one makes do with half of that.
    fn count_for(buckets: u64) -> u64 {
        let root = buckets.isqrt();
        MAX_STRIPES.min(1 << (if root < 16 { root / 2 } else { root }).max(1).ilog2())
    }

    pub(crate) fn words_for(buckets: u64) -> u64 {
        2 * Self::count_for(buckets)
    }

    #[inline(always)]
    pub(super) fn kick_word(&self, tag: Tag) -> KickWord<'_> {
        KickWord(self.0.get(tag.0))
    }

    /// Shuts out every other `insert_if_absent` of this tag, unless one has got in first.
    #[inline(always)]
    pub(super) fn try_claim(&self, tag: Tag) -> Result<StripeGuard<'_>, RetryReason> {
        let word = self.0.get_in::<CLAIM_ROW>(tag.0);
        let guard = try_lock(word, 0, 0).then(|| StripeGuard { word, unlocked: 0 });
        guard.ok_or(RetryReason::Busy)
    }

    /// Returns once every claim that was under way has ended.
    pub(super) fn wait_for_claims(&self) {
        for stripe in 0..=self.0.mask() {
            while self.try_claim(Tag(stripe)).is_err() {
                wait_for_unlock(self.0.get_in::<CLAIM_ROW>(stripe));
            }
        }
    }

    /// Returns once every move that was under way has ended.
    pub(super) fn wait_for_movers(&self) {
        for stripe in 0..=self.0.mask() {
            drop(self.kick_word(Tag(stripe)).lock(Class::NONE));
        }
    }
}
