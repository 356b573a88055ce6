//! A filter as one serde byte string.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::CuckooFilter;

/// The bytes of [`write_to`](CuckooFilter::write_to). serde takes them in one piece, so this needs
/// memory for a second copy. It needs the feature `serde`.
impl Serialize for CuckooFilter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut bytes = Vec::new();
        bytes
            .try_reserve(self.stats().memory_bytes)
            .map_err(ser::Error::custom)?;
        self.write_to(&mut bytes).map_err(ser::Error::custom)?;
        serializer.serialize_bytes(&bytes)
    }
}

impl<'de> Deserialize<'de> for CuckooFilter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Not borrowed: some formats lend only short byte strings.
        let bytes: Vec<u8> = serde_bytes::deserialize(deserializer)?;
        Self::read_to_end(&mut &bytes[..]).map_err(de::Error::custom)
    }
}
