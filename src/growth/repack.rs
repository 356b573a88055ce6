//! Merging and shrinking, which both put one table's entries into another.

use super::transplant::transplant;
use super::{Growable, Snapshot};
use crate::bucket::Tailed;
use crate::error::{InsertError, MergeError};
use crate::table::{Census, Exclusive, Store, Table};

/// Why one table's entries did not go into another, which is then as it was.
enum Misfit {
    Rate,
    /// A table with this many free slots may take them.
    Room(u64),
    Keys(InsertError),
}

impl Growable {
    /// Adds all the entries of `source`, if the target can then still grow as far as `reach`.
    fn repack(
        &self,
        source: &Table<Tailed>,
        gate: &Exclusive<'_, Tailed>,
        reach: u64,
    ) -> Result<(), Misfit> {
        let target = gate.table();
        let entries = transplant(source, target);
        let mut added = Census::default();
        entries
            .clone()
            .for_each(|resident| added += target.census_of(resident.entry));
        let mut total = target.tally().census();
        let free = target.blueprint().room(total);
        total += added;
        if self.settings.reachable(total, target.blueprint().half) < Some(reach) {
            return Err(Misfit::Rate);
        } else if added.used_slots() > free {
            return Err(Misfit::Room(added.used_slots()));
        }
        gate.pour(entries, source.tally().census().len())
            .map_err(|cause| match cause {
                // Keys that both tables hold share their buckets, and can jam a table early.
                InsertError::Full => Misfit::Room(free + 1),
                _ => Misfit::Keys(cause),
            })
    }

    /// Adds all the entries of a table that nobody writes to, or else none.
    pub(crate) fn merge(&self, source: &Table<Tailed>) -> Result<(), MergeError> {
        let mut slots = source.tally().census().len();
        while slots > 0 {
            self.reserve(slots)?;
            match self.exclusively(|gate| self.repack(source, &gate, gate.table().blueprint().half))
            {
                Ok(()) => break,
                Err(Misfit::Room(needed)) => slots = needed,
                Err(Misfit::Rate) => return Err(MergeError::RateExceeded),
                Err(Misfit::Keys(cause)) => return Err(cause.into()),
            }
        }
        Ok(())
    }

    /// Moves to the smallest table that keeps the entries, the rate and the ceiling.
    pub(crate) fn shrink_to_fit(&mut self) {
        let source = self.settle();
        let (census, half) = (source.tally().census(), source.blueprint().half);
        let (settings, ceiling) = (&self.settings, self.ceiling(&source));
        // With no keys left, the twins can go too.
        let kept = if census.len() == 0 {
            0
        } else {
            census.used_slots()
        };
        let smallest = settings.half_for(kept);
        let smaller = settings
            .sizes_from(half >> half.trailing_zeros())
            .filter(|size| (smallest..half).contains(size))
            .filter(|&size| settings.reachable(Census::default(), size) >= Some(ceiling))
            .find_map(|size| {
                let target = Table::new(*source.codec(), settings.blueprint(size)).ok()?;
                if kept > 0 {
                    target
                        .exclusively(|gate| self.repack(&source, &gate, ceiling))
                        .ok()?;
                }
                Some(target)
            });
        if let Some(table) = smaller {
            self.snapshot.store(Snapshot::settled(table.into()));
            self.count_resize();
        }
    }
}
