//! Tests of the public API, in one binary so that it links once.
//!
//! `--skip process::` leaves out the tests that start child processes, which emulators and
//! sanitizers cannot run. With `FULL_SIZE=1`, the tests that are scaled down run at full size, which
//! calls for `--release` and 3 GB of memory.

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
mod paths;
mod poor_keys;
#[cfg(target_os = "linux")]
mod process;
mod rate;
mod refusals;
mod refused_memory;
mod repeats;
mod saving;
mod sections;
#[cfg(feature = "serde")]
mod serde;
mod settings;
mod shrink;
mod sizing;
mod snapshots;
#[cfg(target_os = "linux")]
mod soak;
mod specification;
mod stats;
mod stress;
mod twins;
mod union;
mod window;
