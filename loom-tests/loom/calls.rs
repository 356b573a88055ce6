//! Short names for what the threads of a model do. Each is a call into the real source.

use std::sync::Arc;

use crate::bucket::{Codec, Tailed};
use crate::error::InsertError;
use crate::growth::Growable;
use crate::key::KeyHash;
use crate::table::kick::move_entry;
use crate::table::{
    Call, Contains, Count, Fixed, Insert, InsertIfAbsent, Locate, Remove, StoredEntry, Table,
    TableOwner, View,
};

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

    fn cloned(&self) -> Fixed<Self::Codec> {
        Fixed::new(self.copy().unwrap())
    }

    fn clear(&self) {
        self.exclusively(|gate| gate.freeze().clear());
    }

    /// The second half of a merge: adds all of `entries`, or none.
    fn merge_entries(&self, entries: &[StoredEntry]) -> Result<(), InsertError> {
        self.exclusively(|gate| {
            gate.insert_all_or_roll_back(self, entries.iter().copied(), entries.len() as u64)
        })
    }

    /// Tries once to move the key's entry to its other bucket, as a kick does.
    fn kick(&self, key: KeyHash) -> bool {
        let view = self.view();
        let (table, codec) = (view.table(), view.table().codec());
        let place = key.place(table);
        let words = place.buckets.map(|bucket| view.read(bucket));
        codec.best_match(words, place.entry).is_some_and(|slot| {
            let stored = StoredEntry {
                entry: codec.get_first(words.get(slot.side), slot.lanes),
                bucket: table.index_of(place.buckets.get(slot.side)),
            };
            move_entry(&view, stored)
        })
    }

    /// Checks that, at rest, the filter has one entry for each of `keys` and nothing else.
    #[track_caller]
    fn assert_holds(&self, keys: &[KeyHash]) {
        let view = self.view();
        let (table, codec) = (view.table(), view.table().codec());
        let mut entries = 0;
        for bucket in table.buckets() {
            let word = view.read(bucket);
            assert!(codec.flaws(word) == 0, "a bucket at rest is {word:#x}");
            entries += codec.len(word) as usize;
        }
        assert_eq!(entries, keys.len(), "entries were lost or leaked");
        assert_eq!(table.counts().entries, keys.len() as i64, "len");
        for key in keys {
            let copies = keys.iter().filter(|&other| other == key).count();
            assert!(self.count(*key) >= copies, "{key:?} was lost");
        }
    }
}

impl<S: TableOwner> Calls for S {}

/// What a `Pinned` view keeps.
pub(crate) type Pin = Option<Arc<Table<Tailed>>>;

impl Growable {
    pub(crate) fn pin(&self) -> Pin {
        let mut pin = None;
        self.repin(&mut pin);
        pin
    }

    pub(crate) fn start_resize(&self) {
        self.grow(self.view().table()).unwrap();
    }

    pub(crate) fn finish_resize(&self) {
        self.reserve(0).unwrap();
    }

    pub(crate) fn double(&self) {
        self.start_resize();
        self.finish_resize();
    }
}
