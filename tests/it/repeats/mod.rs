//! Capacity counts distinct keys, however often each is inserted, and after any history.

mod ceiling;
mod copies;
mod memory;
mod races;
