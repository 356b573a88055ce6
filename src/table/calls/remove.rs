//! `remove`.

use super::look_up::observe;
use super::{Access, Call, retry_loop};
use crate::bucket::{Codec, Pair, Slot};
use crate::key::KeyHash;
use crate::table::{Locate, Place, RetryReason, Table, TableOwner, View, read};

#[derive(Clone, Copy)]
pub(crate) struct Remove;

impl Call for Remove {
    type Output = bool;

    #[inline(always)]
    fn fast_path<O: TableOwner>(
        self,
        owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<bool> {
        if owner.stash().in_use().may_hold(place.tag) {
            return None;
        }
        let words = if O::Codec::HAS_TAILS {
            // A longer match may be in flight.
            observe(&table, place).if_quiet(table)?
        } else {
            // Any match will do, so a hit needs no kick word.
            place.buckets.map(read)
        };
        let slot = table.codec().only_match(words, place.entry)?;
        take(table, place, words, slot).ok().map(|()| true)
    }

    #[cold]
    #[inline(never)]
    fn slow_path<O: TableOwner>(self, owner: &O, hash: KeyHash) -> bool {
        // The stash first (invariant 3): a match in the table may be a colliding key's only entry.
        owner.stash().take(hash, 1) == 1 || remove_entry(owner, hash)
    }
}

/// Takes the item's best match out of the table. Returns `false` if it has none.
#[inline(never)]
pub(crate) fn remove_entry(owner: &impl TableOwner, item: impl Locate) -> bool {
    retry_loop(owner, item, Access::Write, |view, place| {
        let (table, codec) = (view.table(), view.table().codec());
        let words = observe(&table, place).validate(table, place)?;
        let Some(slot) = codec.best_match(words, place.entry) else {
            return Ok(false);
        };
        take(table, place, words, slot)?;
        if codec.count_matches(words, place.entry) > 1 {
            table.counters().add_duplicates(-1);
        }
        Ok(true)
    })
}

/// Empties one slot of buckets that were read as `words`.
#[inline(always)]
fn take<C: Codec>(
    table: &Table<C>,
    place: Place<'_>,
    words: Pair<u64>,
    slot: Slot,
) -> Result<(), RetryReason> {
    let (codec, word) = (table.codec(), words.get(slot.side));
    let rest = codec.take(word, slot.lanes, place.entry);
    if !table.try_write(place.buckets.get(slot.side), word, rest) {
        return Err(RetryReason::Raced);
    }
    table
        .counters()
        .removed(table.amount_of(codec.get_first(word, slot.lanes)));
    Ok(())
}
