//! Whatever loads must work: no panic, hang or stray read, and no key lost afterwards.
#![no_main]

mod cuckoo;
mod repair;
mod window;

use std::io::Read;

use cuculus::{CuckooFilter, LoadError, Snapshot, Stats, WindowFilter};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|input: &[u8]| {
    let Some(file) = repair::repaired(input) else {
        return;
    };
    let outcome = match CuckooFilter::read_from(&file[..]) {
        Err(LoadError::WrongKind { .. }) => {
            WindowFilter::read_from(&file[..]).map(window::exercise)
        }
        other => other.map(cuckoo::exercise),
    };
    if let Err(LoadError::HeaderChecksum | LoadError::BodyChecksum) = outcome {
        panic!("a checksum is wrong");
    }
});

fn bytes_of(mut snapshot: Snapshot<'_>) -> Vec<u8> {
    let mut bytes = Vec::new();
    snapshot.read_to_end(&mut bytes).unwrap();
    assert_eq!(bytes.len() as u64, snapshot.size());
    bytes
}

fn assert_stats_are_in_range(stats: Stats) {
    for share in [stats.load_factor, stats.false_positive_rate] {
        assert!((0.0..=1.0).contains(&share), "{stats:?}");
    }
}
