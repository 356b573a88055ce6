//! The protocol on atomic bucket words. `docs/design.md` gives the whole argument.
//!
//! # Terms
//!
//! - An *entry* is what one slot stores of a key: its *tag* and, in a growable table, a *tail*.
//! - A table has a left and a right half, and a key has one bucket in each. Keys with the same tag
//!   and the same buckets form a *class*.
//! - A *mover* is a thread that takes an entry to its other bucket, to make room. Between the two
//!   buckets the entry is *in flight*, and a *placeholder* keeps its old slot.
//! - A *stripe* is the locks of some tags. Its *kick word* is a seqlock, which movers lock and
//!   readers validate. Its *claim lock* orders the calls that add a key only if it is absent.
//! - The *gate* is a table's mutex for work on the whole of it, which may *freeze* it.
//!
//! # Invariants
//!
//! 1. An entry is in exactly one bucket, or else in flight. Its mover has then locked its kick
//!    word, named its class there, and left a placeholder for it.
//! 2. Every unlock of a kick word changes it.
//! 3. Everybody reads in the order stash, left bucket, right bucket, and a remove takes in that
//!    order.
//! 4. Every write to a live bucket is a read-modify-write that releases, and every read acquires.
//! 5. In a frozen table no entry is in flight.
//! 6. The holder of a kick or claim lock waits for nothing but the lock of a stash shard or an undo
//!    log's block, whose holders wait for none of the table's locks.

mod address;
mod calls;
mod counters;
mod counts;
mod gate;
mod geometry;
pub(crate) mod kick;
mod owner;
mod storage;
mod stripe;
mod undo;
mod whole;

pub(crate) use self::address::{Locate, Place, StoredEntry};
pub(crate) use self::calls::{
    Access, Call, Contains, Count, Insert, InsertIfAbsent, Remove, observe, retry_loop, run_batch,
};
pub(crate) use self::counters::Counters;
pub(crate) use self::counts::{Amount, Counts};
pub(crate) use self::geometry::Geometry;
pub(crate) use self::kick::MAX_KICKS;
pub(crate) use self::owner::{Fixed, RetryReason, TableOwner, View};
pub(crate) use self::storage::{Table, WordBytes, read};
pub(crate) use self::stripe::Stripes;
pub(crate) use self::undo::BLOCK_BUCKETS;
pub(crate) use self::whole::{Exclusive, Image, Merge, MergeFailure, MergeSource};
