//! Moving entries to their other buckets.

use super::search::{ALL_STEPS, FEW_STEPS, Search, allowed_steps};
use super::{Locate, Place, Resident, Setback, View, read, try_write};
use crate::bucket::Codec;
use crate::sync::AtomicU64;

/// Frees a slot in one of the key's buckets, which anybody may then take.
#[inline(always)]
pub(super) fn make_room(view: &impl View, place: Place<'_>) -> Result<(), Setback> {
    match kick_along_path::<FEW_STEPS>(view, place) {
        Err(Setback::NoRoom) if allowed_steps(view.table()) > FEW_STEPS => {
            kick_along_path::<ALL_STEPS>(view, place)
        }
        outcome => outcome,
    }
}

#[inline(never)]
fn kick_along_path<const STEPS: usize>(view: &impl View, place: Place<'_>) -> Result<(), Setback> {
    let mut search = Search::<STEPS>::new();
    let mut moves = 0;
    let outcome = search
        .run(view, place)?
        .try_for_each(|resident| move_entry(view, resident).map(|()| moves += 1));
    view.table().tally.kicked(moves);
    outcome
}

/// Moves one entry, unless it has left its bucket or the other one is full (invariant 1).
#[inline]
pub(crate) fn move_entry(view: &impl View, resident: Resident) -> Result<(), Setback> {
    let (table, codec) = (view.table(), view.table().codec());
    let place = resident.place(table);
    place.buckets.map(|bucket| view.prepare(bucket));
    let side = table.side_of(resident.bucket);
    let (source, destination) = (place.buckets.get(side), place.buckets.get(side.other()));
    let (entry, held) = (resident.entry, codec.held());

    let kick_lock = table.stripes.kick_word(place.tag).lock(table.class(place));
    if table.gate.is_frozen() {
        // The freezer may be waiting for this very lock (invariant 6).
        drop(kick_lock);
        table.gate.wait_for_thaw();
        return Err(Setback::Retry);
    }
    if !update(source, |word| codec.replace(word, entry, held)) {
        return Err(Setback::Retry);
    }
    let moved = update(destination, |word| {
        codec.has_room(word).then(|| codec.add(word, entry))
    });
    if moved {
        update(source, |word| codec.without(word, held));
    } else {
        update(source, |word| codec.replace(word, held, entry));
    }
    // Only now, so that a freezer never sees the held slot (invariant 5).
    drop(kick_lock);
    if moved { Ok(()) } else { Err(Setback::Retry) }
}

/// Applies `change` to a bucket. Returns `false` if it does not apply.
#[inline(always)]
fn update(bucket: &AtomicU64, change: impl Fn(u64) -> Option<u64>) -> bool {
    loop {
        let word = read(bucket);
        let Some(new) = change(word) else {
            return false;
        };
        if try_write(bucket, word, new) {
            return true;
        }
    }
}
