//! One shard's open-addressed map from hashes to copies. One thread writes, and any may read.
//!
//! A key goes in the first group with a free slot, from its home group on, and stays there. Each
//! group counts the keys that have passed it, and has a mark for their hashes. A search ends at the
//! first group without its key's mark, and a removal leaves no tombstone.
//!
//! Every store is Release and every load Acquire: a reader that finds a key gone then sees whatever
//! its remover had put in the table.

use crate::error::OutOfMemory;
use crate::key::{KeyHash, draw};
use crate::memory::try_boxed;
use crate::sync::{AtomicU32, AtomicU64, Ordering};

const GROUP_SLOTS: usize = 5;
pub(super) const GROUP_BYTES: u64 = 64;

/// With more keys than this for each group, searches get long.
const MOST_KEYS_A_GROUP: u64 = 4;
/// If a key would take more, the map is rebuilt smaller.
const MOST_BYTES_A_KEY: u64 = 24;

/// A group's state has a bit for each slot that is homeless, then this many marks, then the count.
const MARKS: u32 = 8;
/// What a key that passes a group adds to its state.
const PASSED: u32 = 1 << (GROUP_SLOTS as u32 + MARKS);
const HOMELESS_BITS: u32 = (1 << GROUP_SLOTS) - 1;

/// What the stash holds of one key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Holding {
    pub(crate) copies: u32,
    /// Whether the key came for lack of room, and so has no entry in the table.
    pub(crate) homeless: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StashedKey {
    pub(crate) hash: KeyHash,
    pub(crate) holding: Holding,
}

/// One cache line.
#[derive(Default)]
#[repr(align(64))]
struct Group {
    /// 0 in a free slot.
    hashes: [AtomicU64; GROUP_SLOTS],
    copies: [AtomicU32; GROUP_SLOTS],
    state: AtomicU32,
}

impl Group {
    /// Compares every slot before it branches, as no predictor could guess the right one.
    #[inline(always)]
    fn find(&self, stored: u64) -> Option<Slot<'_>> {
        let equal = |index: usize| u32::from(self.hashes[index].load(Ordering::Acquire) == stored);
        let found = (0..GROUP_SLOTS).fold(0, |found, index| found | equal(index) << index);
        let index = found.trailing_zeros() as usize;
        (index < GROUP_SLOTS).then_some(Slot { group: self, index })
    }

    #[inline(always)]
    fn state(&self) -> u32 {
        self.state.load(Ordering::Acquire)
    }

    fn set_state(&self, state: u32) {
        self.state.store(state, Ordering::Release);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slot<'m> {
    group: &'m Group,
    index: usize,
}

impl Slot<'_> {
    #[inline(always)]
    pub(super) fn holding(self) -> Holding {
        Holding {
            copies: self.group.copies[self.index].load(Ordering::Acquire),
            homeless: self.group.state() >> self.index & 1 == 1,
        }
    }

    #[inline(always)]
    pub(super) fn set_copies(self, copies: u32) {
        self.group.copies[self.index].store(copies, Ordering::Release);
    }

    pub(super) fn set(self, holding: Holding) {
        self.set_copies(holding.copies);
        let others = self.group.state() & !(1 << self.index);
        self.group
            .set_state(others | u32::from(holding.homeless) << self.index);
    }
}

pub(super) struct Map {
    groups: Box<[Group]>,
    /// Odd and random, so that not even a forged file can pile its keys into one group.
    multiplier: u64,
}

impl Map {
    /// The fewest groups that take `keys` keys.
    pub(super) fn fewest_groups(keys: u64) -> u64 {
        keys.div_ceil(MOST_KEYS_A_GROUP)
    }

    /// The size to rebuild a map of `groups` at before it holds `keys`, unless it suits them.
    pub(super) fn better_size(groups: u64, keys: u64) -> Option<u64> {
        let better = if keys > MOST_KEYS_A_GROUP * groups {
            // 2.75 keys a group, which is 23.3 bytes a key, leaves room for 45% more.
            4 * keys / 11
        } else if groups * GROUP_BYTES > keys * MOST_BYTES_A_KEY {
            // 3.5 keys a group leaves room for 14% more, or 24% fewer.
            2 * keys / 7
        } else {
            return None;
        };
        Some(better.max(Self::fewest_groups(keys))).filter(|&better| better != groups)
    }

    pub(super) fn new(groups: u64, multiplier: u64) -> Result<Self, OutOfMemory> {
        Ok(Self {
            groups: try_boxed(groups, Group::default)?,
            multiplier,
        })
    }

    pub(super) fn groups(&self) -> u64 {
        self.groups.len() as u64
    }

    /// Every group once, in the order in which the key would try them.
    #[inline(always)]
    fn probe(&self, hash: KeyHash) -> impl Iterator<Item = &Group> {
        let mut next =
            draw(stored(hash).wrapping_mul(self.multiplier), self.groups()).value as usize;
        (0..self.groups.len()).map(move |_| {
            let group = &self.groups[next];
            next = if next + 1 == self.groups.len() {
                0
            } else {
                next + 1
            };
            group
        })
    }

    #[inline(always)]
    pub(super) fn find(&self, hash: KeyHash) -> Option<Slot<'_>> {
        for group in self.probe(hash) {
            let slot = group.find(stored(hash));
            if slot.is_some() || group.state() & mark(hash) == 0 {
                return slot;
            }
        }
        None
    }

    /// For a reader who holds no lock.
    #[inline(always)]
    pub(super) fn copies(&self, hash: KeyHash) -> u32 {
        self.find(hash).map_or(0, |Slot { group, index }| {
            let copies = group.copies[index].load(Ordering::Acquire);
            // The key may have left, and the slot gone to another, whose copies these are.
            let is_still_here = group.hashes[index].load(Ordering::Acquire) == stored(hash);
            if is_still_here { copies } else { 0 }
        })
    }

    /// Adds a key that is not there. There must be a free slot.
    pub(super) fn add(&self, key: StashedKey) {
        for group in self.probe(key.hash) {
            if let Some(slot) = group.find(0) {
                // Before the hash, so that a reader who finds the key finds its copies.
                slot.set(key.holding);
                return group.hashes[slot.index].store(stored(key.hash), Ordering::Release);
            }
            group.set_state((group.state() + PASSED) | mark(key.hash));
        }
    }

    pub(super) fn remove(&self, hash: KeyHash, slot: Slot<'_>) {
        slot.group.hashes[slot.index].store(0, Ordering::Release);
        for group in self
            .probe(hash)
            .take_while(|&group| !std::ptr::eq(group, slot.group))
        {
            let state = group.state() - PASSED;
            // Marks are shared, so they go only with the last key that passed.
            group.set_state(if state < PASSED {
                state & HOMELESS_BITS
            } else {
                state
            });
        }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = StashedKey> {
        let slots = self
            .groups
            .iter()
            .flat_map(|group| (0..GROUP_SLOTS).map(move |index| Slot { group, index }));
        slots.filter_map(|slot| {
            let hash = slot.group.hashes[slot.index].load(Ordering::Acquire);
            (hash != 0).then(|| StashedKey {
                hash: KeyHash(hash),
                holding: slot.holding(),
            })
        })
    }
}

/// The bit that a key sets in the state of each group that it passes.
#[inline(always)]
fn mark(hash: KeyHash) -> u32 {
    1 << (GROUP_SLOTS as u32 + stored(hash) as u32 % MARKS)
}

/// The hash 0 would look like a free slot, so it counts as 1, which has the same tag.
#[inline(always)]
fn stored(hash: KeyHash) -> u64 {
    hash.0.max(1)
}
