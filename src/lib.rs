//! A concurrent cuckoo filter: a set that threads share, which answers "definitely absent" or
//! "maybe present". It deletes, grows while it is being read, and never loses a key.

mod bucket;
mod config;
mod error;
mod filter;
mod format;
mod growth;
mod key;
mod masked;
mod memory;
mod sizing;
mod sync;
mod table;

pub use crate::bucket::{Family, Layout};
pub use crate::config::{Builder, Plan};
pub use crate::error::{BatchError, BuildError, FailedInserts, InsertError, LoadError, MergeError};
pub use crate::filter::{CuckooFilter, Pinned, Stats};
pub use crate::key::{Hashed, Key, KeyEncoder};
