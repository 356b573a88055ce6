//! The filter that forgets.

mod capacity;
mod expiry;
mod model;
mod races;
mod settings;
mod storage;
