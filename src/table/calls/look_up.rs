//! `contains` and `count`, and the optimistic read that every call shares.

use super::{Access, Call, retry_loop};
use crate::bucket::{Codec, Entry, Pair};
use crate::key::KeyHash;
use crate::table::stripe::KickState;
use crate::table::{Place, RetryReason, Table, TableOwner, View, read};

/// A class's buckets, and its kick word from either side of reading them.
#[derive(Clone, Copy)]
pub(crate) struct Observation {
    pub(crate) words: Pair<u64>,
    before: KickState,
    after: KickState,
}

/// The optimistic read of a seqlock: all four loads of a look-up.
///
/// A reader passes its view, as in a resize its buckets may still be in the old table. A fast path
/// or a writer knows that they have arrived, and passes the bare table to skip that check.
#[inline(always)]
pub(crate) fn observe(view: &impl View, place: Place<'_>) -> Observation {
    let kick_word = view.table().stripes().kick_word(place.tag);
    // Says whether an entry is in flight, and how many moves have ended.
    let before = kick_word.read_before();
    // The left bucket, and then the right (invariant 3).
    let words = place.buckets.map(|bucket| view.read(bucket));
    // If this is the same, no entry has slipped from one bucket to the other (invariant 2).
    let after = kick_word.read_after();
    Observation {
        words,
        before,
        after,
    }
}

impl Observation {
    /// The buckets, if nothing at all was going on in the stripe. Stricter than
    /// [`validate`](Self::validate), and cheaper.
    #[inline(always)]
    pub(crate) fn if_quiet<C: Codec>(&self, table: &Table<C>) -> Option<Pair<u64>> {
        if !self.before.stayed_unlocked(self.after) || table.codec().has_moved(self.words) {
            return None;
        }
        Some(self.words)
    }

    /// Whether an entry of the class may have been in neither bucket (invariant 1).
    #[inline(always)]
    pub(crate) fn was_in_flight<C: Codec>(&self, table: &Table<C>, place: Place<'_>) -> bool {
        self.before.has_in_flight(table.class(place))
    }

    /// The buckets, if they show every entry that the class had throughout.
    #[inline(always)]
    pub(crate) fn validate<C: Codec>(
        &self,
        table: &Table<C>,
        place: Place<'_>,
    ) -> Result<Pair<u64>, RetryReason> {
        if self.before != self.after || table.codec().has_moved(self.words) {
            Err(RetryReason::Raced)
        } else if self.was_in_flight(table, place) {
            Err(RetryReason::Busy)
        } else {
            Ok(self.words)
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Contains;

impl Call for Contains {
    type Output = bool;

    /// Without a stash it does not branch on the answer, which no predictor could guess.
    #[inline(always)]
    fn fast_path<O: TableOwner>(
        self,
        owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<bool> {
        // Before the buckets (invariant 3).
        if owner.stash().in_use().may_hold(place.tag) {
            // A hit needs neither the stash nor the kick word.
            return has_match(table.codec(), place.buckets.map(read), place.entry).then_some(true);
        }
        let words = observe(&table, place).if_quiet(table)?;
        Some(table.codec().matches(words, place.entry))
    }

    #[cold]
    #[inline(never)]
    fn slow_path<O: TableOwner>(self, owner: &O, hash: KeyHash) -> bool {
        // The buckets again, even after a miss: a copy may have gone there since, and left the
        // stash.
        owner.stash().copies(hash) > 0 || is_in_table(owner, hash)
    }
}

/// Out of line, to leave the registers to filters that have no stash.
#[inline(never)]
fn has_match<C: Codec>(codec: &C, words: Pair<u64>, key: Entry) -> bool {
    codec.matches(words, key)
}

/// Lock-free: it never waits, and tries again only after another thread has made progress.
#[inline(always)]
pub(crate) fn is_in_table(owner: &impl TableOwner, hash: KeyHash) -> bool {
    retry_loop(owner, hash, Access::Read, |view, place| {
        let (table, seen) = (view.table(), observe(view, place));
        if table.codec().matches(seen.words, place.entry) || seen.was_in_flight(table, place) {
            return Ok(true);
        }
        seen.validate(table, place).map(|_| false)
    })
}

#[derive(Clone, Copy)]
pub(crate) struct Count;

impl Call for Count {
    type Output = u64;

    #[inline(always)]
    fn fast_path<O: TableOwner>(
        self,
        owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<u64> {
        if owner.stash().in_use().may_hold(place.tag) {
            return None;
        }
        count_entries(&table, place).ok()
    }

    #[cold]
    #[inline(never)]
    fn slow_path<O: TableOwner>(self, owner: &O, hash: KeyHash) -> u64 {
        u64::from(owner.stash().copies(hash)) + retry_loop(owner, hash, Access::Read, count_entries)
    }
}

#[inline(always)]
fn count_entries(view: &impl View, place: Place<'_>) -> Result<u64, RetryReason> {
    let table = view.table();
    let words = observe(view, place).validate(table, place)?;
    Ok(table.codec().count_matches(words, place.entry).into())
}
