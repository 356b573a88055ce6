use std::error::Error;
use std::fmt;

use super::{InsertError, OutOfMemory};

/// Why two filters could not be merged. Both still hold just the keys that they held before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MergeError {
    /// The filters hash keys with different seeds.
    SeedMismatch,
    /// The filters have different layouts, as a fixed and a growable filter always do.
    LayoutMismatch,
    /// The filters are fixed, and of different sizes.
    SizeMismatch,
    /// Together, the entries of these growable filters would pass the target's false-positive rate.
    RateExceeded,
    /// The target has no room for all the entries.
    NoRoom(InsertError),
}

impl fmt::Display for MergeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let difference = match self {
            Self::SeedMismatch => "seeds",
            Self::LayoutMismatch => "layouts",
            Self::SizeMismatch => "fixed sizes",
            Self::RateExceeded => {
                return f.write_str(
                    "the merged filter would pass its false-positive rate; start the parts \
                     larger, so that they grow less",
                );
            }
            Self::NoRoom(InsertError::OutOfMemory) => {
                return f.write_str(
                    "no room to merge, as the system refused the memory; free some, and try again",
                );
            }
            Self::NoRoom(cause) => {
                let cause = match cause {
                    InsertError::Full => "the target would be full",
                    _ => "copies crowd some buckets, or have spent the memory budget",
                };
                return write!(
                    f,
                    "no room to merge, as {cause}; if the filters share keys, use union in place \
                     of merge, and otherwise build them with a larger capacity"
                );
            }
        };
        write!(
            f,
            "cannot merge filters with different {difference}; make the parts with empty_like"
        )
    }
}

impl Error for MergeError {}

impl From<InsertError> for MergeError {
    fn from(cause: InsertError) -> Self {
        Self::NoRoom(cause)
    }
}

impl From<OutOfMemory> for MergeError {
    fn from(cause: OutOfMemory) -> Self {
        Self::NoRoom(cause.into())
    }
}
