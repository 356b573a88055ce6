use std::error::Error;
use std::{fmt, io};

use super::OutOfMemory;

/// Why a saved filter could not be loaded.
#[derive(Debug)]
#[non_exhaustive]
pub enum LoadError {
    /// Reading failed.
    Io(io::Error),
    /// The data ends before the filter does.
    Truncated,
    /// The data does not start as a saved filter does.
    NotAFilter,
    /// The filter was saved in a format that this release does not know.
    UnsupportedVersion {
        /// The format version in the data.
        version: u32,
    },
    /// The data is a [`WindowFilter`](crate::WindowFilter) where a
    /// [`CuckooFilter`](crate::CuckooFilter) was wanted, or the other way round.
    WrongKind {
        /// Whether the data is a window filter.
        is_window: bool,
    },
    /// The header is damaged.
    HeaderChecksum,
    /// What follows the header is damaged.
    BodyChecksum,
    /// The checksums are right, but no filter has these contents.
    Invalid {
        /// What is impossible about them.
        reason: &'static str,
    },
    /// More data follows the filter, where there should be only the filter.
    TrailingBytes,
    /// The system refused the memory.
    OutOfMemory {
        /// The size of the refused allocation.
        bytes: u64,
    },
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const REMEDY: &str = "restore another copy, or rebuild it from its keys";
        match self {
            Self::Io(error) => write!(f, "cannot read the saved filter: {error}"),
            Self::Truncated => write!(f, "the saved filter is truncated; {REMEDY}"),
            Self::NotAFilter => write!(
                f,
                "this is not a saved cuculus filter; check the path, and that the file was copied \
                 as binary, not as text"
            ),
            Self::UnsupportedVersion { version } => write!(
                f,
                "the saved filter has format version {version}, which this release cannot read; \
                 upgrade cuculus, or restore another copy if this one is damaged"
            ),
            Self::WrongKind { is_window } => {
                let kind = if *is_window {
                    "WindowFilter"
                } else {
                    "CuckooFilter"
                };
                write!(f, "the saved filter is a {kind}; load it as one")
            }
            Self::HeaderChecksum => {
                write!(f, "the saved filter's header fails its checksum; {REMEDY}")
            }
            Self::BodyChecksum => write!(f, "the saved filter's body fails its checksum; {REMEDY}"),
            Self::Invalid { reason } => {
                write!(f, "the saved filter is invalid, as {reason}; {REMEDY}")
            }
            Self::TrailingBytes => write!(
                f,
                "more bytes follow the saved filter; use read_from for a filter inside a larger file"
            ),
            Self::OutOfMemory { bytes } => write!(
                f,
                "the system refused the {bytes} bytes of memory that the saved filter needs; free \
                 memory and try again"
            ),
        }
    }
}

impl Error for LoadError {}

impl From<io::Error> for LoadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated,
            _ => Self::Io(error),
        }
    }
}

impl From<OutOfMemory> for LoadError {
    fn from(OutOfMemory { bytes }: OutOfMemory) -> Self {
        Self::OutOfMemory { bytes }
    }
}
