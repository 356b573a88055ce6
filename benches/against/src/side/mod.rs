//! What both revisions are asked to do.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Kind {
    /// Four slots of 16 bits
    Plain,
    /// What `new` gives
    Compact,
    /// What `growable` gives, with room for all the keys from the start
    Growable,
    /// The same from 1,000 keys, so that inserts pay for the resizes
    Growing,
}

#[derive(Clone, Copy, Debug)]
pub enum Style {
    Single,
    Pinned,
    Batch,
}

impl Style {
    pub const ALL: [Self; 3] = [Self::Single, Self::Pinned, Self::Batch];
}

#[derive(Clone, Copy)]
pub enum Call {
    Contains,
    Insert,
    InsertIfAbsent,
    Remove,
}

/// A filter of either revision.
pub trait Side: Sync {
    /// Makes `call` with each key, and counts the inserts that were refused.
    fn run(&self, call: Call, style: Style, keys: &[u64]) -> usize;
    fn memory_bytes(&self) -> usize;
    fn layout(&self) -> String;
}
