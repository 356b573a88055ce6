//! Saving and loading a filter.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use super::CuckooFilter;
use crate::error::LoadError;
use crate::format::{self, Loader, Snapshot};
use crate::key::KeyHasher;

impl CuckooFilter {
    /// The filter as it is now, as the bytes that [`write_to`](Self::write_to) would give, to be
    /// read at any pace. Any number can be open, and no call waits for their readers.
    ///
    /// Each write that is in flight is in it or not. If there is none, it is exactly the filter's
    /// state, so it can be paired with a position in a log. Taking one is quick, apart from
    /// finishing any resize and waiting for a `clear` or a merge into this filter.
    ///
    /// ```
    /// use cuculus::CuckooFilter;
    /// use std::sync::Mutex;
    ///
    /// let (filter, log) = (CuckooFilter::new(1_000, 1e-6)?, Mutex::new(Vec::new()));
    /// let write = |key: &'static str| {
    ///     let mut log = log.lock().unwrap();
    ///     filter.insert(key).map(|()| log.push(key))
    /// };
    /// write("owl")?;
    /// // Writers pause for only as long as it takes to begin the snapshot.
    /// let (snapshot, offset) = {
    ///     let log = log.lock().unwrap();
    ///     (filter.snapshot(), log.len())
    /// };
    /// write("wren")?;
    ///
    /// // To recover, load the snapshot and replay the log from its offset.
    /// let restored = CuckooFilter::read_from(snapshot)?;
    /// assert!(!restored.contains("wren"));
    /// restored.insert_many(&log.lock().unwrap()[offset..])?;
    /// assert_eq!(restored.len(), filter.len());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot(&self) -> Snapshot<'_> {
        Snapshot::new(self.image(), self.settings, self.seed(), None)
    }

    /// Writes a [snapshot](Self::snapshot) in a portable, checksummed format, and flushes `writer`.
    /// What is written includes the seed.
    ///
    /// No call waits for `writer`, which may be slow, block, or use this filter itself.
    ///
    /// ```
    /// use cuculus::CuckooFilter;
    ///
    /// let filter = CuckooFilter::new(1_000, 0.001)?;
    /// filter.insert("owl")?;
    /// let mut bytes = Vec::new();
    /// filter.write_to(&mut bytes)?;
    /// assert!(CuckooFilter::read_from(&bytes[..])?.contains("owl"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `writer` and of the [`Snapshot`]. If it fails or panics, the filter goes on
    /// working.
    pub fn write_to(&self, mut writer: impl Write) -> io::Result<()> {
        self.snapshot().write_to(&mut writer)
    }

    /// Reads what [`write_to`](Self::write_to) wrote, and not a byte more. The filter answers,
    /// removes and grows just as the saved one would.
    ///
    /// # Errors
    ///
    /// If `reader` fails, or the data is cut short, damaged, foreign, a window filter, or from a
    /// newer format.
    pub fn read_from(mut reader: impl Read) -> Result<Self, LoadError> {
        Self::read(&mut reader)
    }

    /// Writes the filter to a file, as [`write_to`](Self::write_to) does, atomically and durably: a
    /// crash or a full disk at any moment leaves either the old file or the new one.
    ///
    /// It follows symbolic links, and keeps the old file's permissions. Saves to one path take
    /// turns, also between processes, and each takes its snapshot in its turn, so an older state
    /// never replaces a newer one. A crash can leave one hidden draft beside the file, which the
    /// next save to that path removes.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("seen.filter");
    /// use cuculus::CuckooFilter;
    ///
    /// let filter = CuckooFilter::new(1_000, 0.001)?;
    /// filter.insert("owl")?;
    /// filter.save(&path)?;
    /// assert!(CuckooFilter::load(&path)?.contains("owl"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be written or locked, or `path` is not a regular file. Nothing is left
    /// behind.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        format::save(path.as_ref(), || self.snapshot())
    }

    /// Reads a file that holds one saved filter.
    ///
    /// # Errors
    ///
    /// As for [`read_from`](Self::read_from), and if anything follows the filter.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        format::read_to_end(&mut File::open(path)?, Self::read)
    }

    pub(super) fn read(reader: &mut dyn Read) -> Result<Self, LoadError> {
        let loader = Loader::new(reader, false)?;
        Self::from_source(KeyHasher::new(loader.seed()), loader.settings(), loader)
    }
}
