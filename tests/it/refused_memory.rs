//! When the allocator says no, a call fails or does without, and no key is lost.

use std::assert_matches;
use std::io::{self, ErrorKind};

use cuculus::{BuildError, CuckooFilter, InsertError, LoadError, MergeError, WindowFilter};

use crate::support::heap::refusing;
use crate::support::skew::repeated;
use crate::support::window::*;
use crate::support::*;

#[test]
fn a_stash_that_cannot_grow_refuses_copies_until_it_can() {
    for filter in layouts::bounded(30_000).map(build) {
        insert_all(&filter, [0; 10]);
        let mut copies = repeated(1..30_000, 4);
        refusing(4_096, || copies.retain(|&key| add(&filter, key).is_ok()));
        let failed = filter.stats().failed_inserts;
        assert!(failed.out_of_memory > 0, "{failed:?}");
        assert_eq!(failed.total(), failed.out_of_memory, "{failed:?}");

        insert_all(&filter, 0..30_000);
        copies.extend((0..30_000).chain([0; 10]));
        assert_drains(&filter, copies);
    }
}

#[test]
fn removes_need_no_memory() {
    for filter in layouts::families(5_000).map(build) {
        let copies = repeated(0..5_000, 3);
        insert_all(&filter, copies.clone());
        refusing(256, || remove_all(&filter, copies.iter().copied()));
        assert_eq!((filter.len(), filter.stats().stashed_keys), (0, 0));
    }
}

#[test]
fn a_snapshot_that_cannot_record_a_write_fails_and_the_write_goes_ahead() {
    let (to_the_table, to_the_stash) = (Vec::from_iter(5_000..20_000), vec![7; 10]);
    for writes in [to_the_table, to_the_stash] {
        for filter in layouts::families(20_000).map(build) {
            let mut copies = repeated(0..5_000, 4);
            insert_all(&filter, copies.clone());
            let mut snapshot = filter.snapshot();
            refusing(1_024, || insert_all(&filter, writes.iter().copied()));
            for _ in 0..2 {
                let error = io::copy(&mut snapshot, &mut io::sink()).unwrap_err();
                assert_eq!(error.kind(), ErrorKind::OutOfMemory);
            }
            copies.extend(&writes);
            assert_drains(&reloaded(&filter), copies);
        }
    }
}

#[test]
fn a_merge_without_memory_for_its_source_adds_nothing() {
    for target in layouts::families(100_000).map(build) {
        insert_all(&target, 0..100);
        let source = part_of(&target, 50..150);
        for merge in [CuckooFilter::merge, CuckooFilter::union] {
            let outcome = refusing(100_000, || merge(&target, &source));
            assert_eq!(outcome, Err(MergeError::NoRoom(InsertError::OutOfMemory)));
        }
        assert_drains(&target, 0..100);
    }
}

#[test]
fn a_large_stash_without_memory_fails_a_clone_and_a_load() {
    let filter = fixed(30_000, 0.001);
    insert_all(&filter, repeated(0..30_000, 2));
    let bytes = to_bytes(&filter);
    refusing(200_000, || {
        let (cloned, loaded) = (filter.try_clone(), CuckooFilter::read_from(&bytes[..]));
        assert_matches!(cloned, Err(BuildError::OutOfMemory { .. }));
        assert_matches!(loaded, Err(LoadError::OutOfMemory { .. }));
    });
}

#[test]
fn a_window_without_memory_refuses_a_burst_and_loses_nothing() {
    let filter = manual(seeded().capacity(10_000).growable());
    let bytes = saved(&filter);
    let accepted = refusing(20_000, || {
        let (cloned, loaded) = (filter.try_clone(), WindowFilter::read_from(&bytes[..]));
        assert_matches!(cloned, Err(BuildError::OutOfMemory { .. }));
        assert_matches!(loaded, Err(LoadError::OutOfMemory { .. }));
        let refused = (0..).find_map(|key| renew(&filter, key).err().map(|cause| (key, cause)));
        let (key, cause) = refused.unwrap();
        assert_eq!(cause, InsertError::OutOfMemory);
        key
    });
    assert!(accepted >= 10_000);
    renew_all(&filter, accepted..30_000);
    assert_eq!(found(&filter, 0..30_000), 30_000);
}
