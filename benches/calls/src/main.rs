//! criterion benchmarks of every public call, in filters of 123,000 keys.
//!
//! Names are `call/filter/keys/threads`, so `cargo bench --bench calls -- 'hit/compact/u64'`
//! picks a few. Each reports its keys per second as throughput.

#[path = "../../peers/src/adapters"]
mod adapters {
    pub mod atomic_cuckoo;
    #[expect(dead_code, reason = "the other peers use the rest")]
    pub mod hasher;
}
mod batch;
mod fixture;
mod single;
mod whole;
mod window;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    if support::cli::should_skip() {
        return;
    }
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(250))
        .sample_size(10)
        .nresamples(2000)
        .configure_from_args();
    single::bench::<u64>(&mut criterion);
    single::bench::<Box<str>>(&mut criterion);
    batch::bench::<u64>(&mut criterion);
    batch::bench::<Box<str>>(&mut criterion);
    whole::bench(&mut criterion);
    window::bench(&mut criterion);
    criterion.final_summary();
}
