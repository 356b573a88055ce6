//! The tagged sections that follow the header.
//!
//! A section is a tag, a length, a checksum, that many bytes, and another checksum. Each checksum
//! covers all that came before it, but for the other checksums.

use std::io::Read;

use crc32fast::Hasher;

use super::{read_array, require};
use crate::error::LoadError;
use crate::key::KeyHash;
use crate::stash::{Holding, StashedKey};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SectionTag([u8; 4]);

/// In the order in which they come.
impl SectionTag {
    pub(super) const INFO: Self = Self(*b"INFO");
    pub(super) const WINDOW: Self = Self(*b"WNDW");
    pub(super) const STASH: Self = Self(*b"STSH");
    pub(super) const BUCKETS: Self = Self(*b"BKTS");
}

/// What a section takes besides its contents.
pub(super) const FRAME_BYTES: u64 = 20;

/// The running checksum of a file that is being written.
pub(super) struct SectionWriter(pub(super) Hasher);

impl SectionWriter {
    pub(super) fn begin(&mut self, tag: SectionTag, len: u64, out: &mut Vec<u8>) {
        self.write(&tag.0, out);
        self.write(&len.to_le_bytes(), out);
        self.end(out);
    }

    fn write(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        self.0.update(bytes);
        out.extend(bytes);
    }

    pub(super) fn end(&mut self, out: &mut Vec<u8>) {
        out.extend(self.0.clone().finalize().to_le_bytes());
    }

    /// A whole section of numbers.
    pub(super) fn numbers(&mut self, tag: SectionTag, numbers: &[u64], out: &mut Vec<u8>) {
        self.begin(tag, size_of_val(numbers) as u64, out);
        numbers
            .iter()
            .for_each(|number| self.write(&number.to_le_bytes(), out));
        self.end(out);
    }
}

pub(super) struct SectionReader<'r> {
    pub(super) reader: &'r mut dyn Read,
    pub(super) checksum: Hasher,
}

impl SectionReader<'_> {
    /// Returns the length of the contents.
    pub(super) fn begin(&mut self, expected: SectionTag) -> Result<u64, LoadError> {
        let (tag, len) = (SectionTag(self.array()?), u64::from_le_bytes(self.array()?));
        self.end()?;
        require(tag == expected, "a section is unknown or out of place")?;
        Ok(len)
    }

    pub(super) fn begin_exactly(&mut self, tag: SectionTag, len: u64) -> Result<(), LoadError> {
        require(self.begin(tag)? == len, "a section has the wrong length")
    }

    pub(super) fn read(&mut self, bytes: &mut [u8]) -> Result<(), LoadError> {
        self.reader.read_exact(bytes)?;
        self.checksum.update(bytes);
        Ok(())
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], LoadError> {
        let mut bytes = [0; N];
        self.read(&mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn end(&mut self) -> Result<(), LoadError> {
        if self.checksum.clone().finalize().to_le_bytes() == read_array(self.reader)? {
            Ok(())
        } else {
            Err(LoadError::BodyChecksum)
        }
    }

    /// A whole section of numbers.
    pub(super) fn numbers<const N: usize>(
        &mut self,
        tag: SectionTag,
    ) -> Result<[u64; N], LoadError> {
        let mut numbers = [[0; 8]; N];
        self.begin_exactly(tag, size_of_val(&numbers) as u64)?;
        self.read(numbers.as_flattened_mut())?;
        self.end()?;
        Ok(numbers.map(u64::from_le_bytes))
    }
}

/// A key of the stash section: its hash, its copies, and 1 if it is homeless.
pub(super) type KeyBytes = [u8; 13];

pub(super) fn key_to_bytes(key: StashedKey) -> KeyBytes {
    let mut bytes = KeyBytes::default();
    bytes[..8].copy_from_slice(&key.hash.0.to_le_bytes());
    bytes[8..12].copy_from_slice(&key.holding.copies.to_le_bytes());
    bytes[12] = key.holding.homeless.into();
    bytes
}

/// `None` if no stash holds such a key.
pub(super) fn key_from_bytes([hash @ .., a, b, c, d, homeless]: KeyBytes) -> Option<StashedKey> {
    let holding = Holding {
        copies: u32::from_le_bytes([a, b, c, d]),
        homeless: homeless == 1,
    };
    (holding.copies > 0 && homeless <= 1).then_some(StashedKey {
        hash: KeyHash(u64::from_le_bytes(hash)),
        holding,
    })
}
