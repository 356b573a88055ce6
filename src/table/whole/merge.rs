//! Adding the keys of another filter: all of them, or none.

use std::cell::Cell;
use std::sync::Arc;

use super::Exclusive;
use crate::bucket::{Codec, Pair};
use crate::error::{InsertError, OutOfMemory};
use crate::stash::{Holding, StashedKey};
use crate::table::calls::{Access, is_in_table, observe, remove_entry, retry_loop};
use crate::table::kick::{NoPath, make_room};
use crate::table::{
    Call, Count, Image, Locate, Place, RetryReason, StoredEntry, Table, TableOwner, View, run_batch,
};

/// How many entries are gathered for one batch.
const BATCH: usize = 4096;

/// What to do with a key that the target has already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Merge {
    AddCopies,
    Union,
}

impl Merge {
    /// Whether an entry is to be added to buckets that hold `words`.
    #[inline(always)]
    pub(crate) fn adds<C: Codec>(self, codec: &C, words: Pair<u64>, place: Place<'_>) -> bool {
        // A longer match stands for fewer keys than the entry does, and so is no best match.
        self == Self::AddCopies
            || !codec.matches(words, place.entry)
            || (!codec.holds_exactly(words, place.entry)
                && codec.best_match(words, place.entry).is_none())
    }
}

/// Why the keys did not all go in. The target is then as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MergeFailure {
    /// The table would pass its capacity.
    Room,
    /// The caller did not accept the result.
    Unacceptable,
    /// An entry found no slot, though the table is below its capacity.
    Jam(InsertError),
    /// The stash or the system had no more to give, which a larger table would not mend.
    Refused(InsertError),
}

/// A filter's contents, which nobody writes to.
pub(crate) struct MergeSource<C> {
    pub(crate) table: Arc<Table<C>>,
    pub(crate) stashed: Vec<StashedKey>,
}

impl<C: Codec> MergeSource<C> {
    pub(crate) fn of(owner: &impl TableOwner<Codec = C>) -> Result<Self, OutOfMemory> {
        let codec = *owner.view().table().codec();
        let (table, stashed) = Image::of(owner).read_all(codec)?;
        Ok(Self {
            table: Arc::new(table),
            stashed,
        })
    }

    /// The room that its entries take, as they are, in a table with none of its keys.
    pub(crate) fn room_needed(&self) -> u64 {
        let counts = self.table.counts();
        self.table
            .geometry()
            .occupancy(counts)
            .saturating_sub(counts.twins)
    }
}

/// An insert of an entry that may have less than a full tail. Its output says if it was added.
#[derive(Clone, Copy)]
struct InsertEntry<'m> {
    merge: Merge,
    /// How many more entries may be added. A failure sets it to 0, which cuts the batch short.
    room: &'m Cell<u64>,
}

impl InsertEntry<'_> {
    /// `None` if both buckets are full.
    #[inline(always)]
    fn attempt<C: Codec>(
        self,
        table: &Table<C>,
        place: Place<'_>,
    ) -> Result<Option<Result<bool, MergeFailure>>, RetryReason> {
        let (codec, seen) = (table.codec(), observe(&table, place));
        let words = seen
            .if_quiet(table)
            .map_or_else(|| seen.validate(table, place), Ok)?;
        if !self.merge.adds(codec, words, place) {
            return Ok(Some(Ok(false)));
        }
        let Some(room) = self.room.get().checked_sub(1) else {
            return Ok(Some(Err(MergeFailure::Room)));
        };
        // A remove passes over a short entry on the left for a longer one on the right, against
        // invariant 3. To a reader that is a move from right to left, so it must look like one.
        let _kick_lock = (codec.weight(place.entry) > 1).then(|| {
            table
                .stripes()
                .kick_word(place.tag)
                .lock(table.class(place))
        });
        let added = table.try_add_copy(place, words)?;
        if added && codec.covers_a_longer_entry(words, place.entry) {
            table.counters().add_duplicates(1);
        }
        Ok(added.then(|| {
            self.room.set(room);
            Ok(true)
        }))
    }
}

impl Call<StoredEntry> for InsertEntry<'_> {
    type Output = Result<bool, MergeFailure>;
    const INSERTS: bool = true;

    #[inline(always)]
    fn fast_path<O: TableOwner>(
        self,
        _owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<Self::Output> {
        self.attempt(table, place).ok()?
    }

    /// Never grows the table, whose gate the caller holds.
    #[cold]
    #[inline(never)]
    fn slow_path<O: TableOwner>(self, owner: &O, stored: StoredEntry) -> Self::Output {
        retry_loop(owner, stored, Access::Write, |view, place| {
            if let Some(output) = self.attempt(view.table(), place)? {
                return Ok(output);
            }
            let NoPath = make_room(view, place, || true, |_| false)?;
            self.room.set(0);
            Ok(Err(MergeFailure::Jam(view.table().crowding(place))))
        })
    }
}

impl<C: Codec> Exclusive<'_, C> {
    /// Adds the keys of `source`, whose entries are `entries` in this table, if `accept` then
    /// agrees.
    pub(crate) fn insert_all_or_roll_back(
        &self,
        owner: &impl TableOwner<Codec = C>,
        merge: Merge,
        source: &MergeSource<C>,
        entries: impl Iterator<Item = StoredEntry> + Clone,
        accept: impl FnOnce() -> bool,
    ) -> Result<(), MergeFailure> {
        let (table, keys) = (self.table(), source.table.counts().len());
        // The source's own duplicates take none of the capacity.
        let room = Cell::new(table.room() + (keys - source.room_needed()));
        let mut added = Marks::default();
        let outcome = insert_entries(
            owner,
            InsertEntry { merge, room: &room },
            entries.clone(),
            &mut added,
        )
        .and_then(|()| accept().ok_or(MergeFailure::Unacceptable))
        .and_then(|()| stash_all_or_roll_back(owner, merge, &source.stashed));
        if outcome.is_err() {
            // The gate has kept out `clear` and growth, so each entry is still there, or else a
            // racing remove took it and left a shorter match in its stead.
            for (stored, _) in entries.zip(added.iter()).filter(|&(_, added)| added) {
                remove_entry(owner, stored);
            }
            return outcome;
        }
        // Which of the entries are twins is not known, so a union takes their share to be the same.
        let (offered, added) = (added.len as u64, added.count());
        let offered_twins = offered.saturating_sub(keys);
        let twins = u128::from(offered_twins) * u128::from(added) / u128::from(offered.max(1));
        table.counters().call_twins(twins as u64);
        // More of them may be, and those must not count as distinct keys against the ceiling.
        let doubtful = offered_twins.min(added) - twins as u64;
        table.counters().add_duplicates(doubtful.cast_signed());
        house_homeless_keys(owner);
        Ok(())
    }
}

/// Stops soon after the first failure. Marks each entry that was offered with whether it was added.
fn insert_entries(
    owner: &impl TableOwner,
    call: InsertEntry<'_>,
    entries: impl Iterator<Item = StoredEntry>,
    added: &mut Marks,
) -> Result<(), MergeFailure> {
    let mut batch = Vec::new();
    let mut flush = |batch: &mut Vec<StoredEntry>| {
        let mut outcome = added.reserve(batch.len());
        if outcome.is_ok() {
            run_batch(
                call,
                owner,
                batch,
                |&stored| stored,
                |_, output| {
                    added.push(output == Ok(true));
                    outcome = outcome.and(output.map(drop));
                },
            );
        }
        batch.clear();
        outcome
    };
    // Driven from the inside, which lets the nested iterators compile to plain loops.
    { entries }.try_for_each(|stored| {
        batch.push(stored);
        if batch.len() < BATCH {
            Ok(())
        } else {
            flush(&mut batch)
        }
    })?;
    flush(&mut batch)
}

fn stash_all_or_roll_back(
    owner: &impl TableOwner,
    merge: Merge,
    keys: &[StashedKey],
) -> Result<(), MergeFailure> {
    let mut added = Marks::default();
    added.reserve(keys.len())?;
    let copies_of = |key: &StashedKey| {
        if merge == Merge::Union {
            1
        } else {
            key.holding.copies
        }
    };
    let outcome = keys.iter().try_for_each(|key| {
        // Not `contains`, which a mover can make say "present" of a key that has been removed.
        let adds = merge == Merge::AddCopies || Count.run(owner, key.hash) == 0;
        if adds {
            let holding = Holding {
                copies: copies_of(key),
                homeless: !is_in_table(owner, key.hash),
            };
            let view = owner.view();
            let cause = |why| view.table().refusal(key.hash.place(view.table()), why);
            owner
                .stash()
                .add(StashedKey { holding, ..*key })
                .map_err(|why| MergeFailure::Refused(cause(why)))?;
        }
        added.push(adds);
        Ok(())
    });
    if outcome.is_err() {
        for (key, _) in keys.iter().zip(added.iter()).filter(|&(_, added)| added) {
            // Racing removes may have taken some of these, and left their own copies in the table.
            for _ in owner.stash().take(key.hash, copies_of(key))..copies_of(key) {
                if !remove_entry(owner, key.hash) {
                    break;
                }
            }
        }
    }
    outcome
}

/// A homeless key that now has an entry would count twice towards the capacity.
fn house_homeless_keys(owner: &impl TableOwner) {
    if owner.stash().homeless_keys() > 0 {
        let (snapshot, ()) = owner.stash().snapshot(|| ());
        // With no memory for the list, the count stays a little high.
        for key in snapshot.read_all().unwrap_or_default() {
            if key.holding.homeless && is_in_table(owner, key.hash) {
                owner.stash().mark_housed(key.hash);
            }
        }
    }
}

/// A list of flags, at one bit each.
#[derive(Default)]
struct Marks {
    words: Vec<u64>,
    len: usize,
}

impl Marks {
    const BITS: usize = u64::BITS as usize;

    fn reserve(&mut self, additional: usize) -> Result<(), MergeFailure> {
        let words = (self.len + additional).div_ceil(Self::BITS);
        let reserved = self.words.try_reserve(words - self.words.len());
        reserved.map_err(|_| MergeFailure::Refused(InsertError::OutOfMemory))?;
        self.words.resize(words, 0);
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, flag: bool) {
        self.words[self.len / Self::BITS] |= u64::from(flag) << (self.len % Self::BITS);
        self.len += 1;
    }

    fn iter(&self) -> impl Iterator<Item = bool> {
        (0..self.len).map(|index| self.words[index / Self::BITS] >> (index % Self::BITS) & 1 == 1)
    }

    fn count(&self) -> u64 {
        self.words
            .iter()
            .map(|word| u64::from(word.count_ones()))
            .sum()
    }
}
