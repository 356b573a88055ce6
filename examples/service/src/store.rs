//! A folder of items, one file each, and a filter that holds one copy of each item's id.
//!
//! Two rules keep the filter from ever calling a stored item absent:
//!
//! 1. An id enters the filter before its file appears, and leaves after the file has gone.
//! 2. A saved filter exists only while the store is closed, so a crash cannot leave a stale one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cuculus::{CuckooFilter, Stats};
use tempfile::NamedTempFile;

const ITEMS: &str = "items";
const SAVED_FILTER: &str = "ids.filter";

pub struct Store {
    folder: PathBuf,
    ids: CuckooFilter,
    disk_reads: AtomicU64,
    /// Keeps out a second process, whose writes this filter would miss.
    _lock: File,
}

impl Store {
    pub fn open(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder.join(ITEMS))?;
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock()
            .map_err(|error| io::Error::other(format!("cannot lock {folder:?}: {error}")))?;

        let saved = folder.join(SAVED_FILTER);
        let ids = match CuckooFilter::load(&saved) {
            Ok(ids) => {
                println!("restored the filter with {} ids", ids.len());
                ids
            }
            Err(error) => {
                println!("rebuilding the filter from the store ({error})");
                ids_in(&folder.join(ITEMS))?
            }
        };
        if saved.try_exists()? {
            fs::remove_file(saved)?;
            sync_folder(folder)?;
        }
        Ok(Self {
            folder: folder.to_owned(),
            ids,
            disk_reads: AtomicU64::new(0),
            _lock: lock,
        })
    }

    pub fn close(self) -> io::Result<()> {
        // Otherwise a power cut could bring back a deleted file that the saved filter lacks.
        sync_folder(&self.folder.join(ITEMS))?;
        self.ids.save(self.folder.join(SAVED_FILTER))
    }

    pub fn may_hold(&self, id: u64) -> bool {
        self.ids.contains(&id)
    }

    pub fn read(&self, id: u64) -> io::Result<Vec<u8>> {
        self.disk_reads.fetch_add(1, Relaxed);
        fs::read(self.path_of(id))
    }

    pub fn create(&self, id: u64, item: &[u8]) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(item)?;
        // Not `insert_if_absent`: two ids that collide need a copy each, or deleting one would
        // hide the other.
        self.ids.insert(&id).map_err(io::Error::other)?;
        if let Err(failure) = file.persist_noclobber(self.path_of(id)) {
            self.ids.remove(&id);
            return Err(failure.error);
        }
        Ok(())
    }

    pub fn delete(&self, id: u64) -> io::Result<()> {
        // Only the caller that deletes the file knows that the id has a copy to remove.
        fs::remove_file(self.path_of(id))?;
        self.ids.remove(&id);
        Ok(())
    }

    pub fn filter_stats(&self) -> Stats {
        self.ids.stats()
    }

    pub fn disk_reads(&self) -> u64 {
        self.disk_reads.load(Relaxed)
    }

    fn path_of(&self, id: u64) -> PathBuf {
        self.folder.join(ITEMS).join(id.to_string())
    }
}

fn ids_in(items: &Path) -> io::Result<CuckooFilter> {
    let ids = CuckooFilter::growable(1_000, 0.001).map_err(io::Error::other)?;
    for entry in fs::read_dir(items)? {
        if let Ok(id) = entry?.file_name().to_string_lossy().parse::<u64>() {
            ids.insert(&id).map_err(io::Error::other)?;
        }
    }
    Ok(ids)
}

/// Makes the creation and deletion of the folder's files durable. Only Unix can sync a folder.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}
