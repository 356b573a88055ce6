//! The copies that the table does not hold: an exact map from a key's hash to a number of copies.
//!
//! All copies of a key share two buckets, so a table alone cannot promise room for keys that
//! repeat. The stash is a third place for a copy, and comes before the buckets in the order of
//! invariant 3. It belongs to the filter, so no resize touches it. It is sharded by tag; writers
//! lock a shard, and readers take no lock.

mod budget;
mod map;
mod shard;
mod snapshot;

pub(crate) use self::budget::{Budget, NO_BUDGET};
pub(crate) use self::map::{Holding, StashedKey};
pub(crate) use self::snapshot::StashSnapshot;

use self::shard::{Shards, map_bytes};
use crate::bucket::Tag;
use crate::key::KeyHash;
use crate::sync::{AtomicU64, OnceLock, Ordering, SpinMutex};

/// One for each bit of [`Stash::in_use`].
const MAX_SHARDS: usize = u64::BITS as usize;

/// A filter has a shard for about this many keys, so that a small one stays small.
const KEYS_A_SHARD: u64 = 1024;

/// Why the stash did not take a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StashFull {
    /// It has as many keys as the filter promises to hold.
    Keys,
    /// The key would have more than `u32::MAX` copies here.
    Copies,
    Budget,
    Memory,
}

/// A value of [`Stash::in_use`].
#[derive(Clone, Copy)]
pub(crate) struct ShardsInUse(u64);

impl ShardsInUse {
    /// If this is `false`, a call on a key with this tag can go straight to the table. It costs a
    /// filter with an empty stash one test.
    #[inline(always)]
    pub(crate) fn may_hold(self, tag: Tag) -> bool {
        self.0 != 0 && {
            std::hint::cold_path();
            self.has(tag)
        }
    }

    #[inline(always)]
    fn has(self, tag: Tag) -> bool {
        self.0 >> (tag.0 % u64::from(u64::BITS)) & 1 == 1
    }
}

pub(crate) struct Stash {
    /// Bit `tag % 64` is set before a copy goes into that tag's shard, and until the shard is
    /// empty.
    in_use: AtomicU64,
    /// Allocated at first use.
    shards: OnceLock<Box<Shards>>,
    /// Held to allocate them, and by the start of a snapshot, which may have no shard to lock.
    first_use: SpinMutex<()>,
    /// How many tags the filter's layout has.
    tags: u32,
    max_keys: u64,
    budget: Budget,
}

impl Stash {
    pub(crate) fn new(tags: u64, max_keys: u64, budget: Budget) -> Self {
        Self {
            in_use: AtomicU64::new(0),
            shards: OnceLock::new(),
            first_use: SpinMutex::new(()),
            tags: tags as u32,
            max_keys,
            budget,
        }
    }

    #[inline(always)]
    pub(crate) fn in_use(&self) -> ShardsInUse {
        // Acquire pairs with the clearing of a bit, which follows the remove that emptied the
        // shard: the buckets then show the copy that stays.
        ShardsInUse(self.in_use.load(Ordering::Acquire))
    }

    #[inline(always)]
    fn tag(&self, hash: KeyHash) -> Tag {
        Tag::of(hash, self.tags.into()).0
    }

    /// The shards, unless they cannot hold a key with this tag.
    #[inline(always)]
    fn shards_for(&self, tag: Tag) -> Option<&Shards> {
        if self.in_use().has(tag) {
            self.shards.get().map(Box::as_ref)
        } else {
            None
        }
    }

    /// Lock-free.
    pub(crate) fn copies(&self, hash: KeyHash) -> u32 {
        let tag = self.tag(hash);
        self.shards_for(tag)
            .map_or(0, |shards| shards.copies(tag, hash))
    }

    /// Adds copies of a key. One that is here already stays as homeless as it was.
    pub(crate) fn add(&self, key: StashedKey) -> Result<(), StashFull> {
        let shards = self.allocated()?;
        self.change(shards, self.tag(key.hash), key.hash, |old| {
            let copies = old
                .copies
                .checked_add(key.holding.copies)
                .ok_or(StashFull::Copies)?;
            Ok(Holding {
                copies,
                ..if old.copies == 0 { key.holding } else { old }
            })
        })
    }

    /// Adds a copy of a key that is here already. Returns `false` if it is not, or has too many.
    pub(crate) fn add_if_present(&self, hash: KeyHash) -> bool {
        self.change_if_present(hash, |old| {
            Some(Holding {
                copies: old.copies.checked_add(1)?,
                ..old
            })
        })
    }

    /// Takes up to `copies` copies, and returns how many that was.
    pub(crate) fn take(&self, hash: KeyHash, copies: u32) -> u32 {
        let mut taken = 0;
        self.change_if_present(hash, |old| {
            taken = copies.min(old.copies);
            Some(Holding {
                copies: old.copies - taken,
                ..old
            })
        });
        taken
    }

    /// Notes that the key now has an entry in the table.
    pub(crate) fn mark_housed(&self, hash: KeyHash) {
        self.change_if_present(hash, |old| {
            Some(Holding {
                homeless: false,
                ..old
            })
        });
    }

    #[inline(always)]
    fn change_if_present(
        &self,
        hash: KeyHash,
        change: impl FnOnce(Holding) -> Option<Holding>,
    ) -> bool {
        let tag = self.tag(hash);
        self.shards_for(tag).is_some_and(|shards| {
            let change = |old: Holding| {
                (old.copies > 0)
                    .then(|| change(old))
                    .flatten()
                    .ok_or(StashFull::Copies)
            };
            self.change(shards, tag, hash, change).is_ok()
        })
    }

    fn shard_count(&self) -> usize {
        shard_count(self.max_keys)
    }

    /// The memory of a stash with a few keys in each shard, in a filter for up to `max_keys`.
    pub(crate) fn bytes_with_a_few_keys(max_keys: u64) -> u64 {
        let shards = shard_count(max_keys);
        Shards::bytes_when_empty(shards) + shards as u64 * map_bytes(1)
    }

    fn allocated(&self) -> Result<&Shards, StashFull> {
        if let Some(shards) = self.shards.get() {
            return Ok(shards);
        }
        let _first_use = self.first_use.lock();
        let count = self.shard_count();
        if self.shards.get().is_none() && !self.budget.try_take(Shards::bytes_when_empty(count)) {
            return Err(StashFull::Budget);
        }
        Ok(self.shards.get_or_init(|| Box::new(Shards::new(count))))
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.budget
    }

    fn total(&self, figure: fn(&Shards) -> u64) -> u64 {
        self.shards.get().map_or(0, |shards| figure(shards))
    }

    /// The copies of all its keys.
    pub(crate) fn len(&self) -> u64 {
        self.total(Shards::all_copies)
    }

    pub(crate) fn keys(&self) -> u64 {
        self.total(Shards::keys)
    }

    pub(crate) fn homeless_keys(&self) -> u64 {
        self.total(Shards::homeless_keys)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.total(Shards::bytes)
    }
}

fn shard_count(max_keys: u64) -> usize {
    1 << (max_keys / KEYS_A_SHARD)
        .clamp(1, MAX_SHARDS as u64)
        .ilog2()
}
