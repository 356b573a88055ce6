//! Work on a whole table, which is done at its gate.

mod freeze;
mod merge;

pub(crate) use self::freeze::{Exclusive, Frozen};
