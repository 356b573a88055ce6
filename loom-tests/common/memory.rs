//! Stands in for `src/memory.rs`. A checker's atomics must be built one by one.

use std::ops::Deref;

use crate::error::OutOfMemory;
use crate::sync::AtomicU64;

/// So that a snapshot of even the smallest table has more than one block.
pub(crate) const BLOCK_WORDS: usize = 1;

pub(crate) struct Words(Box<[AtomicU64]>);

impl Words {
    pub(crate) fn zeroed(len: u64) -> Result<Self, OutOfMemory> {
        try_boxed(len, AtomicU64::default).map(Self)
    }

    pub(crate) fn prefer_huge_pages(&self) {}
}

impl Deref for Words {
    type Target = [AtomicU64];

    fn deref(&self) -> &[AtomicU64] {
        &self.0
    }
}

pub(crate) fn try_boxed<T>(len: u64, mut make: impl FnMut() -> T) -> Result<Box<[T]>, OutOfMemory> {
    Ok((0..len).map(|_| make()).collect())
}

pub(crate) fn try_reserve<T>(values: &mut Vec<T>, additional: usize) -> Result<(), OutOfMemory> {
    values.reserve_exact(additional);
    Ok(())
}

pub(crate) fn prefetch(_word: &AtomicU64) {}
