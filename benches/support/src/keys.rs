//! Numbered keys in two shapes, so that every filter can be given the same ones.

use std::hash::Hash;
use std::ops::Range;

use cuculus::Key;
use rapidhash::v3::{RapidSecrets, rapidhash_v3_inline};

/// Keys numbered from here up are never inserted.
pub const FIRST_ABSENT: u64 = 1 << 62;

/// A key that every contender can hash.
pub trait BenchKey: Key + Hash + Eq + Clone + Send + Sync + 'static {
    /// The name of the shape, for headings.
    const SHAPE: &str;

    /// The key with this number. Different numbers give different keys.
    fn nth(number: u64) -> Self;

    /// Does the same work as the filter's hash, which is private.
    fn rapidhash(&self, secrets: &RapidSecrets) -> u64;

    /// The keys with these numbers.
    fn range(numbers: Range<u64>) -> Vec<Self> {
        numbers.map(Self::nth).collect()
    }
}

impl BenchKey for u64 {
    const SHAPE: &str = "u64";

    #[inline]
    fn nth(number: u64) -> Self {
        scramble(number)
    }

    #[inline(always)]
    fn rapidhash(&self, secrets: &RapidSecrets) -> u64 {
        rapidhash_v3_inline::<true, false, false>(&u128::from(*self).to_le_bytes(), secrets)
    }
}

impl BenchKey for Box<str> {
    const SHAPE: &str = "40-byte string";

    fn nth(number: u64) -> Self {
        let mut key = String::with_capacity(40);
        key.push_str("https://example.com/doc/");
        key.push_str(&format!("{:016x}", scramble(number)));
        key.into()
    }

    #[inline(always)]
    fn rapidhash(&self, secrets: &RapidSecrets) -> u64 {
        rapidhash_v3_inline::<true, false, false>(self.as_bytes(), secrets)
    }
}

/// A number below `len` by Zipf's law, as a word of a text is: `n` is about `n` times rarer than 0.
pub fn skewed(rng: &mut fastrand::Rng, len: usize) -> usize {
    let rank = (len as f64 + 1.0).powf(rng.f64()) as usize;
    rank.min(len) - 1
}

/// SplitMix64's finaliser: a bijection whose output looks random, so no cheap hasher is caught out.
#[inline]
pub fn scramble(number: u64) -> u64 {
    let mixed = (number ^ (number >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}
