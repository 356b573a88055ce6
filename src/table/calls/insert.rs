//! `insert` and `insert_if_absent`.
//!
//! A copy goes to the stash if it looks like a repeat, or if it finds no room below the capacity.
//! That is policy: no key's safety depends on where its copies are.

use super::look_up::observe;
use super::{Access, Call, retry_loop};
use crate::bucket::{Codec, Entry, Pair, emptier};
use crate::error::InsertError;
use crate::key::KeyHash;
use crate::stash::{Holding, StashFull, StashedKey};
use crate::sync::{AtomicU64, Backoff};
use crate::table::kick::{NoPath, make_room};
use crate::table::stripe::StripeGuard;
use crate::table::{Place, RetryReason, Table, TableOwner, View, read};

/// A large table looks at its load on one kick in this many, as that reads other threads' counters.
const MAX_KICKS_PER_LOAD_CHECK: u64 = 256;

#[derive(Clone, Copy)]
pub(crate) struct Insert;

impl Call for Insert {
    type Output = Result<(), InsertError>;
    const INSERTS: bool = true;

    #[inline(always)]
    fn fast_path<O: TableOwner>(
        self,
        owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<Self::Output> {
        // A stashed key has a match in the table, unless it is homeless.
        if owner.stash().in_use().may_hold(place.tag) && owner.stash().homeless_keys() > 0 {
            return None;
        }
        let words = place.buckets.map(read);
        if table.codec().may_match(words, place.entry) {
            return None;
        }
        table.try_add(place, words).ok()?.then_some(Ok(()))
    }

    #[cold]
    #[inline(never)]
    fn slow_path<O: TableOwner>(self, owner: &O, hash: KeyHash) -> Self::Output {
        if owner.stash().add_if_present(hash) {
            return Ok(());
        }
        insert_unstashed(owner, hash)
    }
}

#[inline(never)]
fn insert_unstashed<O: TableOwner>(owner: &O, hash: KeyHash) -> Result<(), InsertError> {
    retry_loop(owner, hash, Access::Write, |view, place| {
        let (table, words) = (view.table(), place.buckets.map(read));
        let is_new = !table.codec().matches(words, place.entry);
        let stash = || stash_copy(owner, hash, is_new);
        if !is_new && table.looks_like_a_repeat(place, words) && stash().is_ok() {
            return Ok(Ok(()));
        }
        if table.try_add_copy(place, words)? {
            return Ok(Ok(()));
        }
        let outcome = match find_room(owner, view, place, is_new)? {
            Ok(Overflow) => stash().map_err(|why| table.refusal(place, why)),
            Err(cause) => Err(cause),
        };
        Ok(outcome.inspect_err(|&cause| table.counters().refused(cause)))
    })
}

#[derive(Clone, Copy)]
pub(crate) struct InsertIfAbsent;

impl Call for InsertIfAbsent {
    type Output = Result<bool, InsertError>;
    const INSERTS: bool = true;

    #[inline(always)]
    fn fast_path<O: TableOwner>(
        self,
        owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<Self::Output> {
        let words = place.buckets.map(read);
        if table.codec().matches(words, place.entry) {
            return Some(Ok(false));
        }
        // The steps of `claim_if_absent`, for when the stash and the stripe have nothing to say.
        let _claim = table.try_claim(place).inspect_err(|_| give_way()).ok()?;
        if owner.stash().in_use().may_hold(place.tag)
            || observe(&table, place).if_quiet(table)? != words
        {
            return None;
        }
        table.try_add(place, words).ok()?.then_some(Ok(true))
    }

    #[cold]
    #[inline(never)]
    fn slow_path<O: TableOwner>(self, owner: &O, hash: KeyHash) -> Self::Output {
        retry_loop(owner, hash, Access::Write, |view, place| {
            let table = view.table();
            let Some(claim) = claim_if_absent(owner, table, hash, place)? else {
                return Ok(Ok(false));
            };
            if table.try_add(place, claim.words)? {
                return Ok(Ok(true));
            }
            drop(claim);
            let outcome = match find_room(owner, view, place, true)? {
                Ok(Overflow) => {
                    // A write to the stash does not fail on `MOVED`, so the table must stay
                    // current.
                    let _gate = table.exclusive().ok_or(RetryReason::Raced)?;
                    let Some(_claim) = claim_if_absent(owner, table, hash, place)? else {
                        return Ok(Ok(false));
                    };
                    stash_copy(owner, hash, true).map_err(|why| table.refusal(place, why))
                }
                Err(cause) => Err(cause),
            };
            Ok(outcome
                .map(|()| true)
                .inspect_err(|&cause| table.counters().refused(cause)))
        })
    }
}

/// Pauses for about a microsecond after a lost race. Threads that offer the same keys in the same
/// order would otherwise fight over every one, and each fight moves three cache lines.
#[cold]
fn give_way() {
    let backoff = Backoff::new();
    (0..6).for_each(|_| backoff.spin());
}

/// The sole right to add a key that is absent, and its buckets.
struct Claim<'t> {
    words: Pair<u64>,
    _lock: StripeGuard<'t>,
}

/// `None` if the key may be present.
#[inline(always)]
fn claim_if_absent<'t, O: TableOwner>(
    owner: &O,
    table: &'t Table<O::Codec>,
    hash: KeyHash,
    place: Place<'_>,
) -> Result<Option<Claim<'t>>, RetryReason> {
    // A rival in an older table holds that table's lock. It writes before the bucket migrates, and
    // so is seen below, or else its write fails.
    let lock = table.try_claim(place)?;
    if owner.stash().copies(hash) > 0 {
        return Ok(None);
    }
    // An entry in flight is not taken for "present": a remove may have beaten its mover to it.
    let words = observe(&table, place).validate(table, place)?;
    let is_absent = !table.codec().matches(words, place.entry);
    Ok(is_absent.then_some(Claim { words, _lock: lock }))
}

fn stash_copy(owner: &impl TableOwner, hash: KeyHash, homeless: bool) -> Result<(), StashFull> {
    owner.stash().add(StashedKey {
        hash,
        holding: Holding {
            copies: 1,
            homeless,
        },
    })
}

/// The table has no room for a key that the filter has promised to hold.
struct Overflow;

/// The count of distinct keys at which refusals may start. An insert that races a move or another
/// insert of its key may count that key as new, and the capacity must hold all the same. The margin
/// is half the slack that a table is sized with.
fn with_margin(capacity: u64) -> u64 {
    capacity + capacity.isqrt() + 4
}

/// Kicks or grows, so that the insert can try again; or else says what is to become of the key.
#[inline(always)]
fn find_room<O: TableOwner>(
    owner: &O,
    view: &O::View<'_>,
    place: Place<'_>,
    is_new: bool,
) -> Result<Result<Overflow, InsertError>, RetryReason> {
    let table = view.table();
    // A repeat takes none of the capacity, and so never grows the table.
    let may_grow = O::CAN_GROW && is_new;
    // If the table cannot grow, it goes on filling.
    if may_grow && table.is_due_to_grow(place) && owner.grow(table).is_ok() {
        return Err(RetryReason::Raced);
    }
    let geometry = table.geometry();
    let may_have_room = || geometry.occupancy(table.counts()) < with_margin(geometry.capacity);
    let NoPath = make_room(view, place, may_have_room, |_| false)?;
    let counts = table.counts();
    if may_grow && geometry.room(counts) == 0 {
        match owner.grow(table) {
            Ok(()) => return Err(RetryReason::Raced),
            Err(InsertError::Full) => {}
            Err(cause) => return Ok(Err(cause)),
        }
    }
    let keys = owner.distinct_keys(counts) + u64::from(is_new);
    Ok((keys <= with_margin(owner.max_capacity(table, counts)))
        .then_some(Overflow)
        .ok_or(InsertError::Full))
}

impl<C: Codec> Table<C> {
    /// Whether the table has reached its capacity. It looks for only some keys, which lets the load
    /// overshoot by about one part in a thousand.
    pub(crate) fn is_due_to_grow(&self, place: Place<'_>) -> bool {
        let period = (self.geometry().half / 1024).clamp(1, MAX_KICKS_PER_LOAD_CHECK);
        self.index_of(place.buckets.left).trailing_zeros() >= period.ilog2() && self.room() == 0
    }

    /// Takes the claim lock of a key's stripe, unless another thread has it.
    #[inline(always)]
    pub(crate) fn try_claim(&self, place: Place<'_>) -> Result<StripeGuard<'_>, RetryReason> {
        self.stripes().try_claim(place.tag)
    }

    /// Adds the entry to the emptier of its buckets, which were read as `words`. Returns `false` if
    /// both are full.
    #[inline(always)]
    pub(crate) fn try_add(&self, place: Place<'_>, words: Pair<u64>) -> Result<bool, RetryReason> {
        if self.codec().has_moved(words) {
            return Err(RetryReason::Raced);
        }
        let side = emptier(words);
        if !self.codec().has_room(words.get(side)) {
            return self.try_second_choice(place.entry, place.buckets, words);
        }
        self.add_to(place.buckets.get(side), words.get(side), place.entry)?;
        Ok(true)
    }

    /// Out of line, or the compiler may turn the first choice into a branch.
    #[cold]
    #[inline(never)]
    fn try_second_choice(
        &self,
        entry: Entry,
        buckets: Pair<&AtomicU64>,
        words: Pair<u64>,
    ) -> Result<bool, RetryReason> {
        let side = emptier(words).other();
        if !self.codec().has_room(words.get(side)) {
            return Ok(false);
        }
        self.add_to(buckets.get(side), words.get(side), entry)?;
        Ok(true)
    }

    /// Adds the entry to a bucket that was read as `word`, which has room.
    #[inline(always)]
    fn add_to(&self, bucket: &AtomicU64, word: u64, entry: Entry) -> Result<(), RetryReason> {
        let added = self.codec().add(word, entry);
        // First, as another thread may take the entry at once, and count that.
        self.counters().added(self.amount_of(entry));
        if !self.try_write(bucket, word, added) {
            self.uncount(entry);
            return Err(RetryReason::Raced);
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn uncount(&self, entry: Entry) {
        self.counters().removed(self.amount_of(entry));
    }

    /// The same for an entry that may have a match there.
    #[inline(always)]
    pub(crate) fn try_add_copy(
        &self,
        place: Place<'_>,
        words: Pair<u64>,
    ) -> Result<bool, RetryReason> {
        let added = self.try_add(place, words)?;
        if added && self.codec().matches(words, place.entry) {
            self.counters().add_duplicates(1);
        }
        Ok(added)
    }

    /// Whether the key's class, or the whole table, has more matches than chance would give.
    fn looks_like_a_repeat(&self, place: Place<'_>, words: Pair<u64>) -> bool {
        self.codec().count_matches(words, place.entry) >= self.geometry().max_matches
            || self.counters().duplicates() >= self.geometry().max_duplicates
    }

    /// What to tell the caller when neither the table nor the stash took its key.
    pub(crate) fn refusal(&self, place: Place<'_>, why: StashFull) -> InsertError {
        match why {
            StashFull::Keys => InsertError::Full,
            StashFull::Copies => InsertError::TooManyCopies,
            StashFull::Budget => self.crowding(place),
            StashFull::Memory => InsertError::OutOfMemory,
        }
    }

    /// Why there is no slot for a key, though the table is below its capacity.
    pub(crate) fn crowding(&self, place: Place<'_>) -> InsertError {
        let copies = self
            .codec()
            .count_matches(place.buckets.map(read), place.entry);
        if copies == 2 * self.codec().lanes().count() {
            InsertError::TooManyCopies
        } else {
            InsertError::Crowded
        }
    }
}
