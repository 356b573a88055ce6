//! The hasher that every peer gets: foldhash's fast variant, one multiplication for a `u64`.
//!
//! Four of the five default to SipHash, and qfilter to foldhash's slower variant.

use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

use foldhash::fast::{FixedState, FoldHasher};

/// For the peers that take a `BuildHasher`. Its seed is a constant that the compiler can fold in.
pub type FastState = BuildHasherDefault<FastHasher>;

/// foldhash's hasher with the `Default` that some peers need.
#[derive(Clone)]
pub struct FastHasher(FoldHasher<'static>);

impl Default for FastHasher {
    #[inline(always)]
    fn default() -> Self {
        Self(FixedState::default().build_hasher())
    }
}

impl Hasher for FastHasher {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    #[inline(always)]
    fn write_u8(&mut self, value: u8) {
        self.0.write_u8(value);
    }

    #[inline(always)]
    fn write_u64(&mut self, value: u64) {
        self.0.write_u64(value);
    }

    #[inline(always)]
    fn write_usize(&mut self, value: usize) {
        self.0.write_usize(value);
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0.finish()
    }
}
