//! A damaged or foreign file is an error that names the cause, and costs little memory.

use std::assert_matches;
use std::fs;

use cuculus::{CuckooFilter, LoadError, WindowFilter};

use crate::support::file::File;
use crate::support::heap::measure;
use crate::support::window::{manual, renew_all, saved};
use crate::support::*;

/// One of each family with a stash, one of version 1, and a window.
fn small_files() -> Vec<Vec<u8>> {
    let mut files = Vec::from(layouts::growing(60).map(|settings| {
        let filter = build(settings);
        insert_all(&filter, (0..60).chain([7; 20]));
        to_bytes(&filter)
    }));
    files.push(File::parse(&files[0]).with(|file| file.version = 1).bytes());
    let window = manual(seeded().capacity(20));
    renew_all(&window, 0..20);
    files.push(saved(&window));
    files
}

#[track_caller]
fn rejection(file: &[u8]) -> LoadError {
    let mut outcome = Ok(());
    let used = measure(|| {
        outcome = match CuckooFilter::read_from(file) {
            Err(LoadError::WrongKind { .. }) => WindowFilter::read_from(file).map(drop),
            other => other.map(drop),
        }
    });
    assert!(used.peak < MIB);
    outcome.unwrap_err()
}

#[test]
fn every_prefix_of_a_file_is_truncated() {
    for file in small_files() {
        for length in 0..file.len() {
            let error = rejection(&file[..length]);
            assert_matches!(error, LoadError::Truncated, "{length}");
        }
    }
}

#[test]
fn every_flipped_bit_is_blamed_on_the_part_that_holds_it() {
    for file in small_files() {
        let mut causes = Vec::from_iter((0..file.len() * 8).map(|bit| {
            let mut damaged = file.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            match rejection(&damaged) {
                LoadError::NotAFilter => "magic",
                LoadError::UnsupportedVersion { .. } => "version",
                LoadError::HeaderChecksum => "header",
                LoadError::BodyChecksum => "body",
                other => panic!("bit {bit}: {other:?}"),
            }
        }));
        causes.dedup();
        assert_eq!(causes, ["magic", "version", "header", "body"]);
    }
}

#[test]
fn a_foreign_file_is_not_a_filter() {
    let text = "one key a line\n".repeat(100);
    for file in [text.as_bytes(), &[0; 1_000], &[0xff; 1_000]] {
        assert_matches!(rejection(file), LoadError::NotAFilter);
    }
}

#[test]
fn load_rejects_bytes_after_the_filter() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, [to_bytes(&fixed(10, 0.01)), vec![0]].concat()).unwrap();
    let error = CuckooFilter::load(&file).unwrap_err();
    assert_matches!(error, LoadError::TrailingBytes);
}

#[test]
fn each_load_error_names_its_cause() {
    assert_mentions(LoadError::Truncated, &["truncated", "restore"]);
    assert_mentions(LoadError::NotAFilter, &["not a saved", "path"]);
    assert_mentions(
        LoadError::UnsupportedVersion { version: 9 },
        &["version 9", "upgrade"],
    );
    assert_mentions(LoadError::HeaderChecksum, &["header", "checksum"]);
    assert_mentions(LoadError::BodyChecksum, &["body", "checksum"]);
    assert_mentions(
        LoadError::Invalid {
            reason: "it is odd",
        },
        &["invalid", "it is odd"],
    );
    assert_mentions(LoadError::TrailingBytes, &["more bytes", "read_from"]);
    assert_mentions(LoadError::OutOfMemory { bytes: 4_096 }, &["4096 bytes"]);
}
