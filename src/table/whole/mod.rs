//! Work on a whole table, which is done at its gate.

mod entries;
mod freeze;
mod merge;
mod snapshot;

pub(crate) use self::freeze::Exclusive;
pub(crate) use self::merge::{Merge, MergeFailure, MergeSource};
pub(crate) use self::snapshot::Image;
