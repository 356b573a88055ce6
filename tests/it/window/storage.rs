//! A window through a save, a clone and a restart.

use std::assert_matches;
use std::time::Duration;

use cuculus::{CuckooFilter, LoadError, Window, WindowFilter};

use crate::support::file::File;
use crate::support::window::*;
use crate::support::*;

const HOUR: Duration = Duration::from_secs(3_600);

#[test]
fn a_file_and_a_clone_keep_the_manual_time_and_each_keys_age() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for filter in both_kinds(20_000, EXACT).map(manual) {
        renew_all(&filter, group(1, 10_000));
        advance(&filter, 300);
        renew_all(&filter, group(2, 10_000));
        // These begin a sweep, and are too few to end it.
        advance(&filter, SPAN);
        renew_all(&filter, group(3, 2));
        assert!(File::parse(&saved(&filter)).window.unwrap().swept > 0);

        filter.save(&file).unwrap();
        for copy in [filter.clone(), WindowFilter::load(&file).unwrap()] {
            assert!(saved(&copy) == saved(&filter));
            let mut held = Vec::new();
            for now in (SPAN..3_000).step_by(100) {
                advance(&copy, now);
                renew_all(&copy, group(4, 1));
                held.push([1, 2, 3].map(|number| found(&copy, group(number, 10_000))));
            }
            held.dedup();
            assert_eq!(held, [[0, 10_000, 2], [0, 0, 2], [0, 0, 0]]);
        }
        assert_eq!(filter.time(), Duration::from_secs(SPAN));
    }
}

#[test]
fn a_snapshot_keeps_its_moment_while_every_stamp_is_used_again() {
    for filter in both_kinds(60_000, 0.001).map(manual) {
        renew_all(&filter, 0..5_000);
        let (expected, mut snapshot) = (saved(&filter), filter.snapshot());
        for round in 1..20 {
            advance(&filter, round * 100);
            renew_all(&filter, group(round, 5_000));
        }
        let mut bytes = Vec::new();
        std::io::copy(&mut snapshot, &mut bytes).unwrap();
        assert!(bytes == expected && snapshot.size() == bytes.len() as u64);
    }
}

#[test]
fn time_on_disk_counts_and_no_wall_clock_gives_a_key_longer() {
    let filter = build_window(seeded().capacity(100), Window::Time(HOUR));
    renew_all(&filter, 0..1);
    let file = File::parse(&saved(&filter));
    let saved_at = Duration::from_nanos(file.window.unwrap().wall_time);
    let minutes_left = |wall_time: Duration| {
        let nanoseconds = wall_time.as_nanos().try_into().unwrap_or(u64::MAX);
        let edited = file
            .clone()
            .with_window(|window| window.wall_time = nanoseconds);
        let loaded = edited.read_window().unwrap();
        let is_gone = |&minutes: &u32| !loaded.contains_at(&0, loaded.time() + HOUR * minutes / 60);
        (0..).find(is_gone).unwrap()
    };
    for (wall_time, minutes) in [
        (saved_at, 60..=71),
        (saved_at - HOUR / 2, 30..=41),
        (saved_at - 2 * HOUR, 0..=0),
        (Duration::ZERO, 0..=0),
        (saved_at + HOUR, 60..=71),
        (Duration::MAX, 60..=71),
    ] {
        assert!(minutes.contains(&minutes_left(wall_time)), "{wall_time:?}");
    }
}

#[test]
fn loading_one_kind_of_filter_as_the_other_says_which_it_is() {
    for settings in both_kinds(100, 0.001) {
        let (window, cuckoo) = (saved(&manual(settings.clone())), to_bytes(&build(settings)));
        let error = CuckooFilter::read_from(&window[..]).unwrap_err();
        assert_matches!(error, LoadError::WrongKind { is_window: true });
        assert_mentions(error, &["is a WindowFilter"]);
        let error = WindowFilter::read_from(&cuckoo[..]).unwrap_err();
        assert_matches!(error, LoadError::WrongKind { is_window: false });
        assert_mentions(error, &["is a CuckooFilter"]);
    }
}

#[test]
#[cfg(feature = "serde")]
fn serde_uses_the_same_bytes_as_write_to() {
    let filter = manual(seeded().capacity(100));
    renew_all(&filter, 0..100);
    let json = serde_json::json!(filter);
    assert_eq!(json, serde_json::json!(saved(&filter)));
    assert!(saved(&serde_json::from_value(json).unwrap()) == saved(&filter));
}
