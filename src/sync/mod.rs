//! Every atomic, lock and wait of the crate.
//!
//! `loom-tests` compiles the rest of the source against its own version of this module, so the
//! models run the code that ships.

mod thread_index;

pub(crate) use std::sync::atomic::Ordering;
pub(crate) use std::sync::{Mutex, MutexGuard};

pub(crate) use arc_swap::{ArcSwap, Guard};
pub(crate) use crossbeam_utils::{Backoff, CachePadded};
/// A statistic. It orders nothing, so the models need not explore its interleavings.
pub(crate) use portable_atomic::AtomicU64 as Counter;
pub(crate) use portable_atomic::{AtomicBool, AtomicU64};

pub(crate) use self::thread_index::{OWNED_INDEXES, assign_thread_index, thread_index};
