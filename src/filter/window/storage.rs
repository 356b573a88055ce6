//! Saving and loading a window filter.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use super::{Kind, WindowFilter, with_owner};
use crate::error::LoadError;
use crate::format::{self, Loader, Snapshot};
use crate::key::KeyHasher;
use crate::window::Clock;

/// A saved filter keeps a manual time or a count of keys. Under the system's clock, the time that
/// it spends saved counts, as the wall clock tells it. Whatever that clock has done, no key of a
/// loaded filter has more time left than it had when it was saved.
impl WindowFilter {
    /// As [`CuckooFilter::snapshot`](crate::CuckooFilter::snapshot).
    pub fn snapshot(&self) -> Snapshot<'_> {
        let (image, saved) = with_owner!(&self.kind, |owner| self.generations.snapshot(owner));
        Snapshot::new(image, self.settings, self.seed(), Some(saved))
    }

    /// As [`CuckooFilter::write_to`](crate::CuckooFilter::write_to), with the same errors.
    pub fn write_to(&self, mut writer: impl Write) -> io::Result<()> {
        self.snapshot().write_to(&mut writer)
    }

    /// As [`CuckooFilter::read_from`](crate::CuckooFilter::read_from), with the same errors.
    pub fn read_from(mut reader: impl Read) -> Result<Self, LoadError> {
        Self::read(&mut reader)
    }

    /// As [`CuckooFilter::save`](crate::CuckooFilter::save), with the same errors.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        format::save(path.as_ref(), || self.snapshot())
    }

    /// As [`CuckooFilter::load`](crate::CuckooFilter::load), with the same errors.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        format::read_to_end(&mut File::open(path)?, Self::read)
    }

    pub(in crate::filter) fn read(reader: &mut dyn Read) -> Result<Self, LoadError> {
        let mut loader = Loader::new(reader, true)?;
        let saved = loader.window()?;
        let clock = Clock::resume(&saved.schedule, saved.reading);
        Self::from_source(
            KeyHasher::new(loader.seed()),
            loader.settings(),
            &saved,
            clock,
            loader,
        )
    }
}
