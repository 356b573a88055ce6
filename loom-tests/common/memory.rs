//! Stands in for `src/memory.rs`. A checker's atomics must be built one by one.

use std::ops::Deref;

use crate::error::OutOfMemory;
use crate::sync::AtomicU64;

pub(crate) struct Words(Box<[AtomicU64]>);

impl Words {
    pub(crate) fn zeroed(len: u64) -> Result<Self, OutOfMemory> { Ok(Self((0..len).map(|_| AtomicU64::new(0)).collect()))
    }

    pub(crate) fn prefer_huge_pages(&self) {}
}

impl Deref for Words {
    type Target = [AtomicU64];

    fn deref(&self) -> &[AtomicU64] {
        &self.0
    }
}

pub(crate) fn prefetch(_word: &AtomicU64) {}
