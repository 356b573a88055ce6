//! The three ways to come by a filter's contents, whatever its layout.

use crate::bucket::Codec;
use crate::error::{LoadError, OutOfMemory};
use crate::format::Loader;
use crate::sizing::Settings;
use crate::table::{Fixed, Image, Table};

pub(super) trait Source {
    type Error;

    fn contents<C: Codec>(self, codec: C, settings: &Settings) -> Result<Fixed<C>, Self::Error>;
}

/// No keys, at the first size.
pub(super) struct Empty;

impl Source for Empty {
    type Error = OutOfMemory;

    fn contents<C: Codec>(self, codec: C, settings: &Settings) -> Result<Fixed<C>, OutOfMemory> {
        Ok(Fixed {
            table: Table::new(codec, settings.geometry(settings.first_half))?,
            stash: settings.stash(settings.first_half),
        })
    }
}

impl Source for Image<'_> {
    type Error = OutOfMemory;

    fn contents<C: Codec>(self, codec: C, settings: &Settings) -> Result<Fixed<C>, OutOfMemory> {
        let mut stash = settings.stash(self.geometry.half);
        let (table, stashed) = self.read_all(codec)?;
        stash.restore(&stashed)?;
        Ok(Fixed { table, stash })
    }
}

impl Source for Loader<'_> {
    type Error = LoadError;

    fn contents<C: Codec>(self, codec: C, _settings: &Settings) -> Result<Fixed<C>, LoadError> {
        Loader::contents(self, codec)
    }
}
