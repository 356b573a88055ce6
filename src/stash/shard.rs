//! Changing a shard under its lock, and replacing its map when it needs another size.

use std::sync::Arc;

use super::map::{GROUP_BYTES, Holding, Map, StashedKey};
use super::snapshot::SharedMap;
use super::{Stash, StashFull};
use crate::bucket::Tag;
use crate::error::OutOfMemory;
use crate::key::KeyHash;
use crate::sync::{ArcSwapOption, CachePadded, Counter, Ordering, SpinMutex, random};

/// What the parts take, or a little more, on any platform.
const SHARDS_BYTES: u64 = 384;
const SHARD_BYTES: u64 = 72;
const MAP_BYTES: u64 = 56;

/// What a shard's lock guards.
#[derive(Default)]
pub(super) struct Writer {
    /// The same as is published, so that a writer needs no arc-swap load.
    pub(super) map: Option<Arc<SharedMap>>,
    pub(super) keys: u64,
}

impl Writer {
    fn groups(&self) -> u64 {
        self.map.as_ref().map_or(0, |map| map.groups())
    }
}

/// Has a cache line to itself.
#[repr(align(64))]
pub(super) struct Shard {
    pub(super) writer: SpinMutex<Writer>,
    /// Written under the lock.
    copies: Counter,
}

/// All Relaxed: they steer policy and statistics, and publish nothing.
#[derive(Default)]
struct Totals {
    keys: Counter,
    homeless_keys: Counter,
    map_bytes: Counter,
}

pub(super) struct Shards {
    pub(super) shards: Box<[Shard]>,
    /// Apart from the locks, so that writers do not evict the lines that readers use.
    published: Box<[ArcSwapOption<SharedMap>]>,
    multiplier: u64,
    totals: CachePadded<Totals>,
}

impl Shards {
    pub(super) fn new(count: usize) -> Self {
        let shard = |_| Shard {
            writer: SpinMutex::new(Writer::default()),
            copies: Counter::new(0),
        };
        Self {
            shards: (0..count).map(shard).collect(),
            published: (0..count).map(|_| ArcSwapOption::empty()).collect(),
            multiplier: random() | 1,
            totals: CachePadded::default(),
        }
    }

    #[inline(always)]
    fn index(&self, tag: Tag) -> usize {
        tag.0 as usize & (self.shards.len() - 1)
    }

    /// The bits of [`Stash::in_use`] for a shard's tags. Of 4 shards, the second has
    /// `...0010_0010`.
    fn bits_of(&self, index: usize) -> u64 {
        let every_nth = u64::MAX / (u64::MAX >> (u64::BITS as usize - self.shards.len()));
        every_nth << index
    }

    /// A map that has been replaced is written no more, so it shows a moment within this call.
    #[inline(always)]
    pub(super) fn copies(&self, tag: Tag, hash: KeyHash) -> u32 {
        let map = self.published[self.index(tag)].load();
        map.as_ref().map_or(0, |map| map.copies(hash))
    }

    pub(super) fn all_copies(&self) -> u64 {
        // Acquire pairs with `Stash::change`: a copy that is gone from here has been counted in the
        // table, if it was replaced there.
        self.shards
            .iter()
            .map(|shard| shard.copies.load(Ordering::Acquire))
            .sum()
    }

    pub(super) fn keys(&self) -> u64 {
        self.totals.keys.load(Ordering::Relaxed)
    }

    pub(super) fn homeless_keys(&self) -> u64 {
        self.totals.homeless_keys.load(Ordering::Relaxed)
    }

    pub(super) fn bytes_when_empty(count: usize) -> u64 {
        SHARDS_BYTES + count as u64 * SHARD_BYTES
    }

    pub(super) fn bytes(&self) -> u64 {
        Self::bytes_when_empty(self.shards.len()) + self.totals.map_bytes.load(Ordering::Relaxed)
    }
}

pub(super) fn map_bytes(groups: u64) -> u64 {
    if groups == 0 {
        0
    } else {
        MAP_BYTES + groups * GROUP_BYTES
    }
}

/// Adds `new - old`, which may be negative.
fn adjust(total: &Counter, old: u64, new: u64) {
    if old != new {
        total.fetch_add(new.wrapping_sub(old), Ordering::Relaxed);
    }
}

/// A shard whose lock is held.
struct Locked<'s> {
    stash: &'s Stash,
    shards: &'s Shards,
    index: usize,
    writer: &'s mut Writer,
}

impl Stash {
    /// Replaces what the stash holds of one key. A key that is not here has no copies.
    #[inline(always)]
    pub(super) fn change(
        &self,
        shards: &Shards,
        tag: Tag,
        hash: KeyHash,
        change: impl FnOnce(Holding) -> Result<Holding, StashFull>,
    ) -> Result<(), StashFull> {
        let index = shards.index(tag);
        let shard = &shards.shards[index];
        let mut writer = shard.writer.lock();
        let found = writer
            .map
            .as_deref()
            .and_then(|map| Some((map, map.find(hash)?)));
        let old = found.map(|(_, slot)| slot.holding()).unwrap_or_default();
        let new = change(old)?;
        match found {
            Some((map, slot))
                if new.copies > 0 && new.homeless == old.homeless && !map.is_pinned() =>
            {
                slot.set_copies(new.copies)
            }
            _ => Locked {
                stash: self,
                shards,
                index,
                writer: &mut writer,
            }
            .replace(hash, old, new)?,
        }
        // Relaxed: only the lock's holder writes it. Release pairs with `all_copies`.
        let others = shard.copies.load(Ordering::Relaxed) - u64::from(old.copies);
        shard
            .copies
            .store(others + u64::from(new.copies), Ordering::Release);
        Ok(())
    }

    pub(crate) fn clear(&self) {
        let Some(shards) = self.shards.get() else {
            return;
        };
        for (index, shard) in shards.shards.iter().enumerate() {
            let writer = &mut *shard.writer.lock();
            let keys = writer.map.iter().flat_map(|map| map.keys());
            let homeless = keys.filter(|key| key.holding.homeless).count() as u64;
            adjust(&shards.totals.homeless_keys, homeless, 0);
            adjust(&shards.totals.keys, std::mem::take(&mut writer.keys), 0);
            // Relaxed: a racing `len` may fall on either side of a `clear`.
            shard.copies.store(0, Ordering::Relaxed);
            Locked {
                stash: self,
                shards,
                index,
                writer,
            }
            .publish(None);
        }
    }

    /// Fills a new stash with keys that another one held, whatever its limits say. Of equal hashes
    /// the last stays.
    pub(crate) fn restore(&mut self, keys: &[StashedKey]) -> Result<(), OutOfMemory> {
        if keys.is_empty() {
            return Ok(());
        }
        self.budget
            .take(Shards::bytes_when_empty(self.shard_count()));
        let shards = self
            .shards
            .get_or_init(|| Box::new(Shards::new(self.shard_count())));
        let index_of = |key: &StashedKey| shards.index(self.tag(key.hash));
        let mut counts = [0; super::MAX_SHARDS];
        keys.iter().for_each(|key| counts[index_of(key)] += 1);
        for (index, shard) in shards.shards.iter().enumerate() {
            let writer = &mut *shard.writer.lock();
            // No larger than the saved map can have been, so that it keeps to the same budget.
            let groups = Map::fewest_groups(counts[index]);
            self.budget.take(map_bytes(groups));
            Locked {
                stash: self,
                shards,
                index,
                writer,
            }
            .rebuild(groups)?;
        }
        for key in keys {
            let shard = &shards.shards[index_of(key)];
            let writer = &mut *shard.writer.lock();
            let old = Locked {
                stash: self,
                shards,
                index: index_of(key),
                writer,
            }
            .write(key.hash, key.holding);
            adjust(&shard.copies, old.copies.into(), key.holding.copies.into());
        }
        Ok(())
    }
}

impl Locked<'_> {
    /// Everything but a change of count: a key that comes or goes, or a map that a snapshot has.
    #[inline(never)]
    fn replace(&mut self, hash: KeyHash, old: Holding, new: Holding) -> Result<(), StashFull> {
        let is_new = old.copies == 0;
        // Writers in other shards may each pass the limit by one key.
        if is_new && self.shards.keys() >= self.stash.max_keys {
            return Err(StashFull::Keys);
        }
        let keys = self.writer.keys + u64::from(is_new);
        let (groups, budget) = (self.writer.groups(), &self.stash.budget);
        if is_new && Map::fewest_groups(keys) > groups {
            self.resize(keys)?;
        } else if self.writer.map.as_ref().is_some_and(|map| map.is_pinned()) {
            // The old map becomes the snapshot's memory, which no budget covers.
            budget.take(map_bytes(groups));
            if self.rebuild(groups).is_err() {
                self.writer.map.iter().for_each(|map| map.spoil());
            }
        }
        self.write(hash, new);
        if new.copies == 0 {
            // If there is no memory for a smaller map, the larger one will do.
            let _ = self.resize(self.writer.keys);
        }
        Ok(())
    }

    /// Sets one key in a map that has room for it. Returns what it had.
    fn write(&mut self, hash: KeyHash, new: Holding) -> Holding {
        let map = self.writer.map.as_ref().expect("it has room for the key");
        let slot = map.find(hash);
        let old = slot.map(|slot| slot.holding()).unwrap_or_default();
        match slot {
            None => map.add(StashedKey { hash, holding: new }),
            Some(slot) if new.copies == 0 => map.remove(hash, slot),
            Some(slot) => slot.set(new),
        }
        let [was, is] = [old, new].map(|holding| u64::from(holding.copies > 0));
        self.writer.keys = self.writer.keys + is - was;
        adjust(&self.shards.totals.keys, was, is);
        adjust(
            &self.shards.totals.homeless_keys,
            was & u64::from(old.homeless),
            is & u64::from(new.homeless),
        );
        old
    }

    /// Gives the map a size that suits `keys`, if the budget has room for both maps at once.
    fn resize(&mut self, keys: u64) -> Result<(), StashFull> {
        let Some(groups) = Map::better_size(self.writer.groups(), keys) else {
            return Ok(());
        };
        if groups > 0 && !self.stash.budget.try_take(map_bytes(groups)) {
            return Err(StashFull::Budget);
        }
        self.rebuild(groups).map_err(|_| StashFull::Memory)
    }

    /// Moves the keys to a new map, whose bytes the caller has taken from the budget.
    fn rebuild(&mut self, groups: u64) -> Result<(), OutOfMemory> {
        let map = (groups > 0)
            .then(|| Map::new(groups, self.shards.multiplier))
            .transpose();
        let map = map.inspect_err(|_| self.stash.budget.give_back(map_bytes(groups)))?;
        if let (Some(old), Some(new)) = (&self.writer.map, &map) {
            old.keys().for_each(|key| new.add(key));
        }
        self.publish(map.map(|map| Arc::new(SharedMap::new(map))));
        Ok(())
    }

    fn publish(&mut self, map: Option<Arc<SharedMap>>) {
        let (old_groups, bits) = (self.writer.groups(), self.shards.bits_of(self.index));
        self.writer.map = map;
        let new_groups = self.writer.groups();
        if old_groups == 0 && new_groups == 0 {
            return;
        }
        self.shards.published[self.index].store(self.writer.map.clone());
        if old_groups == 0 {
            // Release pairs with `Stash::in_use`: whoever sees the bit finds the shards.
            self.stash.in_use.fetch_or(bits, Ordering::Release);
        } else if new_groups == 0 {
            // Release pairs with `Stash::in_use`.
            self.stash.in_use.fetch_and(!bits, Ordering::Release);
        }
        adjust(
            &self.shards.totals.map_bytes,
            map_bytes(old_groups),
            map_bytes(new_groups),
        );
        self.stash.budget.give_back(map_bytes(old_groups));
    }
}
