//! Reading a class's two buckets in a way that notices a move between them.

use super::stripe::KickState;
use super::{Place, Setback, Table, View};
use crate::bucket::{Codec, Pair};

/// A class's buckets, and its kick word from either side of reading them.
#[derive(Clone, Copy)]
pub(super) struct Observation {
    pub(super) words: Pair<u64>,
    before: KickState,
    after: KickState,
}

#[inline(always)]
pub(super) fn observe(view: &impl View, place: Place<'_>) -> Observation {
    let table = view.table();
    let kick_word = table.stripes.kick_word(place.tag);
    let before = kick_word.read_before();
    let words = place.buckets.map(|bucket| view.read(bucket));
    let after = kick_word.read_after();
    Observation {
        words,
        before,
        after,
    }
}

impl Observation {
    /// Whether nothing at all was going on in the stripe. The usual case, and the cheapest to test.
    #[inline(always)]
    pub(super) fn is_calm<C: Codec>(&self, table: &Table<C>) -> bool {
        self.before == self.after && !self.before.is_locked() && table.is_current(self.words)
    }

    /// Whether an entry of the class may have been in neither bucket (invariant 1).
    #[inline(always)]
    pub(super) fn was_in_hand<C: Codec>(&self, table: &Table<C>, place: Place<'_>) -> bool {
        self.before.has_in_hand(table.class(place))
    }

    /// The buckets, if they show every entry that the class had throughout.
    #[inline(always)]
    pub(super) fn complete<C: Codec>(
        &self,
        table: &Table<C>,
        place: Place<'_>,
    ) -> Result<Pair<u64>, Setback> {
        // By invariant 2, equal values mean that no move began or ended in between.
        if self.before != self.after || !table.is_current(self.words) {
            Err(Setback::Retry)
        } else if self.was_in_hand(table, place) {
            Err(Setback::Wait)
        } else {
            Ok(self.words)
        }
    }
}

impl<C: Codec> Table<C> {
    /// Whether these buckets are still the truth, as neither has migrated.
    #[inline(always)]
    pub(super) fn is_current(&self, words: Pair<u64>) -> bool {
        !self.codec.is_moved(words.left) && !self.codec.is_moved(words.right)
    }
}
