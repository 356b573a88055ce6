//! `insert` and `insert_if_absent`.

use super::look_up::observe;
use super::{Access, Call, retry_loop};
use crate::bucket::{Codec, Pair, Side};
use crate::error::InsertError;
use crate::key::KeyHash;
use crate::table::kick::{NoPath, make_room};
use crate::table::{Place, RetryReason, Table, TableOwner, View, read};

/// A large table looks at its load on one kick in this many, as that reads every counter shard.
const MAX_KICKS_PER_LOAD_CHECK: u64 = 256;

#[derive(Clone, Copy)]
pub(crate) struct Insert;

impl Call for Insert {
    type Output = Result<(), InsertError>;
    const INSERTS: bool = true;

    #[inline(always)]
    fn fast_path<O: TableOwner>(
        self,
        _owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<Self::Output> {
        let added = table.try_add(place, place.buckets.map(read)).ok()?;
        added.then_some(Ok(()))
    }

    #[cold]
    #[inline(never)]
    fn slow_path<O: TableOwner>(self, owner: &O, hash: KeyHash) -> Self::Output {
        retry_loop(owner, hash, Access::Write, |view, place| {
            if view.table().try_add(place, place.buckets.map(read))? {
                return Ok(Ok(()));
            }
            find_room(owner, view, place).map(Err)
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct InsertIfAbsent;

impl Call for InsertIfAbsent {
    type Output = Result<bool, InsertError>;
    const INSERTS: bool = true;

    #[inline(always)]
    fn fast_path<O: TableOwner>(
        self,
        _owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<Self::Output> {
        let words = place.buckets.map(read);
        if table.codec().matches(words, place.entry) {
            return Some(Ok(false));
        }
        let _claim = table.stripes().try_claim(place.tag).ok()?;
        if observe(&table, place).if_quiet(table)? != words {
            return None;
        }
        table.try_add(place, words).ok()?.then_some(Ok(true))
    }

    #[cold]
    #[inline(never)]
    fn slow_path<O: TableOwner>(self, owner: &O, hash: KeyHash) -> Self::Output {
        retry_loop(owner, hash, Access::Write, |view, place| {
            let (table, words) = (view.table(), place.buckets.map(read));
            // An entry in flight is not taken for "present": a remove may have beaten its mover to it.
            if table.codec().matches(words, place.entry) {
                return Ok(Ok(false));
            }
            if try_claim(table, place, words)? {
                return Ok(Ok(true));
            }
            find_room(owner, view, place).map(Err)
        })
    }
}

/// As [`Table::try_add`], if `words` show no match and no rival has added one since.
#[inline(always)]
fn try_claim<C: Codec>(
    table: &Table<C>,
    place: Place<'_>,
    words: Pair<u64>,
) -> Result<bool, RetryReason> {
    // A rival in an older table holds that table's lock. It writes before the bucket migrates, and
    // so is seen below, or else its write fails.
    let _claim = table.stripes().try_claim(place.tag)?;
    if observe(&table, place).validate(table, place)? != words {
        return Err(RetryReason::Raced);
    }
    table.try_add(place, words)
}

impl<C: Codec> Table<C> {
    /// Adds the entry to the emptier of its buckets, which were read as `words`. Returns `false` if
    /// both are full.
    #[inline(always)]
    pub(crate) fn try_add(&self, place: Place<'_>, words: Pair<u64>) -> Result<bool, RetryReason> {
        let codec = self.codec();
        if codec.has_moved(words) {
            return Err(RetryReason::Raced);
        }
        let fill = words.map(|word| codec.occupied(word));
        let side = Side::right_if(fill.right < fill.left);
        if fill.get(side) == codec.lanes().all() {
            return Ok(false);
        }
        let word = words.get(side);
        if !self.try_write(place.buckets.get(side), word, codec.add(word, place.entry)) {
            return Err(RetryReason::Raced);
        }
        self.counters().add(self.counts_of(place.entry));
        Ok(true)
    }

    /// Why a key was refused though its table did not grow, unless the table is simply full.
    pub(crate) fn blame(&self, place: Place<'_>) -> Option<InsertError> {
        let copies = self
            .codec()
            .count_matches(place.buckets.map(read), place.entry);
        if copies == 2 * self.codec().lanes().count() {
            return Some(InsertError::TooManyCopies);
        }
        (self.counts().used_slots() < self.geometry().crowded_below).then_some(InsertError::Crowded)
    }

    fn is_due_to_grow(&self, place: Place<'_>) -> bool {
        // Sampling lets the load overshoot by about one part in a thousand.
        let period = (self.geometry().half / 1024).clamp(1, MAX_KICKS_PER_LOAD_CHECK);
        self.index_of(place.buckets.left).trailing_zeros() >= period.ilog2()
            && self.geometry().room(self.counts()) == 0
    }
}

/// Kicks or grows, so that the insert can try again; or else says why it cannot.
fn find_room<O: TableOwner>(
    owner: &O,
    view: &O::View<'_>,
    place: Place<'_>,
) -> Result<InsertError, RetryReason> {
    let table = view.table();
    // If the table cannot grow, it goes on filling.
    if O::CAN_GROW && table.is_due_to_grow(place) && owner.grow(table).is_ok() {
        return Err(RetryReason::Raced);
    }
    let NoPath = make_room(view, place)?;
    let cause = table.blame(place).or_else(|| owner.grow(table).err());
    let cause = cause.ok_or(RetryReason::Raced)?;
    table.counters().refused(cause);
    Ok(cause)
}
