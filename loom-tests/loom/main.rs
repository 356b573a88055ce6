//! Exhaustive models of the protocol on tiny tables. See `README.md`.

include!("../common/root.rs");

mod calls;
mod checker;
mod explore;
mod models;
mod tiny;
mod tiny_window;
