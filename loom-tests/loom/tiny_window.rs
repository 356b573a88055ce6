//! A window filter on a tiny table, with keys of any age, and a clock that the model moves.

use std::sync::Arc;
use std::time::Duration;

use crate::bucket::{Codec, Plain, Side, Stamp, StampSet, Stamped, Tailed};
use crate::calls::Calls;
use crate::error::InsertError;
use crate::growth::Growable;
use crate::key::KeyHash;
use crate::table::{Call, Fixed, Locate, StoredEntry, TableOwner, View, read};
use crate::tiny::{SLOTS, TAG_BITS, Tiny, empty_contents, growable_settings, tailed};
use crate::window::{Add, Clock, FREE, Generations, IsLive, SavedWindow, Schedule, Ticks, Window};

pub(crate) type FixedStamped = Fixed<Stamped<Plain>>;
pub(crate) type GrowableStamped = Growable<Stamped<Tailed>>;
pub(crate) type FixedWindow = TinyWindow<FixedStamped>;
pub(crate) type GrowableWindow = TinyWindow<GrowableStamped>;

/// So a generation lasts one tick.
pub(crate) const WINDOW: Ticks = 6;
/// The time at which a model starts.
const START: Ticks = 10;
/// The next generation opens, on the stamp of [`Age::Expired`].
pub(crate) const NEXT_TICK: Ticks = START + 1;
/// Every key from the start has expired.
pub(crate) const MUCH_LATER: Ticks = 100;

/// How old an entry is when a model starts. The number is its stamp.
#[derive(Clone, Copy)]
pub(crate) enum Age {
    /// It has just expired, and has not been swept.
    Expired = 0,
    /// It expires at [`NEXT_TICK`].
    Oldest = 1,
    /// Of the open generation.
    New = 7,
}

impl Age {
    fn stamp(self) -> Stamp {
        Stamp::of_generation(self as u64)
    }

    fn deadline(self) -> Ticks {
        START + self as Ticks
    }
}

impl Tiny for FixedStamped {
    fn empty(half: u64) -> Arc<Self> {
        let codec = Plain::new(SLOTS, TAG_BITS + Stamp::BITS).unwrap();
        let codec = codec.reserving(Stamp::BITS).unwrap();
        Arc::new(empty_contents(Stamped::new(codec), half))
    }
}

impl Tiny for GrowableStamped {
    fn empty(half: u64) -> Arc<Self> {
        let codec = Stamped::new(tailed().reserving(Stamp::BITS).unwrap());
        let settings = growable_settings(half, true);
        Arc::new(Self::new(empty_contents(codec, half), settings))
    }
}

/// The contents of a bucket.
type Keys = [(KeyHash, Age)];

pub(crate) struct TinyWindow<O> {
    pub(crate) owner: Arc<O>,
    generations: Generations,
}

impl<O: Tiny> TinyWindow<O> {
    /// A filter of one left and one right bucket.
    pub(crate) fn with(left: &Keys, right: &Keys) -> Arc<Self> {
        Self::build(left, right, |_| {})
    }

    /// The same, with a sweep under way that has done the left bucket.
    pub(crate) fn half_swept(left: &Keys, right: &Keys) -> Arc<Self> {
        Self::build(left, right, |saved| {
            saved.doomed = StampSet::from_iter([Age::Expired.stamp()]);
            saved.swept = 1;
        })
    }

    /// The same as [`with`](Self::with), but no generation opens at [`NEXT_TICK`].
    pub(crate) fn in_long_generation(left: &Keys, right: &Keys) -> Arc<Self> {
        Self::build(left, right, |saved| {
            saved.deadlines[saved.open.index()] += 1
        })
    }

    fn build(left: &Keys, right: &Keys, adjust: fn(&mut SavedWindow)) -> Arc<Self> {
        let window = Window::ManualTime(Duration::from_nanos(WINDOW));
        let mut saved = SavedWindow::empty(Schedule::new(window).unwrap());
        (saved.open, saved.reading.time) = (Age::New.stamp(), START);
        saved.deadlines[saved.open.index()] = Age::New.deadline();
        let owner = O::empty(1);
        for (keys, side) in [(left, Side::Left), (right, Side::Right)] {
            for &(key, age) in keys {
                let table = owner.settle();
                let entry = (age.stamp()).put_on(key.place(&table).entry, table.codec().lanes());
                owner.put(StoredEntry { entry, bucket: 0 }, side);
                saved.deadlines[age.stamp().index()] = age.deadline();
            }
        }
        adjust(&mut saved);
        Arc::new(Self::new(owner, &saved))
    }
}

impl<O: TableOwner> TinyWindow<O> {
    fn new(owner: Arc<O>, saved: &SavedWindow) -> Self {
        let clock = Clock::starting_at(saved.schedule.window, saved.reading.time);
        let generations = Generations::new(saved, clock, 1);
        Self { owner, generations }
    }

    pub(crate) fn cloned(&self) -> TinyWindow<Fixed<O::Codec>> {
        let (image, saved) = self.generations.snapshot(&*self.owner);
        TinyWindow::new(Arc::new(self.owner.read_back(image)), &saved)
    }

    fn is_live(&self, at: Ticks) -> IsLive<'_> {
        let generations = &self.generations;
        IsLive { generations, at }
    }

    pub(crate) fn contains(&self, key: KeyHash) -> bool {
        self.contains_at(key, 0)
    }

    pub(crate) fn contains_at(&self, key: KeyHash, time: Ticks) -> bool {
        self.is_live(time).run(&*self.owner, key)
    }

    /// As a look-up does that has met a resize, or a move of any other key of its stripe.
    pub(crate) fn contains_slowly(&self, key: KeyHash) -> bool {
        self.is_live(0).slow_path(&*self.owner, key)
    }

    pub(crate) fn insert(&self, key: KeyHash) -> Result<(), InsertError> {
        let add = Add::<true>(&self.generations);
        add.run(&*self.owner, key).map(drop)
    }

    /// As an insert does that has met a race.
    pub(crate) fn insert_slowly(&self, key: KeyHash) -> Result<(), InsertError> {
        let add = Add::<true>(&self.generations);
        add.slow_path(&*self.owner, key).map(drop)
    }

    /// Tries once to add a new key, as an insert does whose share of the sweep lay elsewhere.
    pub(crate) fn try_add(&self, key: KeyHash) {
        let table = self.owner.settle();
        let mut place = key.place(&table);
        place.entry = Age::New.stamp().put_on(place.entry, table.codec().lanes());
        _ = table.try_add(place, place.buckets.map(read));
    }

    /// Whether this call added the key. There must be room.
    pub(crate) fn wins(&self, key: KeyHash) -> bool {
        let add = Add::<false>(&self.generations);
        add.run(&*self.owner, key).unwrap()
    }

    pub(crate) fn kick(&self, key: KeyHash) -> bool {
        let codec = *self.owner.view().table().codec();
        (self.owner).kick_or_drop(key, |entry| self.generations.is_doomed(entry, &codec))
    }

    pub(crate) fn advance_to(&self, time: Ticks) -> &Self {
        self.generations.clock().advance_to(time);
        self
    }

    pub(crate) fn sweep(&self) {
        let now = self.generations.clock().now();
        self.generations.do_all_chores(&*self.owner, now);
    }

    /// Checks invariant 9 at rest. An entry with a free stamp would revive when that is reused.
    #[track_caller]
    pub(crate) fn assert_no_entry_has_a_free_stamp(&self) {
        let table = self.owner.settle();
        for stored in table.entries() {
            let stamp = Stamp::on(stored.entry, table.codec().lanes());
            assert_ne!(self.generations.deadline(stamp), FREE, "{stamp:?} is free");
        }
    }
}
