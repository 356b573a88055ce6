//! The models. `P` is in the left bucket of a filter made by `with(&[P], &[])`.

mod claims;
mod counters;
mod duplicates;
mod freezing;
mod inserts;
mod merges;
mod migration;
mod moves;
mod progress;
mod resizes;
mod snapshots;
mod stale_views;
mod stash;
mod sweeps;
mod tails;
mod windows;

mod prelude {
    pub(super) use crate::bucket::Side;
    pub(super) use crate::calls::Calls;
    pub(super) use crate::error::InsertError;
    pub(super) use crate::explore::{model, model_within, race};
    pub(super) use crate::table::{Image, TableOwner, View};
    pub(super) use crate::tiny::*;
}
