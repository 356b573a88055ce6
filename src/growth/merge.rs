//! Merging and shrinking, which both put one table's entries into another of any size.

use super::rescale::rescale;
use super::{Growable, Tables};
use crate::bucket::Tailed;
use crate::error::MergeError;
use crate::table::{
    Amount, Counts, Exclusive, Fixed, Locate, Merge, MergeFailure, MergeSource, StoredEntry, Table,
    TableOwner, read,
};

/// How many of its entries tell a union what share of them are new: to within 2%, as a rule.
const SAMPLE: usize = 4096;

impl Growable<Tailed> {
    /// Adds all the keys of `source`, or else none.
    pub(crate) fn merge(
        &self,
        merge: Merge,
        source: &MergeSource<Tailed>,
    ) -> Result<(), MergeError> {
        match merge {
            Merge::AddCopies => self.grow_for(source.room_needed())?,
            // Only to save a failed try, so a refusal does not matter.
            Merge::Union => _ = self.grow_for(self.estimate_new_keys(source)),
        }
        loop {
            // The table must be kept from growing while the reason for a failure is worked out.
            let room = self.exclusively(|gate| {
                let table = gate.table();
                let outcome = self.take_in(&gate, merge, source, table.geometry().half);
                outcome
                    .err()
                    .map(|failure| self.room_to_mend(failure, merge, source, table))
                    .transpose()
            })?;
            match room {
                Some(room) => self.grow_for(room)?,
                None => return Ok(()),
            }
        }
    }

    /// Adds the keys of `source`, if the table can then still grow as far as `reach`.
    fn take_in(
        &self,
        gate: &Exclusive<'_, Tailed>,
        merge: Merge,
        source: &MergeSource<Tailed>,
        reach: u64,
    ) -> Result<(), MergeFailure> {
        let target = gate.table();
        let keeps_rate = || {
            self.settings
                .reachable(target.counts(), target.geometry().half)
                >= Some(reach)
        };
        if source.table.geometry().half == target.geometry().half {
            // The usual case, in which rescaling would only take time.
            return gate.insert_all_or_roll_back(
                self,
                merge,
                source,
                source.table.entries(),
                keeps_rate,
            );
        }
        gate.insert_all_or_roll_back(
            self,
            merge,
            source,
            rescale(&source.table, target),
            keeps_rate,
        )
    }

    /// How much room a merge that failed in `target` should be tried again with, if any would help.
    fn room_to_mend(
        &self,
        failure: MergeFailure,
        merge: Merge,
        source: &MergeSource<Tailed>,
        target: &Table<Tailed>,
    ) -> Result<u64, MergeError> {
        let mut new = Amount::default();
        rescale(&source.table, target)
            .filter(|&stored| adds(merge, stored, target))
            .for_each(|stored| new += target.amount_of(stored.entry));
        let (geometry, now) = (target.geometry(), target.counts());
        let total = Counts {
            entries: now.entries + new.entries,
            weight: now.weight.saturating_add(new.weight),
            ..now
        };
        match failure {
            MergeFailure::Refused(cause) => Err(cause.into()),
            MergeFailure::Unacceptable => Err(MergeError::RateExceeded),
            _ if self.settings.reachable(total, geometry.half).is_none() => {
                Err(MergeError::RateExceeded)
            }
            // In a table this empty the keys are at fault, and would jam any other; unless they are
            // twins, which a table smaller than their own crowds together.
            MergeFailure::Jam(cause)
                if total.entries < geometry.capacity / 2
                    && geometry.half >= source.table.geometry().half =>
            {
                Err(cause.into())
            }
            // Keys that both tables hold share their buckets, and can jam a table early.
            MergeFailure::Jam(_) => Ok(new.entries.max(geometry.room(now) + 1)),
            MergeFailure::Room => Ok(new.entries),
        }
    }

    /// A little fewer than a union will add. Entries come in the order of their hashes, so the
    /// first are a fair sample.
    fn estimate_new_keys(&self, source: &MergeSource<Tailed>) -> u64 {
        let target = self.settle();
        let sample = rescale(&source.table, &target).take(SAMPLE);
        let new = sample
            .filter(|&stored| adds(Merge::Union, stored, &target))
            .count();
        (source.room_needed() as f64 * 0.9 * new as f64 / SAMPLE as f64) as u64
    }

    /// Moves to the smallest table that keeps the entries, the rate and the ceiling.
    pub(crate) fn shrink_to_fit(&mut self) {
        let (table, settings) = (self.settle(), self.settings);
        let (counts, half, ceiling) = (table.counts(), table.geometry().half, self.ceiling(&table));
        // A filter that was built at its ceiling may have no budget for growing back to it.
        if settings.bytes_in_resize(ceiling) > settings.budget {
            return;
        }
        // With no keys left, the twins can go too.
        let kept = if counts.len() == 0 {
            0
        } else {
            table.geometry().occupancy(counts)
        };
        let smallest = settings.half_for(kept);
        let source = MergeSource {
            table,
            stashed: Vec::new(),
        };
        let mut sizes = settings
            .sizes_from(half >> half.trailing_zeros())
            .filter(|size| (smallest..half).contains(size))
            .filter(|&size| settings.reachable(Counts::default(), size) >= Some(ceiling));
        let smaller = sizes.find_map(|size| {
            let table = Table::new(*source.table.codec(), settings.geometry(size)).ok()?;
            let target = Self::new(
                Fixed {
                    table,
                    stash: settings.stash(size),
                },
                settings,
            );
            if counts.len() > 0 {
                target
                    .exclusively(|gate| target.take_in(&gate, Merge::AddCopies, &source, ceiling))
                    .ok()?;
            }
            Some(target.settle())
        });
        if let Some(table) = smaller {
            self.stash
                .budget()
                .give_back(settings.bytes(half) - settings.bytes(table.geometry().half));
            self.tables.store(Tables::settled(table));
            self.count_resize();
        }
    }
}

fn adds(merge: Merge, stored: StoredEntry, target: &Table<Tailed>) -> bool {
    merge == Merge::AddCopies || {
        let place = stored.place(target);
        merge.adds(target.codec(), place.buckets.map(read), place)
    }
}
