//! Random schedules of 4 to 8 threads making random calls on the public types. See `README.md`.

include!("../common/root.rs");

mod checker;
mod history;
mod promises;
mod scenario;
mod schedules;
mod window_scenario;
mod worker;
