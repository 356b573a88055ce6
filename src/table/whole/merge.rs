//! Adding the entries of another table: all of them, or none.

use super::Exclusive;
use crate::bucket::Codec;
use crate::error::InsertError;
use crate::table::calls::{Access, remove_entry, retry_loop};
use crate::table::kick::{NoPath, make_room};
use crate::table::{
    Call, Counts, Place, RetryReason, StoredEntry, Table, TableOwner, View, read, run_batch,
};

/// How many entries are gathered for one batch.
const BATCH: usize = 4096;

/// An insert of an entry that may have less than a full tail.
#[derive(Clone, Copy)]
struct InsertEntry;

impl Call<StoredEntry> for InsertEntry {
    type Output = Result<(), InsertError>;
    const INSERTS: bool = true;

    #[inline(always)]
    fn fast_path<O: TableOwner>(
        self,
        _owner: &O,
        table: &Table<O::Codec>,
        place: Place<'_>,
    ) -> Option<Self::Output> {
        try_insert(table, place).ok()?.then_some(Ok(()))
    }

    /// Never grows the table, whose gate the caller holds.
    #[cold]
    #[inline(never)]
    fn slow_path<O: TableOwner>(self, owner: &O, stored: StoredEntry) -> Self::Output {
        retry_loop(owner, stored, Access::Write, |view, place| {
            if try_insert(view.table(), place)? {
                return Ok(Ok(()));
            }
            let NoPath = make_room(view, place)?;
            let cause = view.table().blame(place).unwrap_or(InsertError::Full);
            view.table().counters().refused(cause);
            Ok(Err(cause))
        })
    }
}

#[inline(always)]
fn try_insert<C: Codec>(table: &Table<C>, place: Place<'_>) -> Result<bool, RetryReason> {
    // A remove passes over a short entry on the left for a longer one on the right, against
    // invariant 3. To a reader that is a move from right to left, so it must look like one.
    let _kick_lock = (table.codec().weight(place.entry) > 1).then(|| {
        table
            .stripes()
            .kick_word(place.tag)
            .lock(table.class(place))
    });
    table.try_add(place, place.buckets.map(read))
}

impl<C: Codec> Table<C> {
    /// Every entry of a table that nobody writes to.
    pub(crate) fn entries(&self) -> impl Iterator<Item = StoredEntry> + Clone {
        self.buckets()
            .iter()
            .enumerate()
            .flat_map(|(bucket, word)| {
                self.codec()
                    .entries(read(word))
                    .map(move |entry| StoredEntry { entry, bucket })
            })
    }
}

impl<C: Codec> Exclusive<'_, C> {
    /// Adds `entries`, which stand for `keys` keys; the rest are twins.
    pub(crate) fn insert_all_or_roll_back(
        &self,
        owner: &impl TableOwner<Codec = C>,
        entries: impl Iterator<Item = StoredEntry> + Clone,
        keys: u64,
    ) -> Result<(), InsertError> {
        let (mut rest, mut offered, mut refused) = (entries.clone(), 0, Vec::new());
        while refused.is_empty() {
            let batch = Vec::from_iter(rest.by_ref().take(BATCH));
            if batch.is_empty() {
                let twins = (offered as u64).saturating_sub(keys).cast_signed();
                self.table().counters().add(Counts {
                    twins,
                    ..Counts::default()
                });
                return Ok(());
            }
            run_batch(
                InsertEntry,
                owner,
                &batch,
                |&stored| stored,
                |index, output| {
                    refused.extend(output.err().map(|cause| (offered + index, cause)));
                },
            );
            offered += batch.len();
        }
        // The gate has kept out `clear` and growth, so each entry is still there, or else a racing
        // remove took it and left a shorter match in its stead.
        for (number, stored) in entries.take(offered).enumerate() {
            if refused
                .binary_search_by_key(&number, |&(refused, _)| refused)
                .is_err()
            {
                remove_entry(owner, stored);
            }
        }
        Err(refused[0].1)
    }
}
