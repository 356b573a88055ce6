//! What a key holds.

use std::sync::Arc;

use valkey_module::{ValkeyError, ValkeyResult};

use crate::dump::{Header, Scans, Upload};
use crate::ffi::Slot;
use crate::filter::Filter;

pub const NOT_FOUND: ValkeyError = ValkeyError::Str("ERR not found");
pub const EXISTS: ValkeyError = ValkeyError::Str("ERR item exists");
const HALF_LOADED: ValkeyError = ValkeyError::Str(
    "ERR the filter is half loaded; send its other chunks with CF.LOADCHUNK, or delete the key",
);

pub enum Value {
    Ready(Stored),
    /// A dump whose last chunk has not arrived.
    Loading(Upload),
}

pub struct Stored {
    pub header: Header,
    /// Shared only with `scans`.
    pub filter: Arc<Filter>,
    pub scans: Scans,
}

impl Stored {
    pub fn new(header: Header, filter: Filter) -> Self {
        Self {
            header,
            filter: Arc::new(filter),
            scans: Scans::default(),
        }
    }
}

impl Value {
    pub fn memory_bytes(&self) -> usize {
        match self {
            Self::Ready(stored) => size_of::<Self>() + stored.filter.stats().memory_bytes,
            Self::Loading(upload) => size_of::<Self>() + upload.received(),
        }
    }

    pub fn try_clone(&self) -> ValkeyResult<Self> {
        Ok(match self {
            Self::Ready(stored) => {
                Self::Ready(Stored::new(stored.header, stored.filter.try_clone()?))
            }
            Self::Loading(upload) => Self::Loading(upload.try_clone()?),
        })
    }
}

impl Slot {
    /// The key's filter, or `None` if the key is missing.
    #[inline]
    pub fn stored(&mut self) -> ValkeyResult<Option<&mut Stored>> {
        match self.value()? {
            Some(Value::Ready(stored)) => {
                stored.scans.drop_abandoned();
                Ok(Some(stored))
            }
            Some(Value::Loading(_)) => Err(HALF_LOADED),
            None => Ok(None),
        }
    }

    /// As [`stored`](Self::stored), but a key of another type counts as missing.
    #[inline]
    pub fn stored_if_filter(&mut self) -> ValkeyResult<Option<&mut Stored>> {
        match self.stored() {
            Err(ValkeyError::WrongType) => Ok(None),
            other => other,
        }
    }
}
