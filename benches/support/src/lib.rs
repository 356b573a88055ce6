//! What the benchmarks share: keys, timed loops, flags and tables.

pub mod adapter;
pub mod churn;
pub mod cli;
pub mod keys;
pub mod markdown;
pub mod ours;
pub mod subject;
pub mod target;
pub mod timing;
pub mod workload;
