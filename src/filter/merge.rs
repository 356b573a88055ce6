//! Adding one filter's keys to another.

use super::CuckooFilter;
use super::kind::Kind;
use crate::bucket::Codec;
use crate::error::{InsertError, MergeError};
use crate::table::{Fixed, TableOwner};

impl CuckooFilter {
    /// Adds every key of `other`. Copies add up, so each insert into either filter can still be
    /// matched by one remove.
    ///
    /// Both filters need the same seed and layout, and fixed ones the same size: make them with
    /// [`empty_like`](Self::empty_like). Growable ones can have any two sizes.
    ///
    /// Both stay in use. The merge first takes a temporary [copy](Self::try_clone) of `other`, so a
    /// filter can merge with itself, and two can merge into each other at once.
    ///
    /// The false-positive rates of growable filters add up. To keep its promised rate, a target that
    /// has taken in many much-grown parts may lower its [ceiling](crate::Stats::max_capacity).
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
    /// If the filters do not match, or the keys do not all fit. No key is then added or lost.
    pub fn merge(&self, other: &Self) -> Result<(), MergeError> {
        if self.seed() != other.seed() {
            return Err(MergeError::SeedMismatch);
        }
        let alike = self.settings.scheme.lanes() == other.settings.scheme.lanes();
        match (&self.kind, &other.kind) {
            (Kind::Plain(target), Kind::Plain(source)) if alike => merge_fixed(target, source),
            (Kind::Compact(target), Kind::Compact(source)) if alike => merge_fixed(target, source),
            (Kind::Growable(target), Kind::Growable(source)) if alike => {
                target.merge(&source.copy()?)
            }
            _ => Err(MergeError::LayoutMismatch),
        }
    }
}

fn merge_fixed<C: Codec>(target: &Fixed<C>, source: &Fixed<C>) -> Result<(), MergeError> {
    if target.view().geometry().half != source.view().geometry().half {
        return Err(MergeError::SizeMismatch);
    }
    let source = source.copy()?;
    let keys = source.counts().len();
    target.exclusively(|gate| {
        if keys > gate.table().geometry().room(gate.table().counts()) {
            return Err(InsertError::Full);
        }
        gate.insert_all_or_roll_back(target, source.entries(), keys)
    })?;
    Ok(())
}
