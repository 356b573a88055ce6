use std::error::Error;
use std::fmt;

use super::OutOfMemory;

/// Why a key was refused. The filter still gives every answer that it gave before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InsertError {
    /// There is no room: a fixed filter is past its capacity, or a growable one at its ceiling.
    Full,
    /// Copies of this key fill both its buckets, and can go nowhere else: the memory budget is
    /// spent, or this is a merge, or the key has over four billion copies. The key is present.
    TooManyCopies,
    /// There is no room near this key, though the filter is below its capacity: repeated keys have
    /// spent the memory budget, or this is a merge.
    Crowded,
    /// The system refused the memory for a larger table, or for the stash.
    OutOfMemory,
}

impl fmt::Display for InsertError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full => {
                "the filter is full; remove keys, or build it with a larger capacity, max_capacity \
                 or memory budget (merges can lower a growable filter's max_capacity)"
            }
            Self::TooManyCopies => {
                "copies of this key fill both its buckets, and the memory budget is spent, or this \
                 is a merge, or there are over four billion; raise the budget, or use \
                 insert_if_absent or union for keys that repeat"
            }
            Self::Crowded => {
                "no room near this key, as repeated keys have spent the memory budget, or this is \
                 a merge; raise the budget, use insert_if_absent or union for keys that repeat, \
                 and check that the Key encoding tells values apart"
            }
            Self::OutOfMemory => {
                "the system refused the memory that this key needs; remove keys or free memory, \
                 and try again"
            }
        })
    }
}

impl Error for InsertError {}

impl From<OutOfMemory> for InsertError {
    fn from(_: OutOfMemory) -> Self {
        Self::OutOfMemory
    }
}

/// The keys of a batch that were refused. All the others went in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchError {
    /// Never empty.
    refused: Vec<(usize, InsertError)>,
}

impl BatchError {
    pub(crate) fn unless_empty(refused: Vec<(usize, InsertError)>) -> Result<(), Self> {
        if refused.is_empty() {
            Ok(())
        } else {
            Err(Self { refused })
        }
    }

    /// The index in the batch of each refused key, in rising order, with its cause.
    pub fn refused(&self) -> &[(usize, InsertError)] {
        &self.refused
    }
}

impl fmt::Display for BatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, (index, cause)) = (self.refused.len(), self.refused[0]);
        write!(
            f,
            "{count} of the batch's keys did not go in, the first at index {index}: {cause}"
        )
    }
}

impl Error for BatchError {}

/// How many inserts a filter has refused, for each [`InsertError`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FailedInserts {
    /// Refused as [`InsertError::Full`].
    pub full: u64,
    /// Refused as [`InsertError::TooManyCopies`].
    pub too_many_copies: u64,
    /// Refused as [`InsertError::Crowded`].
    pub crowded: u64,
    /// Refused as [`InsertError::OutOfMemory`].
    pub out_of_memory: u64,
}

impl FailedInserts {
    /// All the causes together.
    pub fn total(&self) -> u64 {
        self.full + self.too_many_copies + self.crowded + self.out_of_memory
    }
}
