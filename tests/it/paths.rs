//! What `save` does to the file system.

use std::assert_matches;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use cuculus::{CuckooFilter, LoadError};
use tempfile::TempDir;

use crate::support::threads::{beside, race, with_watchdog};
use crate::support::*;

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    fn assert_has_only(&self, expected: &[&str]) {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name()));
        names.sort();
        assert_eq!(names, expected);
    }
}

fn sample() -> CuckooFilter {
    let filter = growable(10, 0.001);
    insert_all(&filter, (0..100).chain([7; 20]));
    filter
}

#[track_caller]
fn assert_is_the_sample(path: &Path) {
    assert!(fs::read(path).unwrap() == to_bytes(&sample()));
}

#[test]
fn save_replaces_the_file_and_leaves_nothing_beside_it() {
    let folder = Folder::new();
    let path = folder.path("keys");
    fixed(10_000, 0.001).save(&path).unwrap();
    race(3, |_| sample().save(&path).unwrap());
    assert_is_the_sample(&path);
    assert_drains(&CuckooFilter::load(&path).unwrap(), (0..100).chain([7; 20]));
    folder.assert_has_only(&["keys"]);
}

#[test]
fn once_a_save_returns_no_older_one_replaces_its_file() {
    let (folder, filter) = (Folder::new(), fixed(1_000, 1e-7));
    let path = folder.path("keys");
    let keep_saving = |_, writer: &threads::Foreground| {
        while writer.goes_on() {
            filter.save(&path).unwrap();
        }
    };
    beside(2, keep_saving, || {
        for key in group(0, scaled(1_000, 60)) {
            insert_all(&filter, [key]);
            filter.save(&path).unwrap();
            (0..5).for_each(|_| assert_holds(&CuckooFilter::load(&path).unwrap(), [key]));
        }
    });
    folder.assert_has_only(&["keys"]);
}

#[test]
fn a_missing_path_is_an_io_error() {
    let folder = Folder::new();
    let path = folder.path("missing/keys");
    assert_eq!(
        sample().save(&path).unwrap_err().kind(),
        ErrorKind::NotFound
    );
    let error = CuckooFilter::load(&path).unwrap_err();
    assert_matches!(error, LoadError::Io(cause) if cause.kind() == ErrorKind::NotFound);
}

#[test]
fn a_folder_is_no_file_to_save_to() {
    let folder = Folder::new();
    fs::create_dir(folder.path("inner")).unwrap();
    for name in ["inner", "inner/", "inner/.", "inner/.."] {
        let error = sample().save(folder.path(name)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::IsADirectory);
        assert_mentions(error, &["inner", "not a regular file"]);
    }
    for path in [folder.path("new/"), folder.path("new/.."), PathBuf::new()] {
        sample().save(path).unwrap_err();
    }
    folder.assert_has_only(&["inner"]);
    assert_eq!(fs::read_dir(folder.path("inner")).unwrap().count(), 0);
}

#[test]
fn a_name_can_be_as_long_as_the_file_system_allows() {
    let (folder, name) = (Folder::new(), "k".repeat(255));
    sample().save(folder.path(&name)).unwrap();
    assert_is_the_sample(&folder.path(&name));
    sample().save(folder.path(&"k".repeat(300))).unwrap_err();
    folder.assert_has_only(&[&name]);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    use std::process::Command;

    use super::*;

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o7777
    }

    fn create(path: &Path, mode: u32) {
        fs::write(path, "old").unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    }

    #[test]
    fn a_file_keeps_its_mode_and_a_new_one_gets_the_usual() {
        let folder = Folder::new();
        for old_mode in [0o600, 0o640, 0o666, 0o400] {
            let path = folder.path(&old_mode.to_string());
            create(&path, old_mode);
            sample().save(&path).unwrap();
            assert_eq!(mode(&path), old_mode);
            assert_is_the_sample(&path);
        }
        fs::write(folder.path("usual"), "").unwrap();
        sample().save(folder.path("new")).unwrap();
        assert_eq!(mode(&folder.path("new")), mode(&folder.path("usual")));
    }

    #[test]
    fn a_chain_of_links_stays_and_its_target_is_replaced_with_its_mode() {
        let (folder, elsewhere) = (Folder::new(), Folder::new());
        let target = elsewhere.path("target");
        create(&target, 0o600);
        fs::create_dir(elsewhere.path("inner")).unwrap();
        symlink("../target", elsewhere.path("inner/third")).unwrap();
        symlink(elsewhere.path("inner"), folder.path("shortcut")).unwrap();
        symlink(folder.path("shortcut/third"), folder.path("second")).unwrap();
        symlink("second", folder.path("first")).unwrap();

        sample().save(folder.path("first")).unwrap();
        assert_is_the_sample(&target);
        assert_eq!(mode(&target), 0o600);
        let links = ["first", "second", "shortcut/third"];
        assert!(links.iter().all(|link| folder.path(link).is_symlink()));
        folder.assert_has_only(&["first", "second", "shortcut"]);
        elsewhere.assert_has_only(&["inner", "target"]);
    }

    #[test]
    fn a_dangling_link_gets_its_target() {
        let folder = Folder::new();
        symlink("target", folder.path("link")).unwrap();
        sample().save(folder.path("link")).unwrap();
        assert!(folder.path("link").is_symlink());
        assert_is_the_sample(&folder.path("target"));
    }

    #[test]
    fn a_link_to_itself_or_to_a_folder_is_an_error() {
        let folder = Folder::new();
        symlink("loop", folder.path("loop")).unwrap();
        symlink(".", folder.path("here")).unwrap();
        let error = |name| sample().save(folder.path(name)).unwrap_err();
        assert_mentions(error("loop"), &["symbolic links"]);
        assert_eq!(error("here").kind(), ErrorKind::IsADirectory);
        folder.assert_has_only(&["here", "loop"]);
    }

    #[test]
    fn a_fifo_is_an_error_and_stays() {
        let folder = Folder::new();
        let path = folder.path("fifo");
        assert!(
            Command::new("mkfifo")
                .arg(&path)
                .status()
                .unwrap()
                .success()
        );
        let error = with_watchdog(|| sample().save(&path)).unwrap_err();
        assert_mentions(error, &["fifo", "not a regular file"]);
        assert!(fs::metadata(&path).unwrap().file_type().is_fifo());
        folder.assert_has_only(&["fifo"]);
    }
}
