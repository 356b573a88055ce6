//! Tests that need a process to themselves: to kill it, to limit it, or to measure its memory.
//!
//! Each runs this binary again with only itself selected, and does its real work there.

use std::assert_matches;
use std::cell::Cell;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, thread};

use cuculus::{BuildError, CuckooFilter, InsertError, LoadError};
use rlimit::Resource;

use crate::support::threads::with_watchdog;
use crate::support::usage::{mapped_bytes, peak_resident_bytes, resident_bytes};
use crate::support::window::manual;
use crate::support::*;

/// Set only in a child, to the file that it may write.
const CHILD_FILE: &str = "CUCULUS_TEST_CHILD_FILE";

fn child_file() -> Option<PathBuf> {
    env::var_os(CHILD_FILE).map(PathBuf::from)
}

/// Reruns the current test, which the harness names its thread after.
fn child(file: &Path) -> Command {
    let mut command = Command::new("sh");
    // With SIGXFSZ ignored, a write past the file-size limit fails as it does on a full disk.
    command.args(["-c", r#"trap "" XFSZ; exec "$0" "$@""#]);
    command.arg(env::current_exe().unwrap());
    command.args([thread::current().name().unwrap(), "--exact", "--nocapture"]);
    // With one arena, glibc has no address space set aside that would slip under a cap.
    command.env("MALLOC_ARENA_MAX", "1").env(CHILD_FILE, file);
    command
}

fn in_own_process(test: impl FnOnce(&Path)) {
    if let Some(file) = child_file() {
        return with_watchdog(|| test(&file));
    }
    let folder = tempfile::tempdir().unwrap();
    assert_passes(&mut child(&folder.path().join("keys.filter")));
}

fn assert_passes(child: &mut Command) {
    let output = child.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(
        report.contains("ok. 1 passed"),
        "{}: {report}",
        output.status
    );
}

fn files_beside(file: &Path) -> usize {
    fs::read_dir(file.parent().unwrap()).unwrap().count() - 1
}

fn with_limit<T>(resource: Resource, bytes: usize, work: impl FnOnce() -> T) -> T {
    let (soft, hard) = resource.get().unwrap();
    resource.set(bytes as u64, hard).unwrap();
    let result = work();
    resource.set(soft, hard).unwrap();
    result
}

fn with_spare_memory<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    with_limit(Resource::AS, mapped_bytes() + bytes, work)
}

/// Has enough keys to touch every page of its table.
fn resident_filter(bytes: usize) -> CuckooFilter {
    let filter = build(seeded().memory_budget(bytes));
    insert_all(&filter, group(0, bytes / 256));
    filter
}

#[track_caller]
fn assert_near(real: usize, expected: usize) {
    assert!(real.abs_diff(expected) < 3 * MIB, "{real}, not {expected}");
}

#[test]
fn a_kill_during_save_leaves_the_old_file_or_the_new_one() {
    let versions = [1, 2].map(|number| {
        let filter = fixed(500_000, 0.001);
        insert_all(&filter, group(number, 5_000));
        filter
    });
    if let Some(file) = child_file() {
        // Ends only by the kill, or by a broken pipe if the parent has gone.
        for filter in versions.iter().cycle() {
            filter.save(&file).unwrap();
            println!("saved");
        }
    }

    let whole_files = versions.each_ref().map(to_bytes);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("keys.filter");
    let mut drafts_left = 0;
    for round in 0..20 {
        let mut saver = child(&file).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(saver.stdout.take().unwrap()).lines();
        let started = output.any(|line| line.unwrap().ends_with("saved"));
        thread::sleep(Duration::from_micros(round * 250));
        saver.kill().unwrap();
        saver.wait().unwrap();
        assert!(started);
        assert!(whole_files.contains(&fs::read(&file).unwrap()));
        assert!(files_beside(&file) <= 1);
        drafts_left += files_beside(&file);
    }
    assert!(drafts_left > 0, "no kill came during a save");
    versions[0].save(&file).unwrap();
    assert_eq!(files_beside(&file), 0);
}

#[test]
fn processes_that_save_to_one_path_take_turns() {
    let filter = fixed(20_000, 0.001);
    if let Some(file) = child_file() {
        insert_all(&filter, group(std::process::id().into(), 100));
        for _ in 0..30 {
            filter.save(&file).unwrap();
            assert_eq!(CuckooFilter::load(&file).unwrap().len(), 100);
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("keys.filter");
    thread::scope(|scope| {
        for mut saver in [(); 3].map(|()| child(&file)) {
            scope.spawn(move || assert_passes(&mut saver));
        }
    });
    assert_eq!(files_beside(&file), 0);
}

#[test]
fn a_save_with_no_address_space_to_spare_fails_or_succeeds_but_does_not_abort() {
    in_own_process(|file| {
        let filter = resident_filter(8 * MIB);
        insert_all(&filter, (0..30_000).chain(0..30_000));
        for spare in (0..20).map(|step| step * 16_384) {
            match with_spare_memory(spare, || filter.save(file)) {
                Ok(()) => assert_eq!(CuckooFilter::load(file).unwrap().len(), filter.len()),
                Err(error) => assert_eq!(error.kind(), ErrorKind::OutOfMemory),
            }
            let mut names = fs::read_dir(file.parent().unwrap()).unwrap();
            assert!(names.all(|entry| entry.unwrap().path() == file));
        }
    });
}

#[test]
fn the_destructor_of_a_thread_local_can_write_and_save() {
    struct SavesLast(Arc<CuckooFilter>, PathBuf);

    impl Drop for SavesLast {
        fn drop(&mut self) {
            insert_all(&self.0, (100..1_000).chain([7; 20]));
            self.0.save(&self.1).unwrap();
        }
    }

    thread_local!(static SAVER: Cell<Option<SavesLast>> = const { Cell::new(None) });

    in_own_process(|file| {
        // One of the two orders has the crate's own thread-locals destroyed first.
        for is_set_first in [true, false] {
            let filter = Arc::new(growable(0, 0.001));
            let saver = SavesLast(Arc::clone(&filter), file.to_owned());
            let worker = thread::spawn(move || {
                if is_set_first {
                    SAVER.set(None);
                }
                insert_all(&filter, 0..100);
                SAVER.set(Some(saver));
            });
            worker.join().unwrap();
            assert_drains(
                &CuckooFilter::load(file).unwrap(),
                (0..1_000).chain([7; 20]),
            );
        }
    });
}

#[test]
fn a_bare_name_is_saved_in_the_working_folder() {
    in_own_process(|file| {
        env::set_current_dir(file.parent().unwrap()).unwrap();
        fixed(10, 0.01).save(file.file_name().unwrap()).unwrap();
        assert!(file.is_file() && files_beside(file) == 0);
    });
}

#[test]
fn a_full_disk_leaves_the_old_file() {
    in_own_process(|file| {
        let old = fixed(100, 0.001);
        old.save(file).unwrap();
        let new = resident_filter(MIB);
        let length = to_bytes(&new).len();
        for room in [0, 20, length / 2, length - 1] {
            let outcome = with_limit(Resource::FSIZE, room, || new.save(file));
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::FileTooLarge);
            assert_eq!(fs::read(file).unwrap(), to_bytes(&old));
            assert_eq!(files_beside(file), 0);
        }
        new.save(file).unwrap();
        assert_eq!(CuckooFilter::load(file).unwrap().len(), new.len());
    });
}

#[test]
fn without_memory_to_grow_a_filter_fills_up_says_so_and_recovers() {
    in_own_process(|_| {
        let filter = growable(400_000, 0.001);
        let capacity = filter.capacity();
        let accepted = with_spare_memory(MIB, || {
            assert_eq!(filter.reserve(2 * capacity), Err(InsertError::OutOfMemory));
            let mut outcomes = (0..).map(|key| (key, filter.insert(&key)));
            let (refused, outcome) = outcomes.find(|(_, outcome)| outcome.is_err()).unwrap();
            assert_eq!(outcome, Err(InsertError::OutOfMemory));
            assert_holds(&filter, 0..refused);
            remove_all(&filter, 0..20_000);
            insert_all(&filter, 0..1_000);
            refused
        });
        let stats = filter.stats();
        assert!(accepted as usize > capacity);
        assert!(stats.failed_inserts.out_of_memory > 0);
        assert_eq!(stats.resizes, 0);

        insert_all(&filter, (1_000..20_000).chain(accepted..500_000));
        assert_eq!(filter.stats().resizes, 1);
        assert_drains(&filter, 0..500_000);
    });
}

#[test]
fn without_memory_building_copying_and_loading_are_errors() {
    in_own_process(|file| {
        let filter = resident_filter(8 * MIB);
        filter.save(file).unwrap();
        with_spare_memory(2 * MIB, || {
            let built = seeded().memory_budget(8 * MIB).build();
            for outcome in [built, filter.try_clone(), filter.empty_like()] {
                let error = outcome.unwrap_err();
                let BuildError::OutOfMemory { bytes, .. } = error else {
                    panic!("{error:?}");
                };
                assert_near(bytes as usize, 8 * MIB);
                assert_mentions(error, &[&bytes.to_string()]);
            }
            let error = CuckooFilter::load(file).unwrap_err();
            assert_matches!(error, LoadError::OutOfMemory { .. });
        });
        assert_drains(&filter.clone(), group(0, filter.len()));
    });
}

#[test]
fn building_cloning_and_loading_an_empty_filter_touch_no_memory() {
    in_own_process(|_| {
        let before = resident_bytes();
        let filter = build(seeded().memory_budget(64 * MIB));
        let loaded = CuckooFilter::read_from(filter.snapshot()).unwrap();
        let window = manual(seeded().memory_budget(64 * MIB));
        let copies = (filter.clone(), window.clone());
        assert!(loaded.is_empty() && copies.0.is_empty() && copies.1.is_empty());
        assert_near(resident_bytes(), before);
    });
}

#[test]
fn large_tables_are_reported_truly_and_freed_after_growth() {
    in_own_process(|_| {
        let before = mapped_bytes();
        let filter = growable(1_000_000, 0.001);
        insert_all(&filter, 0..100_000);
        filter.reserve(12_000_000).unwrap();
        insert_all(&filter, 100_000..200_000);
        let reported = filter.stats().memory_bytes;
        assert!(reported > 32 * MIB);
        assert_near(mapped_bytes(), before + reported);
        drop(filter);
        assert_near(mapped_bytes(), before);
    });
}

#[test]
fn streaming_a_large_filter_out_and_back_makes_no_second_copy() {
    in_own_process(|file| {
        let filter = resident_filter(64 * MIB);
        let (with_one_table, len) = (resident_bytes(), filter.len());
        filter.save(file).unwrap();
        drop(filter);
        let loaded = CuckooFilter::load(file).unwrap();
        assert_near(peak_resident_bytes(), with_one_table);
        assert_holds(&loaded, group(0, len));
    });
}

#[test]
fn a_cut_file_costs_only_the_memory_that_was_read() {
    in_own_process(|_| {
        let mut start = [0; 4_096];
        let huge = build(seeded().memory_budget(512 * MIB));
        huge.write_to(start.as_mut_slice()).unwrap_err();
        let before = peak_resident_bytes();
        let error = CuckooFilter::read_from(start.as_slice()).unwrap_err();
        assert_matches!(error, LoadError::Truncated);
        assert_near(peak_resident_bytes(), before);
    });
}

#[test]
fn a_reserve_that_memory_cannot_meet_does_not_grow_part_of_the_way() {
    in_own_process(|_| {
        let filter = growable(1_000_000, 0.001);
        let table = filter.stats().memory_bytes;
        for doublings in [2, 5] {
            // Enough for the table before the last, and not for the last.
            let spare = (table << doublings) * 3 / 4;
            let keys = (filter.capacity() << doublings) * 3 / 4;
            let outcome = with_spare_memory(spare, || filter.reserve(keys));
            assert_eq!(outcome, Err(InsertError::OutOfMemory));
            assert_eq!(filter.stats().resizes, 0);
        }
    });
}
