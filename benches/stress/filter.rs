//! The calls that both kinds of filter have.

use cuculus::{CuckooFilter, InsertError, Stats, WindowFilter};

use crate::key_set::Key;

pub trait Filter: Sync {
    fn contains(&self, key: &Key) -> bool;
    fn insert_if_absent(&self, key: &Key) -> Result<bool, InsertError>;
    fn stats(&self) -> Stats;
}

macro_rules! forward {
    ($filter:ty) => {
        impl Filter for $filter {
            #[inline]
            fn contains(&self, key: &Key) -> bool {
                Self::contains(self, key)
            }

            #[inline]
            fn insert_if_absent(&self, key: &Key) -> Result<bool, InsertError> {
                Self::insert_if_absent(self, key)
            }

            fn stats(&self) -> Stats {
                Self::stats(self)
            }
        }
    };
}

forward!(CuckooFilter);
forward!(WindowFilter);
