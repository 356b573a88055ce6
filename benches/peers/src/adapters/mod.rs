//! One adapter for each peer, with the settings that suit it best.

pub mod atomic_cuckoo;
pub mod bloom;
pub mod counts;
pub mod cuckoo;
pub mod hasher;
pub mod quotient;
pub mod scalable;
pub mod windows;
