//! Adding the entries of another table: all of them, or none.

use super::{
    Call, Census, Exclusive, Insert, Place, Remove, Resident, Setback, Store, Table, View, read,
    run_batch,
};
use crate::bucket::Codec;
use crate::error::InsertError;

/// How many entries are gathered for one batch.
const BATCH: usize = 4096;

/// An insert of an entry that may have less than a full tail.
struct Adopt;

impl Call for Adopt {
    type Output = Result<(), InsertError>;
    const WRITES: bool = true;
    const REFUSAL: Option<fn(InsertError) -> Self::Output> = Some(Err);

    #[inline(always)]
    fn attempt<V: View>(view: &V, place: Place<'_>) -> Result<Self::Output, Setback> {
        let (table, codec) = (view.table(), view.table().codec());
        // A remove passes over a short entry on the left for a longer one on the right, against
        // invariant 3. To a reader that is a move from right to left, so it must look like one.
        let _kick_lock = (codec.weight(place.entry) > 1)
            .then(|| table.stripes.kick_word(place.tag).lock(table.class(place)));
        Insert::attempt(view, place)
    }
}

impl<C: Codec> Table<C> {
    /// Every entry of a table that nobody writes to.
    pub(crate) fn residents(&self) -> impl Iterator<Item = Resident> + Clone {
        self.buckets.iter().enumerate().flat_map(|(bucket, word)| {
            self.codec
                .entries(read(word))
                .map(move |entry| Resident { entry, bucket })
        })
    }
}

/// Entries on their way into a table.
struct Pouring<'t, C> {
    table: &'t Table<C>,
    offered: usize,
    /// Entries that wait for a batch, each with its number among those offered.
    waiting: Vec<(usize, Resident)>,
    refused: Vec<(usize, InsertError)>,
}

impl<C: Codec> Pouring<'_, C> {
    /// Returns `false` once an entry has been refused.
    #[inline(always)]
    fn offer(&mut self, resident: Resident) -> bool {
        if !self.add_in_place(resident) {
            self.waiting.push((self.offered, resident));
        }
        self.offered += 1;
        self.waiting.len() < BATCH || self.flush()
    }

    /// Entries come in the order of their buckets, so keeping to its own costs an entry no cache
    /// miss. The last slot is left to an insert that can see both buckets.
    #[inline(always)]
    fn add_in_place(&self, Resident { entry, bucket }: Resident) -> bool {
        let (table, codec) = (self.table, self.table.codec());
        let word = read(&table.buckets[bucket]);
        codec.weight(entry) == 1
            && codec.has_room_for_two(word)
            && table.add_to(&table.buckets[bucket], word, entry).is_ok()
    }

    #[inline(never)]
    fn flush(&mut self) -> bool {
        let Self {
            table,
            waiting,
            refused,
            ..
        } = self;
        run_batch::<Adopt, _, _, _>(
            *table,
            waiting,
            |&(_, resident)| resident,
            |index, output| {
                refused.extend(output.err().map(|cause| (waiting[index].0, cause)));
            },
        );
        waiting.clear();
        refused.is_empty()
    }
}

impl<C: Codec> Exclusive<'_, C> {
    /// Adds `residents`, which stand for `keys` keys; the rest are twins.
    pub(crate) fn pour(
        &self,
        residents: impl Iterator<Item = Resident> + Clone,
        keys: u64,
    ) -> Result<(), InsertError> {
        let table = self.table();
        let mut pouring = Pouring {
            table,
            offered: 0,
            waiting: Vec::new(),
            refused: Vec::new(),
        };
        if residents.clone().all(|resident| pouring.offer(resident)) {
            pouring.flush();
        }
        let Pouring {
            offered, refused, ..
        } = pouring;
        let Some(&(_, cause)) = refused.first() else {
            let twins = (offered as u64).saturating_sub(keys).cast_signed();
            table.tally.add(Census {
                twins,
                ..Census::default()
            });
            return Ok(());
        };
        // The gate has kept out `clear` and growth, so each entry is still there, or else a racing
        // remove took it and left a shorter match in its stead.
        for (number, resident) in residents.take(offered).enumerate() {
            if refused
                .binary_search_by_key(&number, |&(refused, _)| refused)
                .is_err()
            {
                table.call::<Remove>(resident);
            }
        }
        Err(cause)
    }
}
