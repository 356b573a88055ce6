//! A concurrent cuckoo filter: a set that threads share, which answers "definitely absent" or
//! "maybe present" from a few bits a key. It deletes, grows while it is being read, and never loses
//! a key.
//!
//! ```
//! use cuculus::CuckooFilter;
//!
//! // A million keys fit, and at most one absent key in a thousand is taken for present.
//! let seen = CuckooFilter::new(1_000_000, 0.001)?;
//! std::thread::scope(|scope| {
//!     for _ in 0..8 {
//!         scope.spawn(|| {
//!             if seen.insert_if_absent("order-1742") == Ok(true) {
//!                 println!("only one thread gets here");
//!             }
//!         });
//!     }
//! });
//! assert!(seen.contains("order-1742"));
//! assert!(seen.remove("order-1742"));
//! # Ok::<(), cuculus::BuildError>(())
//! ```
//!
//! # Which call
//!
//! | to | use |
//! |---|---|
//! | hold a known number of keys in the least memory | [`CuckooFilter::new`] |
//! | forget keys after some time | [`WindowFilter`] |
//! | hold an unknown number | [`CuckooFilter::growable`], and a [`pin`](CuckooFilter::pin) for each busy thread |
//! | fit a memory budget, or trade memory for speed | [`CuckooFilter::builder`] |
//! | mirror a store, so that misses skip it | [`insert`](CuckooFilter::insert) before each new item is stored, [`remove`](CuckooFilter::remove) after it is deleted |
//! | drop repeats from a stream | [`insert_if_absent`](CuckooFilter::insert_if_absent) |
//! | go faster in a large filter | [`contains_many`](CuckooFilter::contains_many) and the other batch calls |
//! | survive a restart | [`save`](CuckooFilter::save) and [`load`](CuckooFilter::load); a [`snapshot`](CuckooFilter::snapshot) to pair with a log |
//! | build on several machines | [`empty_like`](CuckooFilter::empty_like) and [`merge`](CuckooFilter::merge), or [`union`](CuckooFilter::union) if they overlap |
//! | use your own type as a key | [`Key`] |
//!
//! The [guide] has the [settings](guide::settings), the [guarantees](guide::guarantees) and the way
//! [from other filters](guide::migrating).
//!
//! # What threads see
//!
//! A key whose insert happened before a look-up is found, through any kick or resize, until it is
//! removed. Look-ups are lock-free, on any target that has 64-bit atomics; elsewhere
//! `portable-atomic` falls back to global locks. An insert or a remove is one compare-and-swap,
//! unless entries must be moved to make room, or keys repeat. A refused insert loses nothing, and
//! names its cause.
//!
//! # Removing safely
//!
//! A filter cannot tell colliding keys apart, so removing a key that is not there may take the
//! entry of one that is.
//!
//! 1. Remove a key only as often as you added it. `contains` is not evidence that you did.
//! 2. After `insert_if_absent`, only the caller that got `true` may remove the key.
//!
//! # Async code
//!
//! Call the single-key methods directly. Those that go through the whole table (`save`, `load`,
//! `clone`, `clear`, `merge`, `union` and `reserve`) block, and belong in `spawn_blocking`. No
//! other call waits for a save or a clone.
//!
//! # Features
//!
//! - `rayon` (default): `par_insert`, `par_contains` and `par_remove`.
//! - `serde`: `Serialize` and `Deserialize`, as the bytes of [`write_to`](CuckooFilter::write_to).
//! - `uuid`, `bytes`: [`Key`] for those crates' types.

mod bucket;
mod error;
mod filter;
mod format;
mod growth;
pub mod guide;
mod key;
mod masked;
mod memory;
mod sizing;
mod stash;
mod sync;
mod table;
#[cfg(test)]
mod tests;
mod window;

pub use crate::bucket::{Family, Layout};
pub use crate::error::{BatchError, BuildError, FailedInserts, InsertError, LoadError, MergeError};
pub use crate::filter::{Builder, CuckooFilter, OwnedPinned, Pinned, Plan, Stats, WindowFilter};
pub use crate::format::Snapshot;
pub use crate::key::{Hashed, Key, KeyEncoder};
pub use crate::window::Window;

// The account of memory counts on these.
const _: () = {
    assert!(size_of::<CuckooFilter>() as u64 <= sizing::FILTER_BYTES);
    assert!(size_of::<WindowFilter>() as u64 <= sizing::FILTER_BYTES);
    // With the counts of two `Arc`s, and two pointers.
    assert!(
        size_of::<table::Table<bucket::Stamped<bucket::Tailed>>>() as u64 + 48
            <= sizing::TABLE_BYTES
    );
    assert!(size_of::<window::Generations>() as u64 + 128 <= sizing::WINDOW_BYTES);
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
