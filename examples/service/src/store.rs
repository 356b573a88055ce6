//! A folder of items, one file each, and a filter that holds a copy of each item's id.
//!
//! One rule keeps the filter from ever calling a stored item absent, in memory and on disk: an id
//! enters the filter before its file appears, and leaves after the file has gone.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cuculus::CuckooFilter;

use crate::folder::Folder;
use crate::journal::{self, JournaledFilter, Restored};

pub struct Store {
    folder: Folder,
    ids: JournaledFilter,
    disk_reads: AtomicU64,
}

impl Store {
    pub fn open(path: &Path) -> io::Result<Self> {
        let folder = Folder::open(path)?;
        let ids = match journal::restore(&folder.filter_path()) {
            Ok(Restored { ids, changes }) => {
                let len = ids.len();
                println!("restored the filter with {len} ids, after {changes} logged changes");
                ids
            }
            Err(error) => {
                println!("rebuilding the filter from the store ({error})");
                rebuild(&folder)?
            }
        };
        Ok(Self {
            ids: JournaledFilter::create(ids, &folder)?,
            folder,
            disk_reads: AtomicU64::new(0),
        })
    }

    pub fn save_filter(&self) -> io::Result<()> {
        self.ids.save(&self.folder)
    }

    pub fn read(&self, id: u64) -> io::Result<Vec<u8>> {
        self.disk_reads.fetch_add(1, Relaxed);
        fs::read(self.folder.item_path(id))
    }

    pub fn create(&self, id: u64, item: &[u8]) -> io::Result<()> {
        let mut file = self.folder.draft()?;
        file.write_all(item)?;
        self.ids.insert(id)?;
        if let Err(failure) = file.persist_noclobber(self.folder.item_path(id)) {
            self.ids.remove(id)?;
            return Err(failure.error);
        }
        Ok(())
    }

    pub fn delete(&self, id: u64) -> io::Result<()> {
        // Only the caller that deletes the file knows that the id has a copy to remove.
        fs::remove_file(self.folder.item_path(id))?;
        // Otherwise a power cut could bring back a file whose id has left.
        self.folder.sync_items()?;
        self.ids.remove(id)
    }

    pub fn ids(&self) -> &JournaledFilter {
        &self.ids
    }

    pub fn disk_reads(&self) -> u64 {
        self.disk_reads.load(Relaxed)
    }
}

fn rebuild(folder: &Folder) -> io::Result<CuckooFilter> {
    // The process that crashed may have deleted a file, and not synced that.
    folder.sync_items()?;
    let ids = CuckooFilter::growable(1_000, 0.001).map_err(io::Error::other)?;
    ids.insert_many(&folder.stored_ids()?)
        .map_err(io::Error::other)?;
    Ok(ids)
}
