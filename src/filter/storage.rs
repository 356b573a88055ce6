//! Saving and loading a filter.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use crc32fast::Hasher;

use super::CuckooFilter;
use super::kind::{Kind, TableSource, with_owner};
use crate::bucket::Codec;
use crate::error::LoadError;
use crate::format::{Header, read_body, write_body};
use crate::key::KeyHasher;
use crate::table::{Table, TableOwner};

impl CuckooFilter {
    /// Writes the filter in a portable, checksummed format, and flushes `writer`. What is written
    /// holds every key that was present for the whole call, and also the seed.
    ///
    /// Meanwhile look-ups, removes and most inserts carry on. Inserts that need a kick or a resize
    /// wait, as do copies, merges and `clear`; so `writer` must not itself write to this filter.
    /// For a slow sink, use `filter.clone().write_to(sink)`.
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
    /// Those of `writer`. If it fails or panics, the filter goes on working.
    pub fn write_to(&self, mut writer: impl Write) -> io::Result<()> {
        self.write(&mut writer)?;
        writer.flush()
    }

    /// Reads what [`write_to`](Self::write_to) wrote, and not a byte more. The filter answers,
    /// removes and grows just as the saved one would.
    ///
    /// # Errors
    ///
    /// If `reader` fails, or the data is cut short, damaged, foreign, or from a newer format.
    pub fn read_from(mut reader: impl Read) -> Result<Self, LoadError> {
        Self::read(&mut reader)
    }

    /// Writes the filter to a file, as [`write_to`](Self::write_to) does, atomically and durably: a
    /// crash or a full disk at any moment leaves either the old file or the new one.
    ///
    /// The new file replaces `path`, even if that is a symbolic link. On Linux it has no name until
    /// it is complete, so a crash leaves no litter; that needs `/proc` to be mounted.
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
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let mut file = AtomicWriteFile::open(path)?;
        self.write(&mut file)?;
        file.commit()
    }

    /// Reads a file that holds one saved filter.
    ///
    /// # Errors
    ///
    /// As for [`read_from`](Self::read_from), and if anything follows the filter.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::read_to_end(&mut File::open(path)?)
    }

    pub(super) fn read_to_end(reader: &mut dyn Read) -> Result<Self, LoadError> {
        let filter = Self::read(reader)?;
        match io::copy(&mut reader.take(1), &mut io::sink())? {
            0 => Ok(filter),
            _ => Err(LoadError::TrailingBytes),
        }
    }

    fn write(&self, writer: &mut dyn Write) -> io::Result<()> {
        with_owner!(&self.kind, |owner| owner.exclusively(|gate| {
            let header = Header::of(gate.table(), self.settings, self.seed());
            write_body(&gate.freeze(), header.write(writer)?, writer)
        }))
    }

    fn read(reader: &mut dyn Read) -> Result<Self, LoadError> {
        let (header, checksum) = Header::read(reader)?;
        let Header { seed, settings, .. } = header;
        let kind = Kind::new(
            settings,
            Body {
                header,
                checksum,
                reader,
            },
        )?;
        Ok(Self {
            hasher: KeyHasher::new(seed),
            kind,
            settings,
        })
    }
}

/// What follows a header.
struct Body<'r> {
    header: Header,
    checksum: Hasher,
    reader: &'r mut dyn Read,
}

impl TableSource for Body<'_> {
    type Error = LoadError;

    fn table<C: Codec>(self, codec: C) -> Result<Table<C>, LoadError> {
        read_body(codec, &self.header, self.checksum, self.reader)
    }
}
