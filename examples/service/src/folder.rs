//! Where the service keeps its files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const ITEMS: &str = "items";
const DRAFT_PREFIX: &str = ".service-draft-";

pub struct Folder {
    path: PathBuf,
    /// Keeps out a second process, whose writes the filter would miss.
    _lock: File,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        fs::create_dir_all(path.join(ITEMS))?;
        let lock = File::create(path.join("lock"))?;
        lock.try_lock()
            .map_err(|error| io::Error::other(format!("cannot lock {path:?}: {error}")))?;
        // What a crash left behind.
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            if entry
                .file_name()
                .to_string_lossy()
                .starts_with(DRAFT_PREFIX)
            {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(Self {
            path: path.to_owned(),
            _lock: lock,
        })
    }

    /// A file to be filled, and then given its name.
    pub fn draft(&self) -> io::Result<NamedTempFile> {
        NamedTempFile::with_prefix_in(DRAFT_PREFIX, &self.path)
    }

    pub fn filter_path(&self) -> PathBuf {
        self.path.join("ids.filter")
    }

    pub fn item_path(&self, id: u64) -> PathBuf {
        self.path.join(ITEMS).join(id.to_string())
    }

    pub fn stored_ids(&self) -> io::Result<Vec<u64>> {
        let mut ids = Vec::new();
        for entry in fs::read_dir(self.path.join(ITEMS))? {
            ids.extend(entry?.file_name().to_string_lossy().parse::<u64>());
        }
        Ok(ids)
    }

    /// Makes the filter's file durable under its name.
    pub fn sync(&self) -> io::Result<()> {
        sync_folder(&self.path)
    }

    /// Makes the deletion of items durable.
    pub fn sync_items(&self) -> io::Result<()> {
        sync_folder(&self.path.join(ITEMS))
    }
}

/// Only Unix can sync a folder.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}
