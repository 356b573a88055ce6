//! The first chunk of a dump.

use crate::config;
use crate::filter::Filter;

/// Its last byte is the version.
const MAGIC: &[u8; 8] = b"cuculus1";

/// What `CF.INFO` reports and the crate's file lacks. None of it steers the filter.
#[derive(Clone, Copy)]
pub struct Header {
    pub deletes: u64,
    pub bucket_size: u16,
    pub max_iterations: u16,
    pub expansion: u16,
}

impl Header {
    /// For a file that came with no header. It ignores the configs, which followers may not share.
    pub fn default_for(filter: &Filter) -> Self {
        Self {
            deletes: 0,
            bucket_size: config::BUCKET_SIZE.default as u16,
            max_iterations: config::MAX_ITERATIONS.default as u16,
            expansion: filter.grows().into(),
        }
    }

    /// The magic, the fields in little-endian order, and the CRC-32 of those.
    pub fn to_bytes(self) -> Vec<u8> {
        let settings =
            [self.bucket_size, self.max_iterations, self.expansion].map(u16::to_le_bytes);
        let mut bytes = [MAGIC, &self.deletes.to_le_bytes(), settings.as_flattened()].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (deletes, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
        let [bucket_size, max_iterations, expansion] =
            rest.as_chunks().0.first_chunk()?.map(u16::from_le_bytes);
        let header = Self {
            deletes: u64::from_le_bytes(*deletes),
            bucket_size,
            max_iterations,
            expansion,
        };
        // The comparison checks the length and the checksum.
        (bucket_size > 0 && header.to_bytes() == bytes).then_some(header)
    }
}
