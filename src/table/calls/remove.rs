//! `remove`.

use super::look_up::observe;
use super::{Access, Call, retry_loop};
use crate::bucket::{Codec, Pair};
use crate::key::KeyHash;
use crate::table::{Locate, Place, RetryReason, Table, TableOwner, View, read};

#[derive(Clone, Copy)]
pub(crate) struct Remove;

impl Call for Remove {
    type Output = bool;

    #[inline(always)]
    fn fast_path<O: TableOwner>(
        self,
        _owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<bool> {
        if O::Codec::HAS_TAILS {
            // Observes even before a hit, as a longer match may be in flight.
            let words = observe(&table, place).if_quiet(table)?;
            return take(table, place, words).ok();
        }
        // Any match will do, so only a miss needs the kick word.
        let words = place.buckets.map(read);
        take(table, place, words).ok().filter(|&taken| taken)
    }

    #[cold]
    #[inline(never)]
    fn slow_path<O: TableOwner>(self, owner: &O, hash: KeyHash) -> bool {
        remove_entry(owner, hash)
    }
}

/// Takes the item's best match out of the table. Returns `false` if it has none.
#[inline(always)]
pub(crate) fn remove_entry(owner: &impl TableOwner, item: impl Locate) -> bool {
    retry_loop(owner, item, Access::Write, |view, place| {
        let table = view.table();
        take(table, place, observe(&table, place).validate(table, place)?)
    })
}

/// Takes the best match, if there is one, from buckets that were read as `words`.
#[inline(always)]
fn take<C: Codec>(
    table: &Table<C>,
    place: Place<'_>,
    words: Pair<u64>,
) -> Result<bool, RetryReason> {
    let codec = table.codec();
    let Some(slot) = codec.best_match(words, place.entry) else {
        return Ok(false);
    };
    let word = words.get(slot.side);
    let rest = codec.take(word, slot.lanes, place.entry);
    if !table.try_write(place.buckets.get(slot.side), word, rest) {
        return Err(RetryReason::Raced);
    }
    let taken = codec.get_first(word, slot.lanes);
    table.counters().add(-table.counts_of(taken));
    Ok(true)
}
