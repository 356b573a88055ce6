//! Forgetting keys on time, with no timer. `docs/design.md` gives the whole argument.
//!
//! # Terms
//!
//! - A *generation* takes inserts for a sixth of the window. The *open* one is taking them now.
//! - Each entry has the *stamp* of its generation. There are eight, used in turn.
//! - A stamp's *deadline* is the end of its generation plus the window. From then on its entries
//!   are *expired*, and match nothing.
//! - Expired stamps are *doomed*, their entries are *swept* out, and then they are *free*.
//!
//! # Invariants
//!
//! 7. A key matches at most one entry, as entries are added and restamped under the claim lock.
//! 8. Only sweepers and movers drop entries, and only doomed ones.
//! 9. A generation opens on a free stamp, which no entry has, or is about to be given.

mod calls;
mod clock;
mod schedule;
mod stamp_counts;
mod sweep;

use std::sync::PoisonError;

pub(crate) use self::calls::{Add, IsLive};
pub(crate) use self::clock::{Clock, Reading};
pub use self::schedule::Window;
pub(crate) use self::schedule::{END_OF_TIME, Schedule, Ticks, ticks};

use self::stamp_counts::StampCounts;
use self::sweep::Sweep;
use crate::bucket::{Codec, Entry, Stamp, StampSet};
use crate::sync::{AtomicU64, Mutex, MutexGuard, Ordering};
use crate::table::{Image, RetryReason, TableOwner};

/// The deadline of a free stamp.
pub(crate) const FREE: Ticks = 0;

/// All that a window filter has besides its table, at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SavedWindow {
    pub(crate) schedule: Schedule,
    pub(crate) reading: Reading,
    pub(crate) open: Stamp,
    pub(crate) doomed: StampSet,
    /// The buckets before this one have no doomed entry.
    pub(crate) swept: u64,
    pub(crate) deadlines: [Ticks; Stamp::COUNT],
    pub(crate) keys: [u64; Stamp::COUNT],
}

impl SavedWindow {
    /// With no keys, and its first generation over before it has begun.
    pub(crate) fn empty(schedule: Schedule) -> Self {
        Self {
            schedule,
            reading: Reading::default(),
            open: Stamp::of_generation(0),
            doomed: StampSet::default(),
            swept: 0,
            deadlines: [FREE; Stamp::COUNT],
            keys: [0; Stamp::COUNT],
        }
    }
}

/// Only the holder of `sweep` writes its atomics, with Release stores that the loads pair with.
pub(crate) struct Generations {
    schedule: Schedule,
    clock: Clock,
    /// The open generation's stamp.
    open: AtomicU64,
    /// When that generation is over.
    open_until: AtomicU64,
    /// From this time on, a writer has a generation to open or some sweeping to do.
    next_chore: AtomicU64,
    /// Rises just before swept stamps lose their deadlines, and become free for reuse.
    reuses: AtomicU64,
    deadlines: [AtomicU64; Stamp::COUNT],
    doomed: AtomicU64,
    keys: StampCounts,
    sweep: Mutex<Sweep>,
}

/// What [`Generations::reuses`] was before some buckets were read.
#[derive(Clone, Copy)]
struct Reuses(u64);

impl Generations {
    /// For a table that holds what `saved` describes.
    pub(crate) fn new(saved: &SavedWindow, clock: Clock, shards: u64) -> Self {
        let keys = StampCounts::new(shards);
        Stamp::all().for_each(|stamp| keys.set(stamp, saved.keys[stamp.index()]));
        let open_until =
            saved.deadlines[saved.open.index()].saturating_sub(saved.schedule.retention);
        Self {
            schedule: saved.schedule,
            clock,
            open: AtomicU64::new(saved.open.index() as u64),
            open_until: AtomicU64::new(open_until),
            next_chore: AtomicU64::new(0),
            reuses: AtomicU64::new(0),
            deadlines: saved.deadlines.map(AtomicU64::new),
            doomed: AtomicU64::new(saved.doomed.0.into()),
            keys,
            sweep: Mutex::new(Sweep {
                next_bucket: saved.swept,
            }),
        }
    }

    pub(crate) fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    pub(crate) fn clock(&self) -> &Clock {
        &self.clock
    }

    #[inline(always)]
    fn open(&self) -> Stamp {
        // Acquire: whoever finds an entry with this stamp then sees its deadline.
        Stamp::of_generation(self.open.load(Ordering::Acquire))
    }

    #[inline(always)]
    pub(crate) fn deadline(&self, stamp: Stamp) -> Ticks {
        // Acquire: whoever sees a freed or reused stamp's deadline then sees `reuses` raised.
        self.deadlines[stamp.index()].load(Ordering::Acquire)
    }

    fn doomed(&self) -> StampSet {
        // Relaxed: a mover asks under its kick lock, which the writer takes after each change.
        StampSet(self.doomed.load(Ordering::Relaxed) as u8)
    }

    pub(crate) fn is_doomed(&self, entry: Entry, codec: &impl Codec) -> bool {
        self.doomed().contains(Stamp::on(entry, codec.lanes()))
    }

    #[inline(always)]
    fn reuses(&self) -> Reuses {
        // Acquire: the buckets then show every sweep that came before those reuses.
        Reuses(self.reuses.load(Ordering::Acquire))
    }

    /// Checks that the deadlines read since `before` are those of the entries read since.
    #[inline(always)]
    fn validate(&self, before: Reuses) -> Result<(), RetryReason> {
        if self.reuses().0 == before.0 {
            Ok(())
        } else {
            Err(RetryReason::Raced)
        }
    }

    fn lock(&self) -> MutexGuard<'_, Sweep> {
        // Its holders run no code of the caller's.
        self.sweep.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The keys that have not expired.
    pub(crate) fn len(&self) -> u64 {
        let now = self.clock.now();
        let live = Stamp::all().filter(|&stamp| self.deadline(stamp) > now);
        live.map(|stamp| self.keys.get(stamp))
            .fold(0, u64::saturating_add)
    }

    pub(crate) fn clear(&self, owner: &impl TableOwner) {
        let _sweep = self.lock();
        // First, so that a racing insert that survives is counted.
        Stamp::all().for_each(|stamp| self.keys.set(stamp, 0));
        owner.clear();
    }

    /// The table and the generations at one moment. No stamp changes its meaning in between.
    pub(crate) fn snapshot<'o>(&self, owner: &'o impl TableOwner) -> (Image<'o>, SavedWindow) {
        let sweep = self.lock();
        let image = Image::of(owner);
        let stamps: [Stamp; Stamp::COUNT] =
            std::array::from_fn(|index| Stamp::of_generation(index as u64));
        let saved = SavedWindow {
            schedule: self.schedule,
            reading: self.clock.reading(),
            open: self.open(),
            doomed: self.doomed(),
            swept: sweep.next_bucket,
            deadlines: stamps.map(|stamp| self.deadline(stamp)),
            keys: stamps.map(|stamp| self.keys.get(stamp)),
        };
        (image, saved)
    }
}
