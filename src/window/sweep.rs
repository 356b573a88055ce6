//! The writers' chores: opening generations, and sweeping out expired entries.

use super::{FREE, Generations, Ticks};
use crate::bucket::{Codec, Stamp, StampSet};
use crate::sync::Ordering;
use crate::table::{Amount, Table, TableOwner, View, read};

/// How many buckets one insert sweeps, in a few microseconds.
const CHUNK_BUCKETS: u64 = 512;

/// How far the doomed entries have been swept.
pub(super) struct Sweep {
    /// The buckets before this one have none. That stays true in a resize, which takes no entry to
    /// a lower index.
    pub(super) next_bucket: u64,
}

impl Generations {
    #[inline(always)]
    pub(super) fn has_chores(&self, now: Ticks) -> bool {
        now >= self.next_chore()
    }

    #[inline(always)]
    pub(super) fn next_chore(&self) -> Ticks {
        // Acquire: `open` then gives a generation that is not over before this time.
        self.next_chore.load(Ordering::Acquire)
    }

    /// Sees to it that the open generation is not over at `now`, and does one writer's share of the
    /// sweep. It waits for another writer only if the generation is over.
    pub(super) fn do_share_of_chores(&self, owner: &impl TableOwner, now: Ticks) {
        // Acquire: as in `next_chore`.
        let is_over = now >= self.open_until.load(Ordering::Acquire);
        let Some(mut sweep) = (if is_over {
            Some(self.lock())
        } else {
            self.sweep.try_lock().ok()
        }) else {
            return;
        };
        self.keep_open(owner, &mut sweep, now);
        // In a resize, writers have that to help with.
        if owner.view().is_settled() {
            if self.doomed().is_empty() {
                self.doom(owner, &mut sweep, self.expired(now));
            }
            self.sweep_on(owner, &mut sweep, CHUNK_BUCKETS);
        }
        self.plan_next_chore();
    }

    /// Leaves no entry that had expired at `now`.
    pub(crate) fn do_all_chores(&self, owner: &impl TableOwner, now: Ticks) {
        if !self.has_chores(now) {
            return;
        }
        let mut sweep = self.lock();
        self.keep_open(owner, &mut sweep, now);
        self.sweep_out(owner, &mut sweep, self.expired(now));
        self.plan_next_chore();
    }

    /// Opens the next generation, if the open one is over at `now`.
    fn keep_open(&self, owner: &impl TableOwner, sweep: &mut Sweep, now: Ticks) {
        // Relaxed: only the lock's holder writes it.
        if now < self.open_until.load(Ordering::Relaxed) {
            return;
        }
        let next = Stamp::of_generation(self.open().index() as u64 + 1);
        if self.deadline(next) != FREE {
            // It has expired, as seven whole generations have passed since its own.
            let expired = self.expired(now);
            self.sweep_out(
                owner,
                sweep,
                Stamp::all()
                    .filter(|&stamp| stamp == next || expired.contains(stamp))
                    .collect(),
            );
        }
        self.keys.set(next, 0);
        // Release, each: see the loads. Whoever sees one of these sees those before it.
        self.deadlines[next.index()].store(now + self.schedule.span(), Ordering::Release);
        self.open.store(next.index() as u64, Ordering::Release);
        self.open_until
            .store(now + self.schedule.generation, Ordering::Release);
    }

    /// The stamps that may have entries, apart from the open one, which a writer with an early
    /// reading of the clock may still hand out.
    fn closed(&self) -> impl Iterator<Item = Stamp> {
        Stamp::all().filter(|&stamp| stamp != self.open() && self.deadline(stamp) != FREE)
    }

    fn expired(&self, now: Ticks) -> StampSet {
        self.closed()
            .filter(|&stamp| self.deadline(stamp) <= now)
            .collect()
    }

    /// Adds to the doomed stamps. If any is new, the sweep starts again.
    fn doom(&self, owner: &impl TableOwner, sweep: &mut Sweep, stamps: StampSet) {
        let doomed = StampSet(self.doomed().0 | stamps.0);
        if doomed != self.doomed() {
            // Afterwards no claim writes a doomed stamp, and no mover carries one past the sweep.
            self.set_doomed(owner, doomed);
            sweep.next_bucket = 0;
        }
    }

    /// Returns once every claim and move that may have gone by the old set has ended.
    fn set_doomed(&self, owner: &impl TableOwner, doomed: StampSet) {
        // Relaxed: unlocking each stripe publishes it to that stripe's next writer, and leaving the
        // gate publishes it to any later table.
        self.doomed.store(doomed.0.into(), Ordering::Relaxed);
        owner.exclusively(|gate| gate.wait_for_stripes());
    }

    /// Frees these stamps, and any that are doomed already.
    fn sweep_out(&self, owner: &impl TableOwner, sweep: &mut Sweep, stamps: StampSet) {
        self.doom(owner, sweep, stamps);
        while !self.doomed().is_empty() {
            self.sweep_on(owner, sweep, u64::MAX);
        }
    }

    /// Sweeps up to so many more buckets, and after the last frees the doomed stamps.
    fn sweep_on(&self, owner: &impl TableOwner, sweep: &mut Sweep, buckets: u64) {
        let doomed = self.doomed();
        if doomed.is_empty() {
            return;
        }
        let table = owner.settle();
        let geometry = table.geometry();
        let first = sweep.next_bucket;
        let end = geometry.buckets().min(first.saturating_add(buckets));
        if !drop_doomed(&table, first as usize..end as usize, doomed) {
            return;
        }
        sweep.next_bucket = end % geometry.buckets();
        if end == geometry.buckets() {
            // A mover that still took these stamps for doomed would drop their next entries.
            self.set_doomed(owner, StampSet::default());
            // Release: see `reuses`. A reader may have seen an entry that has since been renewed.
            self.reuses.fetch_add(1, Ordering::Release);
            for stamp in Stamp::all().filter(|&stamp| doomed.contains(stamp)) {
                // Release: see `deadline`.
                self.deadlines[stamp.index()].store(FREE, Ordering::Release);
            }
        }
    }

    fn plan_next_chore(&self) {
        // Relaxed: only the lock's holder writes it.
        let open_until = self.open_until.load(Ordering::Relaxed);
        let next = self
            .closed()
            .map(|stamp| self.deadline(stamp))
            .fold(open_until, Ticks::min);
        // Release pairs with `next_chore`.
        self.next_chore.store(next, Ordering::Release);
    }
}

/// Returns `false` if it meets a bucket that has migrated, perhaps with doomed entries.
fn drop_doomed<C: Codec>(
    table: &Table<C>,
    buckets: std::ops::Range<usize>,
    doomed: StampSet,
) -> bool {
    let (codec, mut dropped) = (*table.codec(), Amount::default());
    let mut sweep = |bucket| {
        loop {
            let word = read(bucket);
            if word == 0 || codec.is_moved(word) {
                return word == 0;
            }
            let kept = doomed.drop_from(word, &codec);
            if kept == word {
                return true;
            }
            if table.try_write(bucket, word, kept) {
                dropped += table.amount_in([word]) - table.amount_in([kept]);
                return true;
            }
        }
    };
    // Which buckets of a run need it is worked out first, with no branch for a predictor to miss.
    let is_current = table.buckets()[buckets]
        .chunks(u64::BITS as usize)
        .all(|run| {
            let mut marks = run
                .iter()
                .map(read)
                .enumerate()
                .fold(0, |marks, (index, word)| {
                    marks
                        | u64::from(doomed.may_be_in(word, &codec) | codec.is_moved(word)) << index
                });
            while marks != 0 && sweep(&run[marks.trailing_zeros() as usize]) {
                marks &= marks - 1;
            }
            marks == 0
        });
    table.counters().removed(dropped);
    is_current
}
