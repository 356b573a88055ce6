//! The breadth-first search for a chain of moves that ends in a free slot. It writes nothing.

use arrayvec::ArrayVec;

use crate::bucket::{Codec, Entry};
use crate::memory::prefetch;
use crate::sync::AtomicU64;
use crate::table::{Place, RetryReason, StoredEntry, Table, View, read};

/// The most moves that one search may weigh. It bounds the search's stack frame to 48 KiB.
pub(crate) const MAX_KICKS: u32 = 2048;

/// The key's own two buckets.
const ROOTS: usize = 2;

/// Nearly every search ends within this many steps, and so needs no large stack frame.
pub(super) const FEW_STEPS: usize = 128;
pub(super) const ALL_STEPS: usize = ROOTS + MAX_KICKS as usize;

/// How many buckets have their entries' other buckets fetched together.
const FAN_OUT: usize = 2;

/// How many buckets a search of this table may look at.
#[inline(always)]
pub(super) fn allowed_steps<C: Codec>(table: &Table<C>) -> usize {
    ROOTS + table.geometry().max_kicks as usize
}

/// A bucket that `entry` could enter.
#[derive(Clone, Copy)]
struct Step {
    bucket: usize,
    entry: Entry,
    /// The step whose bucket `entry` is in now. Unused in a root, whose entry is the new key's.
    from: usize,
}

pub(super) struct Search<const STEPS: usize> {
    steps: ArrayVec<Step, STEPS>,
}

impl<const STEPS: usize> Search<STEPS> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            steps: ArrayVec::new(),
        }
    }

    /// The entries to move, the one next to the free slot first, if there is a path.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        view: &impl View,
        place: Place<'_>,
    ) -> Result<Option<impl Iterator<Item = StoredEntry>>, RetryReason> {
        let free = self.find_free(view, place)?;
        let steps = &self.steps;
        Ok(free.map(|free| {
            std::iter::successors(Some(free), |&step| Some(steps[step].from))
                .take_while(|&step| step >= ROOTS)
                .map(|step| StoredEntry {
                    entry: steps[step].entry,
                    bucket: steps[steps[step].from].bucket,
                })
        }))
    }

    #[inline(always)]
    fn find_free(
        &mut self,
        view: &impl View,
        place: Place<'_>,
    ) -> Result<Option<usize>, RetryReason> {
        let (table, codec) = (view.table(), view.table().codec());
        let limit = STEPS.min(allowed_steps(table));
        place.buckets.map(|root| {
            let bucket = table.index_of(root);
            self.steps.push(Step {
                bucket,
                entry: place.entry,
                from: 0,
            });
        });
        let read = |step: Step| {
            let word = view.read(&table.buckets()[step.bucket]);
            if codec.is_moved(word) {
                Err(RetryReason::Raced)
            } else {
                Ok(word)
            }
        };
        let (mut checked, mut expanded) = (0, 0);
        let mut without_path = Ok(None);
        while expanded < self.steps.len() {
            while checked < self.steps.len() {
                if codec.has_room(read(self.steps[checked])?) {
                    return Ok(Some(checked));
                }
                checked += 1;
            }
            if checked == limit {
                break;
            }
            let round = expanded..checked.min(expanded + FAN_OUT);
            expanded = round.end;
            for from in round {
                let step = self.steps[from];
                let word = read(step)?;
                // It may have been emptied since it was checked.
                if codec.has_room(word) {
                    return Ok(Some(from));
                }
                for entry in codec.entries(word) {
                    if entry == codec.placeholder() {
                        // That slot is about to be free, or to hold an entry that can move.
                        without_path = Err(RetryReason::Busy);
                    } else if codec.tag(entry) != codec.tag(step.entry) && self.steps.len() < limit
                    {
                        // An entry with the step's own tag could only go back the way that it came.
                        let bucket = table.other_bucket(StoredEntry {
                            entry,
                            bucket: step.bucket,
                        });
                        prefetch(&table.buckets()[bucket]);
                        self.steps.push(Step {
                            bucket,
                            entry,
                            from,
                        });
                    }
                }
            }
        }
        without_path
    }
}

/// If both buckets are full, starts fetching those that a search would look at first.
#[inline(always)]
pub(crate) fn prefetch_first_steps<C: Codec>(table: &Table<C>, place: Place<'_>) {
    let words = place.buckets.map(read);
    if !table
        .codec()
        .lanes()
        .last_is_zero(words.left.min(words.right))
    {
        place.buckets.map(|root| prefetch_neighbours(table, root));
    }
}

#[inline(never)]
fn prefetch_neighbours<C: Codec>(table: &Table<C>, root: &AtomicU64) {
    let bucket = table.index_of(root);
    for entry in table.codec().entries(read(root)) {
        prefetch(&table.buckets()[table.other_bucket(StoredEntry { entry, bucket })]);
    }
}
