//! The stash at one moment. A snapshot pins each shard's map, and a writer copies a pinned map.

use std::ops::Deref;
use std::sync::Arc;

use arrayvec::ArrayVec;

use super::map::{Map, StashedKey};
use super::{MAX_SHARDS, Stash};
use crate::error::OutOfMemory;
use crate::memory::try_reserve;
use crate::sync::{AtomicU64, Ordering};

/// A map that snapshots may be reading.
pub(super) struct SharedMap {
    map: Map,
    pins: AtomicU64,
    /// How often a writer had no memory for a copy, and wrote to the pinned map.
    spoils: AtomicU64,
}

impl SharedMap {
    pub(super) fn new(map: Map) -> Self {
        Self {
            map,
            pins: AtomicU64::new(0),
            spoils: AtomicU64::new(0),
        }
    }

    /// Asked under the shard's lock, which is where pins are added.
    #[inline(always)]
    pub(super) fn is_pinned(&self) -> bool {
        // Acquire pairs with `PinnedMap::drop`: its reads come before the writes that follow.
        self.pins.load(Ordering::Acquire) > 0
    }

    pub(super) fn spoil(&self) {
        // Relaxed: the map's own stores publish it to whoever sees one of them.
        self.spoils.fetch_add(1, Ordering::Relaxed);
    }
}

impl Deref for SharedMap {
    type Target = Map;

    #[inline(always)]
    fn deref(&self) -> &Map {
        &self.map
    }
}

struct PinnedMap {
    map: Arc<SharedMap>,
    keys: u64,
    /// Those from before the pin, which harm only older snapshots.
    spoils: u64,
}

impl Drop for PinnedMap {
    fn drop(&mut self) {
        // Release pairs with `is_pinned`.
        self.map.pins.fetch_sub(1, Ordering::Release);
    }
}

pub(crate) struct StashSnapshot {
    /// The shards that have keys, and have not been read yet.
    unread: Vec<PinnedMap>,
}

impl Stash {
    /// The stash as it is while `meanwhile` runs, which writers to it wait for.
    pub(crate) fn snapshot<T>(&self, meanwhile: impl FnOnce() -> T) -> (StashSnapshot, T) {
        let _first_use = self.first_use.lock();
        let shards = self
            .shards
            .get()
            .into_iter()
            .flat_map(|shards| &shards.shards);
        let writers = ArrayVec::<_, MAX_SHARDS>::from_iter(shards.map(|shard| shard.writer.lock()));
        let pinned = writers.iter().filter_map(|writer| {
            let map = Arc::clone(writer.map.as_ref()?);
            // Relaxed: the shard's lock publishes it.
            map.pins.fetch_add(1, Ordering::Relaxed);
            Some(PinnedMap {
                // Relaxed: written under the shard's lock.
                spoils: map.spoils.load(Ordering::Relaxed),
                map,
                keys: writer.keys,
            })
        });
        (
            StashSnapshot {
                unread: pinned.collect(),
            },
            meanwhile(),
        )
    }
}

impl StashSnapshot {
    pub(crate) fn unread_keys(&self) -> u64 {
        self.unread.iter().map(|shard| shard.keys).sum()
    }

    /// Appends the next shard's keys, in an order that no history affects. Returns `false` after
    /// the last shard.
    pub(crate) fn read_shard(&mut self, keys: &mut Vec<StashedKey>) -> Result<bool, OutOfMemory> {
        let Some(shard) = self.unread.last() else {
            return Ok(false);
        };
        let (first, count) = (keys.len(), shard.keys as usize);
        try_reserve(keys, count)?;
        keys.extend(shard.map.keys().take(count));
        // Relaxed: see `spoil`.
        if shard.map.spoils.load(Ordering::Relaxed) != shard.spoils {
            return Err(OutOfMemory {
                bytes: shard.map.groups() * super::map::GROUP_BYTES,
            });
        }
        keys[first..].sort_unstable_by_key(|key| key.hash.0);
        self.unread.pop();
        Ok(true)
    }

    pub(crate) fn read_all(mut self) -> Result<Vec<StashedKey>, OutOfMemory> {
        let mut keys = Vec::new();
        try_reserve(&mut keys, self.unread_keys() as usize)?;
        while self.read_shard(&mut keys)? {}
        Ok(keys)
    }
}
