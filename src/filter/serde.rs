//! A filter as one serde byte string.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{CuckooFilter, WindowFilter};
use crate::format::{Snapshot, read_to_end};
use crate::sizing::saturating_usize;

fn serialize<S: Serializer>(snapshot: Snapshot<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(saturating_usize(snapshot.size()))
        .map_err(ser::Error::custom)?;
    snapshot.write_to(&mut bytes).map_err(ser::Error::custom)?;
    serializer.serialize_bytes(&bytes)
}

macro_rules! as_bytes {
    ($($filter:ty),+) => {$(
        /// The bytes of `write_to`. serde takes them in one piece, so this needs memory for a
        /// second copy. It needs the feature `serde`.
        impl Serialize for $filter {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serialize(self.snapshot(), serializer)
            }
        }

        impl<'de> Deserialize<'de> for $filter {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                // Not borrowed: some formats lend only short byte strings.
                let bytes: Vec<u8> = serde_bytes::deserialize(deserializer)?;
                read_to_end(&mut &bytes[..], Self::read).map_err(de::Error::custom)
            }
        }
    )+};
}

as_bytes!(CuckooFilter, WindowFilter);
