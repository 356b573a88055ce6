//! What can go wrong, and what to do about it.

mod build;
mod insert;
mod load;
mod merge;

pub use self::build::BuildError;
pub use self::insert::{BatchError, FailedInserts, InsertError};
pub use self::load::LoadError;
pub use self::merge::MergeError;

/// The system refused an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OutOfMemory {
    pub(crate) bytes: u64,
}
