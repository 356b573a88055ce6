//! One attempt at each single-key call.

use super::observe::observe;
use super::{Call, Place, Setback, Table, View, read, try_write};
use crate::bucket::{Codec, Entry, Pair, Side};
use crate::error::InsertError;
use crate::sync::AtomicU64;

pub(crate) struct Contains;

impl Call for Contains {
    type Output = bool;

    /// Does not branch on the answer, which no predictor could guess.
    #[inline(always)]
    fn quick<C: Codec>(table: &Table<C>, place: Place<'_>) -> Option<bool> {
        let seen = observe(&table, place);
        seen.is_calm(table)
            .then(|| table.codec.matches(seen.words, place.entry))
    }

    /// Never says `Wait`, and says `Retry` only after another thread has made progress.
    fn attempt<V: View>(view: &V, place: Place<'_>) -> Result<bool, Setback> {
        let (table, seen) = (view.table(), observe(view, place));
        if table.codec.matches(seen.words, place.entry) || seen.was_in_hand(table, place) {
            return Ok(true);
        }
        seen.complete(table, place).map(|_| false)
    }
}

pub(crate) struct Count;

impl Call for Count {
    type Output = usize;

    #[inline(always)]
    fn attempt<V: View>(view: &V, place: Place<'_>) -> Result<usize, Setback> {
        let table = view.table();
        let words = observe(view, place).complete(table, place)?;
        Ok(table.codec.count_matches(words, place.entry) as usize)
    }
}

pub(crate) struct Insert;

impl Call for Insert {
    type Output = Result<(), InsertError>;
    const WRITES: bool = true;
    const REFUSAL: Option<fn(InsertError) -> Self::Output> = Some(Err);

    #[inline(always)]
    fn attempt<V: View>(view: &V, place: Place<'_>) -> Result<Self::Output, Setback> {
        let (table, words) = (view.table(), place.buckets.map(read));
        if !table.is_current(words) {
            return Err(Setback::Retry);
        }
        table.add(place, words).map(Ok)
    }
}

pub(crate) struct InsertIfAbsent;

impl Call for InsertIfAbsent {
    type Output = Result<bool, InsertError>;
    const WRITES: bool = true;
    const REFUSAL: Option<fn(InsertError) -> Self::Output> = Some(Err);

    /// An entry in hand is not taken for "present": a remove may have beaten its mover to it.
    #[inline(always)]
    fn attempt<V: View>(view: &V, place: Place<'_>) -> Result<Self::Output, Setback> {
        let table = view.table();
        let words = place.buckets.map(read);
        if table.codec.matches(words, place.entry) {
            return Ok(Ok(false));
        }
        // A rival in an older table holds that table's lock. It writes before the bucket migrates,
        // and so is seen below, or else its write fails.
        let _claim = table.stripes.try_claim(place.tag).ok_or(Setback::Wait)?;
        if observe(&table, place).complete(table, place)? != words {
            return Err(Setback::Retry);
        }
        table.add(place, words).map(|()| Ok(true))
    }
}

pub(crate) struct Remove;

impl Call for Remove {
    type Output = bool;
    const WRITES: bool = true;

    /// Without tails any match will do, so a hit needs no kick word.
    #[inline(always)]
    fn quick<C: Codec>(table: &Table<C>, place: Place<'_>) -> Option<bool> {
        if C::GROWS {
            return Self::attempt(&table, place).ok();
        }
        table
            .take(place, place.buckets.map(read))
            .ok()
            .filter(|&taken| taken)
    }

    /// Observes even before a hit, as a longer match may be in hand.
    #[inline(always)]
    fn attempt<V: View>(view: &V, place: Place<'_>) -> Result<bool, Setback> {
        let table = view.table();
        table.take(place, observe(&table, place).complete(table, place)?)
    }
}

impl<C: Codec> Table<C> {
    /// Adds the entry to the emptier of its buckets, which were read as `words`.
    #[inline(always)]
    fn add(&self, place: Place<'_>, words: Pair<u64>) -> Result<(), Setback> {
        let fill = words.map(|word| self.codec.occupied(word));
        let side = Side::right_if(fill.right < fill.left);
        if fill.get(side) == self.codec.lanes().all() {
            return Err(Setback::NoRoom);
        }
        self.add_to(place.buckets.get(side), words.get(side), place.entry)
    }

    /// Adds the entry to a bucket that was read as `word`, and had room.
    #[inline(always)]
    pub(super) fn add_to(
        &self,
        bucket: &AtomicU64,
        word: u64,
        entry: Entry,
    ) -> Result<(), Setback> {
        if !try_write(bucket, word, self.codec.add(word, entry)) {
            return Err(Setback::Retry);
        }
        self.tally.add(self.census_of(entry));
        Ok(())
    }

    /// Takes the best match, if there is one, from buckets that were read as `words`.
    #[inline(always)]
    fn take(&self, place: Place<'_>, words: Pair<u64>) -> Result<bool, Setback> {
        let Some(slot) = self.codec.best_match(words, place.entry) else {
            return Ok(false);
        };
        let word = words.get(slot.side);
        let rest = self.codec.take(word, slot.lanes, place.entry);
        if !try_write(place.buckets.get(slot.side), word, rest) {
            return Err(Setback::Retry);
        }
        self.tally
            .add(-self.census_of(self.codec.get_first(word, slot.lanes)));
        Ok(true)
    }
}
