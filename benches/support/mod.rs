//! What the benchmarks share: keys, timed loops, and one adapter for each filter.

pub mod adapters;
pub mod churn;
pub mod cli;
pub mod keys;
pub mod markdown;
pub mod subject;
pub mod timing;
pub mod workload;
