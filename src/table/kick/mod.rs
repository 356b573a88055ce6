//! Making room, by moving entries to their other buckets.

mod search;

pub(crate) use self::search::MAX_KICKS;
pub(super) use self::search::prefetch_first_steps;

use self::search::{ALL_STEPS, FEW_STEPS, Search, allowed_steps};
use super::{Locate, Place, RetryReason, StoredEntry, View};
use crate::bucket::{Codec, Entry};

/// No chain of moves frees a slot. Nothing was moved.
pub(crate) struct NoPath;

/// Frees a slot in one of the key's buckets, and then asks for a retry, as anybody may take it.
///
/// If a short search finds no path, `is_worth_it` says whether to make a long one. An entry on the
/// path that `is_doomed` is dropped, and not moved.
#[inline(always)]
pub(crate) fn make_room(
    view: &impl View,
    place: Place<'_>,
    is_worth_it: impl FnOnce() -> bool,
    is_doomed: impl Fn(Entry) -> bool + Copy,
) -> Result<NoPath, RetryReason> {
    let NoPath = kick_along_path::<FEW_STEPS>(view, place, is_doomed)?;
    if allowed_steps(view.table()) <= FEW_STEPS || !is_worth_it() {
        return Ok(NoPath);
    }
    kick_along_path::<ALL_STEPS>(view, place, is_doomed)
}

#[inline(never)]
fn kick_along_path<const STEPS: usize>(
    view: &impl View,
    place: Place<'_>,
    is_doomed: impl Fn(Entry) -> bool + Copy,
) -> Result<NoPath, RetryReason> {
    let mut search = Search::<STEPS>::new();
    let Some(path) = search.run(view, place)? else {
        return Ok(NoPath);
    };
    let moves = path
        .take_while(|&stored| move_entry(view, stored, is_doomed))
        .count();
    view.table().counters().kicked(moves as u64);
    Err(RetryReason::Raced)
}

/// Moves one entry, unless it has left its bucket or the other one is full (invariant 1).
#[inline]
pub(crate) fn move_entry(
    view: &impl View,
    stored: StoredEntry,
    is_doomed: impl Fn(Entry) -> bool,
) -> bool {
    let (table, codec) = (view.table(), view.table().codec());
    let place = stored.place(table);
    place.buckets.map(|bucket| view.prepare(bucket));
    let side = table.side_of(stored.bucket);
    let (source, destination) = (place.buckets.get(side), place.buckets.get(side.other()));
    let (entry, placeholder) = (stored.entry, codec.placeholder());

    let kick_lock = table
        .stripes()
        .kick_word(place.tag)
        .lock(table.class(place));
    if table.gate().is_frozen() {
        // The freezer may be waiting for this very lock (invariant 6).
        drop(kick_lock);
        table.gate().wait_for_thaw();
        return false;
    }
    // Asked under the lock. Moving it could take it to a bucket that has been swept already.
    if is_doomed(entry) {
        let dropped = table.update(source, |word| codec.without(word, entry));
        return dropped
            .inspect(|_| table.counters().removed(table.amount_of(entry)))
            .is_some();
    }
    let lift = |word| codec.replace(word, entry, placeholder);
    if table.update(source, lift).is_none() {
        return false;
    }
    let land = |word| codec.has_room(word).then(|| codec.add(word, entry));
    let moved = table.update(destination, land).is_some();
    if moved {
        table.update(source, |word| codec.without(word, placeholder));
    } else {
        table.update(source, |word| codec.replace(word, placeholder, entry));
    }
    // Only now, so that a freezer never sees the placeholder (invariant 5).
    drop(kick_lock);
    moved
}
