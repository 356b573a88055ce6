//! A window filter's look-up and insert.

use super::{Generations, Ticks};
use crate::bucket::{Codec, Entry, Pair, Side, Stamp};
use crate::error::InsertError;
use crate::key::KeyHash;
use crate::table::kick::{NoPath, make_room};
use crate::table::{
    Access, Call, Place, RetryReason, Table, TableOwner, View, observe, read, retry_loop,
};

/// The one entry that a key matches (invariant 7).
#[derive(Clone, Copy)]
struct Match {
    side: Side,
    entry: Entry,
    stamp: Stamp,
}

#[inline(always)]
fn find<C: Codec>(table: &Table<C>, words: Pair<u64>, place: Place<'_>) -> Option<Match> {
    let codec = table.codec();
    let slot = codec.best_match(words, place.entry)?;
    let entry = codec.get_first(words.get(slot.side), slot.lanes);
    Some(Match {
        side: slot.side,
        entry,
        stamp: Stamp::on(entry, codec.lanes()),
    })
}

/// `contains`.
#[derive(Clone, Copy)]
pub(crate) struct IsLive<'g> {
    pub(crate) generations: &'g Generations,
    /// The time to answer for, if the clock is behind it.
    pub(crate) at: Ticks,
}

impl IsLive<'_> {
    #[inline(always)]
    fn now(self) -> Ticks {
        self.generations.clock.now().max(self.at)
    }
}

impl Call for IsLive<'_> {
    type Output = bool;

    /// A miss reads no clock.
    #[inline(always)]
    fn fast_path<O: TableOwner>(
        self,
        _owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<bool> {
        let reuses = self.generations.reuses();
        let words = observe(&table, place).if_quiet(table)?;
        let Some(found) = find(table, words, place) else {
            return Some(false);
        };
        let deadline = self.generations.deadline(found.stamp);
        self.generations.validate(reuses).ok()?;
        // "Expired" is no answer: the key may have been renewed before the clock was read.
        (deadline > self.now()).then_some(true)
    }

    /// Lock-free, as a look-up in any other filter is.
    #[cold]
    #[inline(never)]
    fn slow_path<O: TableOwner>(self, owner: &O, hash: KeyHash) -> bool {
        // Before the buckets, so that an entry that is expired by this time really was.
        let now = self.now();
        retry_loop(owner, hash, Access::Read, |view, place| {
            let reuses = self.generations.reuses();
            let (table, seen) = (view.table(), observe(view, place));
            let deadline =
                find(table, seen.words, place).map(|found| self.generations.deadline(found.stamp));
            self.generations.validate(reuses)?;
            match deadline {
                Some(deadline) => Ok(deadline > now),
                None if seen.was_in_flight(table, place) => Ok(true),
                None => seen.validate(table, place).map(|_| false),
            }
        })
    }
}

/// `insert` if it `RENEWS`, and otherwise `insert_if_absent`. Its output says whether it wrote.
#[derive(Clone, Copy)]
pub(crate) struct Add<'g, const RENEWS: bool>(pub(crate) &'g Generations);

impl<const RENEWS: bool> Add<'_, RENEWS> {
    /// `None` if the key is absent and both its buckets are full. The open generation must not be
    /// over at `now`.
    #[inline(always)]
    fn attempt<C: Codec>(
        self,
        table: &Table<C>,
        place: Place<'_>,
        now: Ticks,
    ) -> Result<Option<bool>, RetryReason> {
        let (Self(generations), codec) = (self, table.codec());
        let needed_until = if RENEWS {
            now + generations.schedule.retention
        } else {
            now
        };
        let reuses = generations.reuses();
        let words = place.buckets.map(read);
        let found = find(table, words, place);
        if found.is_some_and(|found| generations.deadline(found.stamp) > needed_until) {
            return generations.validate(reuses).map(|()| Some(false));
        }
        let _claim = table.try_claim(place)?;
        // Under the lock, so that a sweep of this stamp waits for the write (invariant 9).
        let stamp = generations.open();
        if observe(&table, place).validate(table, place)? != words {
            return Err(RetryReason::Raced);
        }
        if let Some(found) = found {
            // The same bits could by now be a rival's new entry.
            generations.validate(reuses)?;
            let word = words.get(found.side);
            let restamped =
                codec.replace(word, found.entry, stamp.put_on(found.entry, codec.lanes()));
            if !restamped
                .is_some_and(|new| table.try_write(place.buckets.get(found.side), word, new))
            {
                return Err(RetryReason::Raced);
            }
            generations.keys.add(found.stamp, -1);
        } else if !table.try_add(
            Place {
                entry: stamp.put_on(place.entry, codec.lanes()),
                ..place
            },
            words,
        )? {
            return Ok(None);
        }
        generations.keys.add(stamp, 1);
        Ok(Some(true))
    }

    #[inline(always)]
    fn finish(self, wrote: bool) -> Result<bool, InsertError> {
        if wrote || RENEWS {
            self.0.clock.count_key();
        }
        Ok(wrote)
    }

    /// Kicks, sweeps or grows, so that the insert can try again; or else says why it cannot.
    fn find_room<O: TableOwner>(
        self,
        owner: &O,
        view: &O::View<'_>,
        place: Place<'_>,
    ) -> Result<InsertError, RetryReason> {
        let (Self(generations), table) = (self, view.table());
        // Before the table is looked at: a sweep that another thread ends meanwhile may make room.
        let next_chore = generations.next_chore();
        // By the clock afterwards: while this thread stalls, the table can fill with expired keys.
        let had_chores = || generations.clock.now() >= next_chore;
        let sweep_or_grow = || {
            if had_chores() {
                generations.do_all_chores(owner, generations.clock.now());
                Ok(())
            } else {
                owner.grow(table)
            }
        };
        if O::CAN_GROW && table.is_due_to_grow(place) && sweep_or_grow().is_ok() {
            return Err(RetryReason::Raced);
        }
        let is_doomed = |entry| generations.is_doomed(entry, table.codec());
        let NoPath = make_room(view, place, || table.room() > 0, is_doomed)?;
        // Keys that jam so empty a table were made to collide, and would jam a larger one too.
        if table.room() > table.geometry().capacity / 2 && !had_chores() {
            return Ok(InsertError::Full);
        }
        sweep_or_grow().err().ok_or(RetryReason::Raced)
    }
}

impl<const RENEWS: bool> Call for Add<'_, RENEWS> {
    type Output = Result<bool, InsertError>;
    const INSERTS: bool = true;

    #[inline(always)]
    fn fast_path<O: TableOwner>(
        self,
        _owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<Self::Output> {
        let now = self.0.clock.now();
        if self.0.has_chores(now) {
            return None;
        }
        Some(self.finish(self.attempt(table, place, now).ok()??))
    }

    #[cold]
    #[inline(never)]
    fn slow_path<O: TableOwner>(self, owner: &O, hash: KeyHash) -> Self::Output {
        let now = self.0.clock.now();
        if self.0.has_chores(now) {
            self.0.do_share_of_chores(owner, now);
        }
        retry_loop(owner, hash, Access::Write, |view, place| {
            if let Some(wrote) = self.attempt(view.table(), place, now)? {
                return Ok(self.finish(wrote));
            }
            let cause = self.find_room(owner, view, place)?;
            view.table().counters().refused(cause);
            Ok(Err(cause))
        })
    }
}
