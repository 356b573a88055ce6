//! The sections of version 2 load just if they keep the rules of `docs/format.md`.

use std::assert_matches;
use std::fmt::Debug;

use cuculus::{CuckooFilter, LoadError};

use crate::support::file::*;
use crate::support::heap::measure;
use crate::support::window::{renew_all, saved};
use crate::support::*;

const YEAR: u64 = 366 * 24 * 3_600 * 1_000_000_000;

#[track_caller]
fn assert_invalid(outcome: Result<impl Debug, LoadError>, cause: &str) {
    match outcome {
        Err(LoadError::Invalid { reason }) if reason.contains(cause) => {}
        other => panic!("{other:?}, not {cause:?}"),
    }
}

fn with_sections(edit: impl FnOnce(&mut Vec<Section>)) -> Result<CuckooFilter, LoadError> {
    let mut sections = File::fixed().sections();
    edit(&mut sections);
    CuckooFilter::read_from(File::fixed().bytes_with(sections).as_slice())
}

fn stashed(hash: u64, copies: u32, homeless: u8) -> Stashed {
    Stashed {
        hash,
        copies,
        homeless,
    }
}

/// A manual window of 600 ns at the time 1,000, with stamp 1 doomed and stamp 2 open.
fn window_file(layout: LayoutCode) -> File {
    let window = WindowSection {
        kind: 1,
        length: 600,
        time: 1_000,
        open: 2,
        doomed: 0b10,
        swept: 23,
        deadlines: [0, 1_000, 1_700, 0, 0, 0, 0, 0],
        ..WindowSection::default()
    };
    File::empty(layout).with(|file| file.window = Some(window))
}

fn window() -> File {
    window_file(code(PLAIN + STAMPED, 4, 16))
}

#[test]
fn each_section_comes_once_in_its_place_with_its_length() {
    assert_invalid(with_sections(|all| all.swap(0, 1)), "out of place");
    assert_invalid(
        with_sections(|all| all.insert(0, all[0].clone())),
        "out of place",
    );
    assert_invalid(
        with_sections(|all| all.insert(1, window().sections().remove(1))),
        "out of place",
    );
    for index in 0..3 {
        assert_invalid(with_sections(|all| all[index].tag = *b"NEXT"), "unknown");
        assert_invalid(with_sections(|all| all[index].contents.push(0)), "length");
    }
    assert_invalid(
        window().with(|file| file.window = None).read_window(),
        "out of place",
    );
}

#[test]
fn only_versions_1_and_2_are_known_and_only_2_has_windows() {
    for version in [0, 3, u32::MAX] {
        let error = File::fixed().with(|file| file.version = version).read();
        assert_matches!(error, Err(LoadError::UnsupportedVersion { version: v }) if v == version);
    }
    assert_invalid(
        window().with(|file| file.version = 1).read_window(),
        "layout",
    );
}

#[test]
fn a_budget_is_below_2_to_the_63_and_loads_even_if_it_is_overspent() {
    assert_invalid(File::fixed().with(|file| file.budget += 1).read(), "budget");
    let file = File::fixed().with(|file| (file.budget, file.stash) = (0, vec![stashed(5, 9, 1)]));
    let filter = file.read().unwrap();
    assert_eq!(File::parse(&to_bytes(&filter)), file);
    insert_all(&filter, 0..20);
    assert_eq!(filter.len(), 29);
}

#[test]
fn a_stashed_key_has_copies_and_a_known_flag_and_of_equal_ones_the_last_counts() {
    let with_stash =
        |keys: &[Stashed]| File::fixed().with(|file| file.stash = keys.to_vec()).read();
    assert_invalid(with_stash(&[stashed(5, 0, 0)]), "stashed key");
    assert_invalid(with_stash(&[stashed(5, 1, 2)]), "stashed key");
    let keys = [
        stashed(5, 100, 1),
        stashed(0, 100, 0),
        stashed(5, 3, 0),
        stashed(1, 4, 1),
    ];
    let stats = with_stash(&keys).unwrap().stats();
    assert_eq!((stats.len, stats.stashed_keys), (7, 2));
}

#[test]
fn a_huge_claimed_stash_costs_no_memory() {
    // The header, the first section, and the tag of the stash, without their checksums.
    let bytes = File::fixed().bytes();
    let (tag_end, length) = (HEADER_BYTES + 36 + 4, (13u64 << 59).to_le_bytes());
    let parts = [
        &bytes[..84],
        &bytes[88..100],
        &bytes[104..120],
        b"STSH",
        &length,
    ];
    let checksum = crc32fast::hash(&parts.concat()).to_le_bytes();
    let forged = [&bytes[..tag_end], &length, &checksum, &[1; 50_000]].concat();
    let used = measure(|| {
        let outcome = CuckooFilter::read_from(forged.as_slice());
        assert_matches!(outcome, Err(LoadError::Truncated));
    });
    assert!(used.peak < MIB);
}

#[test]
fn every_field_of_a_window_is_saved_where_it_was_read() {
    let file = window().with_window(|window| window.keys = [8, 7, 6, 5, 4, 3, 2, 1]);
    let filter = file.read_window().unwrap();
    assert_eq!(File::parse(&saved(&filter)), file);
    assert_eq!(filter.len(), 6);
    renew_all(&filter, 0..5);
}

#[test]
fn a_window_has_no_stash() {
    let file = window().with(|file| file.stash.push(stashed(5, 1, 0)));
    assert_invalid(file.read_window(), "stash");
}

#[test]
fn the_fields_of_a_window_keep_to_their_ranges() {
    let assert_refused = |cause, edit: fn(&mut WindowSection)| {
        assert_invalid(window().with_window(edit).read_window(), cause);
    };
    assert_refused("window is unknown", |window| window.kind = 3);
    assert_refused("window is unknown", |window| window.kind = 0);
    assert_refused("window is unknown", |window| window.length = 0);
    assert_refused("window is unknown", |window| window.length = 100 * YEAR + 1);
    assert_refused("times", |window| window.time = 400 * YEAR + 1);
    assert_refused("times", |window| window.time = u64::MAX);
    assert_refused("times", |window| window.deadlines[2] += 1);
    assert_refused("times", |window| window.deadlines[7] = u64::MAX);
    assert_refused("generations", |window| window.open += 8);
    assert_refused("generations", |window| window.open = 1);
    assert_refused("generations", |window| window.doomed += 256);
    assert_refused("generations", |window| window.doomed = 1);
    assert_refused("generations", |window| window.deadlines[1] += 1);
    assert_refused("generations", |window| window.swept += 1);
    let latest =
        window().with_window(|window| (window.time, window.length) = (400 * YEAR, 100 * YEAR));
    renew_all(&latest.read_window().unwrap(), 0..5);
}

#[test]
fn only_the_listed_layouts_are_stamped() {
    for family in [PLAIN, COMPACT, TAILED, 3] {
        for (slots, width) in (0..=9).flat_map(|slots| (0..=33).map(move |width| (slots, width))) {
            let is_listed = match (family, slots) {
                (PLAIN, 2..=5) => (11..=64 / slots).contains(&width),
                (TAILED, 2) => (27..=32).contains(&width),
                (TAILED, 3) => width == 21,
                _ => false,
            };
            let outcome = window_file(code(family + STAMPED, slots, width)).read_window();
            if is_listed {
                outcome.unwrap();
            } else {
                assert_invalid(outcome, "layout is unknown");
            }
        }
    }
}

#[test]
fn a_stamp_stands_only_on_the_entry_of_a_key() {
    let (plain, tailed) = (code(PLAIN + STAMPED, 4, 16), code(TAILED + STAMPED, 3, 21));
    for (layout, entry, placeholder) in [(plain, 2, 1), (tailed, 2 << 8 | 1, 1 << 8)] {
        let with_lane = |lane| {
            window_file(layout)
                .with(|file| file.buckets[5] = lane)
                .read_window()
        };
        for stamp in (1..8).map(|stamp| stamp << (layout.width - 3)) {
            with_lane(stamp | entry).unwrap();
            assert_invalid(with_lane(stamp), "bucket");
            assert_invalid(with_lane(stamp | placeholder), "bucket");
        }
    }
}
