//! Tests of the public API, in one binary so that it links once.
//!
//! `--skip process::` leaves out the tests that start child processes, which emulators and
//! sanitizers cannot run.

mod support;

mod basics;
mod batches;
mod capacity;
mod damage;
mod format;
mod golden;
mod growth;
mod keys;
mod memory;
mod merge;
mod model;
mod poor_keys;
#[cfg(target_os = "linux")]
mod process;
mod rate;
mod refusals;
mod saving;
#[cfg(feature = "serde")]
mod serde;
mod settings;
mod shrink;
mod sizing;
#[cfg(target_os = "linux")]
mod soak;
mod stats;
mod stress;
mod twins;
