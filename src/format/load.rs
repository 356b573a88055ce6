//! Reading a saved filter, of any version.

use std::io::{self, Read};

use super::header::Header;
use super::require;
use super::section::{KeyBytes, SectionReader, SectionTag, key_from_bytes};
use super::window::from_numbers;
use crate::bucket::Codec;
use crate::error::{LoadError, OutOfMemory};
use crate::sizing::Settings;
use crate::stash::{NO_BUDGET, StashedKey};
use crate::table::{Fixed, Table, WordBytes};
use crate::window::SavedWindow;

/// How many keys of the stash are read at once.
const KEYS_A_READ: u64 = 1024;

/// A saved filter whose settings have been read, and whose contents are next.
pub(crate) struct Loader<'r> {
    header: Header,
    /// `None` in version 1, which has no sections.
    duplicates: Option<u64>,
    sections: SectionReader<'r>,
}

impl<'r> Loader<'r> {
    pub(crate) fn new(reader: &'r mut dyn Read, wants_window: bool) -> Result<Self, LoadError> {
        let (mut header, checksum) = Header::read(reader)?;
        let is_window = header.settings.scheme.is_stamped();
        if is_window != wants_window {
            return Err(LoadError::WrongKind { is_window });
        }
        let mut sections = SectionReader { reader, checksum };
        let mut duplicates = None;
        if header.version > 1 {
            let [budget, saved_duplicates] = sections.numbers(SectionTag::INFO)?;
            require(budget <= NO_BUDGET, "its memory budget is out of range")?;
            (header.settings.budget, duplicates) = (budget, Some(saved_duplicates));
        }
        Ok(Self {
            header,
            duplicates,
            sections,
        })
    }

    pub(crate) fn seed(&self) -> u64 {
        self.header.seed
    }

    pub(crate) fn settings(&self) -> Settings {
        self.header.settings
    }

    /// What a window filter has before its contents.
    pub(crate) fn window(&mut self) -> Result<SavedWindow, LoadError> {
        from_numbers(
            self.sections.numbers(SectionTag::WINDOW)?,
            2 * self.header.half,
        )
    }

    pub(crate) fn contents<C: Codec>(mut self, codec: C) -> Result<Fixed<C>, LoadError> {
        let Header {
            settings,
            half,
            twins,
            ..
        } = self.header;
        let geometry = settings.geometry(half);
        let mut stash = settings.stash(half);
        if self.header.version > 1 {
            let keys = self.stashed_keys()?;
            require(
                keys.is_empty() || !settings.scheme.is_stamped(),
                "it is a window filter, yet has a stash",
            )?;
            stash.restore(&keys)?;
            self.sections.begin_exactly(
                SectionTag::BUCKETS,
                geometry.buckets() * size_of::<WordBytes>() as u64,
            )?;
        }
        // However large the header says that it is, only the pages that are filled take memory.
        let (mut table, mut flaws) = (Table::new(codec, geometry)?, 0);
        table.restore_all(|_, words| {
            self.sections.read(words.as_flattened_mut())?;
            flaws |= words.iter().fold(0, |flaws, &word| {
                flaws | codec.flaws(u64::from_le_bytes(word))
            });
            Ok::<_, LoadError>(())
        })?;
        // Damage is the likelier cause of a flaw, so the checksum speaks first.
        self.sections.end()?;
        require(flaws == 0, "a bucket breaks the rules of its layout")?;
        table.restore_counts(
            twins,
            self.duplicates.unwrap_or_else(|| table.count_duplicates()),
        );
        Ok(Fixed { table, stash })
    }

    /// Takes memory as the keys arrive, and not for the length that the section claims.
    fn stashed_keys(&mut self) -> Result<Vec<StashedKey>, LoadError> {
        let (bytes, key_bytes) = (
            self.sections.begin(SectionTag::STASH)?,
            size_of::<KeyBytes>() as u64,
        );
        require(
            bytes.is_multiple_of(key_bytes),
            "a section has the wrong length",
        )?;
        let (mut keys, mut unread) = (Vec::new(), bytes / key_bytes);
        let mut buffer = vec![KeyBytes::default(); unread.min(KEYS_A_READ) as usize];
        while unread > 0 {
            let part = &mut buffer[..unread.min(KEYS_A_READ) as usize];
            self.sections.read(part.as_flattened_mut())?;
            keys.try_reserve(part.len())
                .map_err(|_| OutOfMemory { bytes })?;
            keys.extend(part.iter().filter_map(|&bytes| key_from_bytes(bytes)));
            unread -= part.len() as u64;
        }
        self.sections.end()?;
        require(
            keys.len() as u64 == bytes / key_bytes,
            "a stashed key has no copies, or an unknown flag",
        )?;
        Ok(keys)
    }
}

/// Reads one filter with `read`, from a source that must hold nothing else.
pub(crate) fn read_to_end<F>(
    reader: &mut dyn Read,
    read: fn(&mut dyn Read) -> Result<F, LoadError>,
) -> Result<F, LoadError> {
    let filter = read(reader)?;
    match io::copy(&mut reader.take(1), &mut io::sink())? {
        0 => Ok(filter),
        _ => Err(LoadError::TrailingBytes),
    }
}
