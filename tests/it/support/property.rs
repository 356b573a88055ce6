//! Seeded property tests.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::threads::with_watchdog;
use super::{SEED, scaled};

/// Fewer than `most` keys below `distinct`, of which the small ones come far more often.
pub fn skewed_keys(distinct: u64, most: usize) -> impl Strategy<Value = Vec<u64>> {
    let key = (0..distinct, 0..2 * distinct.ilog2());
    vec(key.prop_map(|(key, bits)| key % (2 << bits)), 0..most)
}

/// Each `series` draws other inputs.
pub fn for_all<S: Strategy>(series: u64, cases: u32, inputs: S, test: impl Fn(S::Value)) {
    let mut runner = TestRunner::new(Config {
        cases: cases * scaled(20, 1) as u32,
        rng_seed: RngSeed::Fixed(SEED + series),
        failure_persistence: None,
        max_shrink_time: 5_000,
        ..Config::default()
    });
    let outcome = with_watchdog(|| {
        runner.run(&inputs, |input| {
            test(input);
            Ok(())
        })
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}
