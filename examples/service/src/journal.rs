//! A filter that outlives its process: one file holds a snapshot, and then a line for each change
//! since. A snapshot alone would lack the ids that came after it, and call them absent.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use cuculus::{CuckooFilter, Stats};
use tempfile::NamedTempFile;

use crate::folder::Folder;

pub struct JournaledFilter {
    ids: CuckooFilter,
    /// Held for each change and its line, so that whoever has it sees no write in flight.
    journal: Mutex<Journal>,
    saves: AtomicU64,
}

struct Journal {
    file: Arc<File>,
    /// Where the snapshot ends, and the lines begin.
    start: u64,
}

/// A filter as its file left it.
pub struct Restored {
    pub ids: CuckooFilter,
    pub changes: usize,
}

/// Reads the snapshot, and makes the changes again. Any damage is an error.
pub fn restore(path: &Path) -> io::Result<Restored> {
    let mut file = BufReader::new(File::open(path)?);
    let ids = CuckooFilter::read_from(&mut file).map_err(io::Error::other)?;
    let (mut line, mut changes) = (String::new(), 0);
    while file.read_line(&mut line)? > 0 {
        changes += 1;
        let change = line
            .strip_suffix('\n')
            .and_then(|line| line.split_once(' '));
        match change.map(|(verb, id)| (verb, id.parse::<u64>())) {
            Some(("insert", Ok(id))) => ids.insert(&id).map_err(io::Error::other)?,
            Some(("remove", Ok(id))) if ids.remove(&id) => {}
            _ => return Err(io::Error::other(format!("change {changes} is damaged"))),
        }
        line.clear();
    }
    Ok(Restored { ids, changes })
}

impl JournaledFilter {
    /// Replaces the folder's file with one for `ids`.
    pub fn create(ids: CuckooFilter, folder: &Folder) -> io::Result<Self> {
        let mut draft = folder.draft()?;
        ids.write_to(&mut draft)?;
        let start = draft.stream_position()?;
        let journal = Journal::publish(draft, start, folder)?;
        folder.sync()?;
        Ok(Self {
            ids,
            journal: Mutex::new(journal),
            saves: AtomicU64::new(0),
        })
    }

    /// Takes no lock.
    pub fn contains(&self, id: u64) -> bool {
        self.ids.contains(&id)
    }

    /// Once this returns, no crash or power cut loses the id.
    pub fn insert(&self, id: u64) -> io::Result<()> {
        let journal = self.journal();
        journal.append("insert", id)?;
        // Not `insert_if_absent`: two ids that collide need a copy each, or deleting one would
        // hide the other.
        self.ids.insert(&id).map_err(io::Error::other)?;
        let file = Arc::clone(&journal.file);
        drop(journal);
        file.sync_data()
    }

    /// Not synced: a lost line only leaves a copy behind, which costs a needless read.
    pub fn remove(&self, id: u64) -> io::Result<()> {
        let journal = self.journal();
        journal.append("remove", id)?;
        self.ids.remove(&id);
        Ok(())
    }

    /// Starts the file again from a new snapshot, unless nothing has changed. One thread saves.
    pub fn save(&self, folder: &Folder) -> io::Result<()> {
        let journal = self.journal();
        let offset = journal.file.metadata()?.len();
        if offset == journal.start {
            return Ok(());
        }
        // No write is in flight, so this is exactly the state at `offset`.
        let mut snapshot = self.ids.snapshot();
        drop(journal);

        // The slow part, for which nobody waits.
        let mut draft = folder.draft()?;
        let start = io::copy(&mut snapshot, &mut draft)?;
        draft.as_file().sync_data()?;

        let mut journal = self.journal();
        let mut later_changes = File::open(folder.filter_path())?;
        later_changes.seek(SeekFrom::Start(offset))?;
        io::copy(&mut later_changes, &mut draft)?;
        *journal = Journal::publish(draft, start, folder)?;
        self.saves.fetch_add(1, Relaxed);
        // Still under the lock: a line in the new file is safe only once its name is.
        folder.sync()
    }

    pub fn stats(&self) -> Stats {
        self.ids.stats()
    }

    pub fn saves(&self) -> u64 {
        self.saves.load(Relaxed)
    }

    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().expect("a writer panicked")
    }
}

impl Journal {
    /// Puts `draft` in place of the folder's file, in one step.
    fn publish(draft: NamedTempFile, start: u64, folder: &Folder) -> io::Result<Self> {
        draft.as_file().sync_data()?;
        let file = Arc::new(draft.persist(folder.filter_path())?);
        Ok(Self { file, start })
    }

    /// A line that a full disk cuts short runs into the next, which `restore` sees as damage.
    fn append(&self, verb: &str, id: u64) -> io::Result<()> {
        (&*self.file).write_all(format!("{verb} {id}\n").as_bytes())
    }
}
