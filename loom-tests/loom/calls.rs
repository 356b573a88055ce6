//! Short names for what the threads of a model do. Each is a call into the real source.

use std::sync::Arc;

use crate::bucket::{Codec, Tailed};
use crate::error::InsertError;
use crate::growth::Growable;
use crate::key::KeyHash;
use crate::table::kick::move_entry;
use crate::table::{
    Contains, Count, Insert, InsertIfAbsent, Locate, Remove, Resident, Store, Table, View,
};

pub(crate) trait Calls: Store {
    fn contains(&self, key: KeyHash) -> bool {
        self.call::<Contains>(key)
    }

    fn count(&self, key: KeyHash) -> usize {
        self.call::<Count>(key)
    }

    fn insert(&self, key: KeyHash) -> Result<(), InsertError> {
        self.call::<Insert>(key)
    }

    /// Whether this call added the key. There must be room.
    fn wins(&self, key: KeyHash) -> bool {
        self.call::<InsertIfAbsent>(key).unwrap()
    }

    fn remove(&self, key: KeyHash) -> bool {
        self.call::<Remove>(key)
    }

    fn clear(&self) {
        self.exclusively(|gate| gate.freeze().clear());
    }

    /// The second half of a merge: adds all of `residents`, or none.
    fn pour(&self, residents: &[Resident]) -> Result<(), InsertError> {
        self.exclusively(|gate| gate.pour(residents.iter().copied(), residents.len() as u64))
    }

    /// Tries once to move the key's entry to its other bucket, as a kick does.
    fn kick(&self, key: KeyHash) -> bool {
        let view = self.view();
        let (table, codec) = (view.table(), view.table().codec());
        let place = key.place(table);
        let words = place.buckets.map(|bucket| view.read(bucket));
        codec.best_match(words, place.entry).is_some_and(|slot| {
            let resident = Resident {
                entry: codec.get_first(words.get(slot.side), slot.lanes),
                bucket: table.index_of(place.buckets.get(slot.side)),
            };
            move_entry(&view, resident).is_ok()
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
        assert_eq!(table.tally().census().entries, keys.len() as i64, "len");
        for key in keys {
            let copies = keys.iter().filter(|&other| other == key).count();
            assert!(self.count(*key) >= copies, "{key:?} was lost");
        }
    }
}

impl<S: Store> Calls for S {}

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
