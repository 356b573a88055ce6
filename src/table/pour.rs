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
        let _kick_lock = (codec.weight(place.entry) > 1).then(|| {
            table
                .stripes
                .kick_word(codec.tag(place.entry))
                .lock(table.class(place))
        });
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

impl<C: Codec> Exclusive<'_, C> {
    /// Adds `residents`, which stand for `keys` keys; the rest are twins.
    pub(crate) fn pour(
        &self,
        residents: impl Iterator<Item = Resident> + Clone,
        keys: u64,
    ) -> Result<(), InsertError> {
        let table = self.table();
        let mut batch = Vec::with_capacity(BATCH);
        let mut offered = 0;
        let mut refusals = Vec::new();
        let mut flush = |batch: &mut Vec<Resident>| {
            run_batch::<Adopt, _, _, _>(
                table,
                batch,
                |&resident| resident,
                |index, output| {
                    if let Err(cause) = output {
                        refusals.push((offered + index, cause));
                    }
                },
            );
            offered += batch.len();
            batch.clear();
            refusals.is_empty()
        };
        let _all_in = residents.clone().all(|resident| {
            batch.push(resident);
            batch.len() < BATCH || flush(&mut batch)
        }) && flush(&mut batch);

        let Some(&(_, cause)) = refusals.first() else {
            let twins = (offered as u64).saturating_sub(keys).cast_signed();
            table.tally.add(Census {
                twins,
                ..Census::default()
            });
            return Ok(());
        };
        // The gate has kept out `clear` and growth, so each entry is still there, or else a racing
        // remove took it and left a shorter match in its stead.
        for (index, resident) in residents.take(offered).enumerate() {
            if refusals
                .binary_search_by_key(&index, |&(refused, _)| refused)
                .is_err()
            {
                table.call::<Remove>(resident);
            }
        }
        Err(cause)
    }
}
