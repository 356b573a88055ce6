//! Adding one filter's keys to another.

use super::CuckooFilter;
use super::kind::Kind;
use crate::bucket::Codec;
use crate::error::{InsertError, MergeError};
use crate::table::{Fixed, Merge, MergeFailure, MergeSource, TableOwner};

impl CuckooFilter {
    /// Adds every key of `other`. Copies add up, so each insert into either filter can still be
    /// matched by one remove. For filters that share many keys, use [`union`](Self::union).
    ///
    /// Both filters need the same seed and layout, and fixed ones the same size: make them with
    /// [`empty_like`](Self::empty_like). Growable ones can have any two sizes.
    ///
    /// Both stay in use. The merge first takes a temporary [copy](Self::try_clone) of `other`, so a
    /// filter can merge with itself, and two can merge into each other at once.
    ///
    /// While a merge that then fails is under way, other calls may see its keys. An
    /// `insert_if_absent` that meets one says "present", and its own key is not stored.
    ///
    /// The false-positive rates of growable filters add up. To keep its promised rate, a target
    /// that has taken in many much-grown parts may lower its [ceiling](crate::Stats::max_capacity).
    ///
    /// ```
    /// let whole = cuculus::CuckooFilter::new(1_000, 0.001)?;
    /// let part = whole.empty_like()?;
    /// part.insert("owl")?;
    /// whole.merge(&part)?;
    /// assert!(whole.contains("owl"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the filters do not match, or the keys do not all fit. No key is then added or lost. A key
    /// that both filters hold takes two slots, so many such keys can fail a merge below the
    /// capacity.
    pub fn merge(&self, other: &Self) -> Result<(), MergeError> {
        self.add_keys_of(other, Merge::AddCopies)
    }

    /// Adds one copy of each key of `other` that is not present already: for replicas, and for
    /// parts that overlap. Doing it again changes nothing. Otherwise it is like
    /// [`merge`](Self::merge).
    ///
    /// As with [`insert_if_absent`](Self::insert_if_absent), a key that seems present may have met
    /// a colliding key's entry, and has no copy of its own. So **do not remove the keys of
    /// `other`** afterwards, and expect a few of them to be reported absent if you remove this
    /// filter's own.
    ///
    /// Between growable filters that took a key at different sizes, the shorter of its two entries
    /// is added beside the longer, as it may stand for another key. `len` then counts both.
    ///
    /// ```
    /// let here = cuculus::CuckooFilter::new(1_000, 1e-6)?;
    /// let there = here.empty_like()?;
    /// here.insert_many(&["owl", "wren"])?;
    /// there.insert_many(&["wren", "swift"])?;
    /// here.union(&there)?;
    /// here.union(&there)?;
    /// assert_eq!(here.len(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the filters do not match, or the new keys do not all fit. No key is then added or lost.
    pub fn union(&self, other: &Self) -> Result<(), MergeError> {
        self.add_keys_of(other, Merge::Union)
    }

    fn add_keys_of(&self, other: &Self, merge: Merge) -> Result<(), MergeError> {
        if self.seed() != other.seed() {
            return Err(MergeError::SeedMismatch);
        }
        let alike = self.settings.scheme == other.settings.scheme;
        match (&self.kind, &other.kind) {
            (Kind::Plain(target), Kind::Plain(source)) if alike => {
                merge_fixed(target, source, merge)
            }
            (Kind::Compact(target), Kind::Compact(source)) if alike => {
                merge_fixed(target, source, merge)
            }
            (Kind::Growable(target), Kind::Growable(source)) if alike => {
                target.merge(merge, &MergeSource::of(source)?)
            }
            _ => Err(MergeError::LayoutMismatch),
        }
    }
}

fn merge_fixed<C: Codec>(
    target: &Fixed<C>,
    source: &Fixed<C>,
    merge: Merge,
) -> Result<(), MergeError> {
    if target.view().geometry().half != source.view().geometry().half {
        return Err(MergeError::SizeMismatch);
    }
    let source = MergeSource::of(source)?;
    if merge == Merge::AddCopies && source.room_needed() > target.view().room() {
        return Err(InsertError::Full.into());
    }
    let entries = source.table.entries();
    let outcome = target
        .exclusively(|gate| gate.insert_all_or_roll_back(target, merge, &source, entries, || true));
    outcome.map_err(|failure| match failure {
        MergeFailure::Jam(cause) | MergeFailure::Refused(cause) => cause.into(),
        MergeFailure::Room | MergeFailure::Unacceptable => InsertError::Full.into(),
    })
}
