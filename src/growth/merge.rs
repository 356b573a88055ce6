//! Merging and shrinking, which both put one table's entries into another.

use super::rescale::rescale;
use super::{Growable, Tables};
use crate::bucket::Tailed;
use crate::error::{InsertError, MergeError};
use crate::table::{Counts, Exclusive, Table, TableOwner};

/// Why one table's entries did not go into another, which is then as it was.
enum MergeFailure {
    Rate,
    /// A table with this many free slots may take them.
    Room(u64),
    Keys(InsertError),
}

impl Growable {
    /// Adds all the entries of `source`, if the target can then still grow as far as `reach`.
    fn take_in(
        &self,
        source: &Table<Tailed>,
        gate: &Exclusive<'_, Tailed>,
        reach: u64,
    ) -> Result<(), MergeFailure> {
        let target = gate.table();
        let entries = rescale(source, target);
        let mut added = Counts::default();
        entries
            .clone()
            .for_each(|stored| added += target.counts_of(stored.entry));
        let mut total = target.counts();
        let free = target.geometry().room(total);
        total += added;
        if self.settings.reachable(total, target.geometry().half) < Some(reach) {
            return Err(MergeFailure::Rate);
        } else if added.used_slots() > free {
            return Err(MergeFailure::Room(added.used_slots()));
        }
        gate.insert_all_or_roll_back(self, entries, source.counts().len())
            .map_err(|cause| match cause {
                // Keys that both tables hold share their buckets, and can jam a table early.
                InsertError::Full => MergeFailure::Room(free + 1),
                _ => MergeFailure::Keys(cause),
            })
    }

    /// Adds all the entries of a table that nobody writes to, or else none.
    pub(crate) fn merge(&self, source: &Table<Tailed>) -> Result<(), MergeError> {
        let mut slots = source.counts().len();
        while slots > 0 {
            self.reserve(slots)?;
            match self.exclusively(|gate| self.take_in(source, &gate, gate.table().geometry().half))
            {
                Ok(()) => break,
                Err(MergeFailure::Room(needed)) => slots = needed,
                Err(MergeFailure::Rate) => return Err(MergeError::RateExceeded),
                Err(MergeFailure::Keys(cause)) => return Err(cause.into()),
            }
        }
        Ok(())
    }

    /// Moves to the smallest table that keeps the entries, the rate and the ceiling.
    pub(crate) fn shrink_to_fit(&mut self) {
        let source = self.settle();
        let (counts, half) = (source.counts(), source.geometry().half);
        let (settings, ceiling) = (&self.settings, self.ceiling(&source));
        // With no keys left, the twins can go too.
        let kept = if counts.len() == 0 {
            0
        } else {
            counts.used_slots()
        };
        let smallest = settings.half_for(kept);
        let smaller = settings
            .sizes_from(half >> half.trailing_zeros())
            .filter(|size| (smallest..half).contains(size))
            .filter(|&size| settings.reachable(Counts::default(), size) >= Some(ceiling))
            .find_map(|size| {
                let target = Table::new(*source.codec(), settings.geometry(size)).ok()?;
                let target = Self::new(target, *settings);
                if kept > 0 {
                    target
                        .exclusively(|gate| target.take_in(&source, &gate, ceiling))
                        .ok()?;
                }
                Some(target.settle())
            });
        if let Some(table) = smaller {
            self.tables.store(Tables::settled(table));
            self.count_resize();
        }
    }
}
