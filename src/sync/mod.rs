//! Every atomic, lock and wait of the crate, and its randomness.
//!
//! `loom-tests` compiles the rest of the source against its own version of this module, so the
//! models run the code that ships.

mod spin;
mod thread_index;

use std::hash::{BuildHasher, RandomState};
pub(crate) use std::sync::atomic::Ordering;
pub(crate) use std::sync::{Mutex, MutexGuard, OnceLock};

pub(crate) use arc_swap::{ArcSwap, ArcSwapOption, Guard};
pub(crate) use crossbeam_utils::{Backoff, CachePadded};
/// A count. No key's presence rests on it, so most models need not explore its interleavings.
pub(crate) use portable_atomic::AtomicU64 as Counter;
pub(crate) use portable_atomic::{AtomicBool, AtomicU32, AtomicU64};

pub(crate) use self::spin::SpinMutex;
pub(crate) use self::thread_index::{
    OWNED_INDEXES, assign_thread_index, indexes_in_use, thread_index,
};

/// A number that others cannot guess.
pub(crate) fn random() -> u64 {
    RandomState::new().hash_one(())
}
