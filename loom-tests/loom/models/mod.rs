//! The models. `P` is in the left bucket of a filter made by `with(&[P], &[])`.

mod claims;
mod duplicates;
mod freezing;
mod inserts;
mod merges;
mod migration;
mod moves;
mod progress;
mod resizes;
mod stale_views;
mod tails;

mod prelude {
    pub(super) use crate::bucket::Side;
    pub(super) use crate::calls::Calls;
    pub(super) use crate::error::InsertError;
    pub(super) use crate::explore::{model, model_within, race};
    pub(super) use crate::table::{TableOwner, View};
    pub(super) use crate::tiny::*;
}
