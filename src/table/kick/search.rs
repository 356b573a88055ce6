//! The breadth-first search for a chain of moves that ends in a free slot. It writes nothing.

use arrayvec::ArrayVec;

use crate::bucket::{Codec, Entry, Side};
use crate::memory::prefetch;
use crate::sync::AtomicU64;
use crate::table::{Place, RetryReason, StoredEntry, Table, View, read};

/// The most moves that one search may weigh. It bounds the search's stack frame to 48 KiB.
pub(crate) const MAX_KICKS: u32 = 2048;

/// The key's own two buckets.
const ROOTS: usize = 2;

/// Most searches end within this many steps. It is as far as an insert into a full table looks.
pub(super) const FEW_STEPS: usize = 64;
pub(super) const ALL_STEPS: usize = ROOTS + MAX_KICKS as usize;

/// How many buckets a search of a large table has on their way from memory.
const PREFETCHED_STEPS: usize = 10;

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
        let free = if view.table().is_beyond_cache() {
            self.find_free::<PREFETCHED_STEPS>(view, place)?
        } else {
            self.find_free::<0>(view, place)?
        };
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

    /// Looks at the buckets in the order in which they are found, but `LAG` steps later.
    #[inline(always)]
    fn find_free<const LAG: usize>(
        &mut self,
        view: &impl View,
        place: Place<'_>,
    ) -> Result<Option<usize>, RetryReason> {
        let (table, codec) = (view.table(), *view.table().codec());
        let (buckets, addressing) = (table.buckets(), table.addressing());
        let limit = STEPS.min(allowed_steps(table));
        place.buckets.map(|root| {
            self.steps.push(Step {
                bucket: table.index_of(root),
                entry: place.entry,
                from: 0,
            })
        });
        // `MOVED` looks like a bucket with room, so it leads to a retry too.
        let mut without_path = Ok(None);
        let has_room = |bucket: usize| codec.has_room(view.read(&buckets[bucket]));
        'search: for from in 0..limit {
            let Some(&step) = self.steps.get(from) else {
                break;
            };
            let word = view.read(&buckets[step.bucket]);
            // It may have been emptied since it was found.
            if codec.has_room(word) {
                return Ok(Some(from));
            }
            let (side, own_tag) = (addressing.side_of(step.bucket), codec.tag(step.entry));
            for entry in codec.slots(word) {
                let tag = codec.tag(entry);
                if entry == codec.placeholder() {
                    // That slot is about to be free, or to hold an entry that can move.
                    without_path = Err(RetryReason::Busy);
                } else if tag != own_tag {
                    // An entry with the step's own tag could only go back the way that it came.
                    if self.steps.len() == limit {
                        break 'search;
                    }
                    let bucket = addressing.across(step.bucket, side, tag);
                    self.steps.push(Step {
                        bucket,
                        entry,
                        from,
                    });
                    if LAG > 0 {
                        prefetch(&buckets[bucket]);
                    }
                    if let Some(due) = self.steps.len().checked_sub(1 + LAG)
                        && has_room(self.steps[due].bucket)
                    {
                        return Ok(Some(due));
                    }
                }
            }
        }
        (self.steps.len().saturating_sub(LAG)..self.steps.len())
            .find(|&step| has_room(self.steps[step].bucket))
            .map_or(without_path, |free| Ok(Some(free)))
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
        prefetch_neighbours(table, place.buckets.left, Side::Left);
        prefetch_neighbours(table, place.buckets.right, Side::Right);
    }
}

#[inline(never)]
fn prefetch_neighbours<C: Codec>(table: &Table<C>, root: &AtomicU64, side: Side) {
    let (bucket, codec, addressing) = (table.index_of(root), table.codec(), table.addressing());
    for entry in codec.slots(read(root)) {
        prefetch(&table.buckets()[addressing.across(bucket, side, codec.tag(entry))]);
    }
}
