//! Short names for what the threads of a model do. Each is a call into the real source.

use std::sync::Arc;

use crate::bucket::{Codec, Doubles, Entry};
use crate::error::InsertError;
use crate::growth::Growable;
use crate::key::KeyHash;
use crate::stash::StashedKey;
use crate::table::kick::move_entry;
use crate::table::{
    Call, Contains, Count, Fixed, Image, Insert, InsertIfAbsent, Locate, Merge, MergeFailure,
    MergeSource, Remove, StoredEntry, Table, TableOwner, View,
};
use crate::tiny::{empty_stash, geometry};

pub(crate) trait Calls: TableOwner {
    fn contains(&self, key: KeyHash) -> bool {
        Contains.run(self, key)
    }

    fn count(&self, key: KeyHash) -> usize {
        Count.run(self, key) as usize
    }

    fn insert(&self, key: KeyHash) -> Result<(), InsertError> {
        Insert.run(self, key)
    }

    /// Whether this call added the key. There must be room.
    fn wins(&self, key: KeyHash) -> bool {
        InsertIfAbsent.run(self, key).unwrap()
    }

    fn remove(&self, key: KeyHash) -> bool {
        Remove.run(self, key)
    }

    /// Reads a snapshot of this filter into a new one.
    fn read_back(&self, image: Image<'_>) -> Fixed<Self::Codec> {
        let codec = *self.view().table().codec();
        let (table, stashed) = image.read_all(codec).unwrap();
        let mut stash = empty_stash();
        stash.restore(&stashed).unwrap();
        Fixed { table, stash }
    }

    fn cloned(&self) -> Fixed<Self::Codec> {
        self.read_back(Image::of(self))
    }

    /// The second half of a merge: adds all of `entries` and `stashed`, or none.
    fn take_in(
        &self,
        merge: Merge,
        entries: &[StoredEntry],
        stashed: &[StashedKey],
    ) -> Result<(), MergeFailure> {
        self.exclusively(|gate| {
            // Only its counts are read.
            let table = Table::new(*gate.table().codec(), geometry(1)).unwrap();
            let counters = table.counters();
            (entries.iter()).for_each(|stored| counters.added(table.amount_of(stored.entry)));
            let source = MergeSource {
                table: Arc::new(table),
                stashed: stashed.to_vec(),
            };
            gate.insert_all_or_roll_back(self, merge, &source, entries.iter().copied(), || true)
        })
    }

    fn merge_entries(&self, entries: &[StoredEntry]) -> Result<(), MergeFailure> {
        self.take_in(Merge::AddCopies, entries, &[])
    }

    /// Tries once to move the key's entry to its other bucket, as a kick does.
    fn kick(&self, key: KeyHash) -> bool {
        self.kick_or_drop(key, |_| false)
    }

    fn kick_or_drop(&self, key: KeyHash, is_doomed: impl Fn(Entry) -> bool) -> bool {
        let view = self.view();
        let (table, codec) = (view.table(), view.table().codec());
        let place = key.place(table);
        let words = place.buckets.map(|bucket| view.read(bucket));
        codec.best_match(words, place.entry).is_some_and(|slot| {
            let stored = StoredEntry {
                entry: codec.get_first(words.get(slot.side), slot.lanes),
                bucket: table.index_of(place.buckets.get(slot.side)),
            };
            move_entry(&view, stored, is_doomed)
        })
    }

    /// Checks that, at rest, the filter has one copy for each of `keys` and nothing else.
    #[track_caller]
    fn assert_holds(&self, keys: &[KeyHash]) {
        let view = self.view();
        let (table, codec) = (view.table(), view.table().codec());
        let mut copies = self.stash().len() as usize;
        for bucket in table.buckets() {
            let word = view.read(bucket);
            assert!(codec.flaws(word) == 0, "a bucket at rest is {word:#x}");
            copies += codec.len(word) as usize;
        }
        assert_eq!(copies, keys.len(), "copies were lost or leaked");
        assert_eq!(self.len(), keys.len() as u64, "len");
        for key in keys {
            let copies = keys.iter().filter(|&other| other == key).count();
            assert!(self.count(*key) >= copies, "{key:?} was lost");
        }
    }
}

impl<S: TableOwner> Calls for S {}

impl<C: Doubles> Growable<C> {
    /// What a `Pinned` view keeps.
    pub(crate) fn pin(&self) -> Option<Arc<Table<C>>> {
        let mut pin = None;
        self.repin(&mut pin);
        pin
    }

    pub(crate) fn start_resize(&self) {
        self.grow(self.view().table()).unwrap();
    }

    pub(crate) fn finish_resize(&self) {
        self.settle();
    }

    pub(crate) fn double(&self) {
        self.start_resize();
        self.finish_resize();
    }
}
