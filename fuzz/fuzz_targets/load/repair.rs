//! Turning any input into a file with right checksums and lengths. See `docs/format.md`.

use crc32fast::Hasher;

/// Without its checksum.
const HEADER_BYTES: usize = 84;
const CHECKSUM_BYTES: usize = 4;
const VERSION_OFFSET: usize = 8;
const FAMILY_OFFSET: usize = 13;
const HALF_OFFSET: usize = 40;
const STAMPED: u8 = 16;

const INFO_BYTES: u64 = 16;
const WINDOW_BYTES: u64 = 184;
const STASHED_KEY_BYTES: u64 = 13;

/// A larger table or stash is cut to this, to keep each run short.
const MOST_BUCKETS: u64 = 512;
const MOST_STASHED_KEYS: u64 = 128;

pub fn repaired(input: &[u8]) -> Option<Vec<u8>> {
    let mut file = Repair {
        unread: input,
        bytes: Vec::new(),
        checksum: Hasher::new(),
    };
    let header = input.get(..HEADER_BYTES)?;
    let half = u64::from_le_bytes(*header[HALF_OFFSET..].first_chunk()?);
    let bucket_bytes = 8 * half.saturating_mul(2).min(MOST_BUCKETS);
    file.copy(HEADER_BYTES as u64);
    if header[VERSION_OFFSET] == 1 {
        file.copy(bucket_bytes);
        return Some(file.bytes);
    }
    file.section(b"INFO", |_| INFO_BYTES);
    if header[FAMILY_OFFSET] >= STAMPED {
        file.section(b"WNDW", |_| WINDOW_BYTES);
    }
    file.section(b"STSH", |claimed| {
        (claimed / STASHED_KEY_BYTES).min(MOST_STASHED_KEYS) * STASHED_KEY_BYTES
    });
    file.section(b"BKTS", |_| bucket_bytes);
    Some(file.bytes)
}

struct Repair<'a> {
    unread: &'a [u8],
    bytes: Vec<u8>,
    checksum: Hasher,
}

impl Repair<'_> {
    /// The next bytes of the input, padded with zeros, without the checksum that follows them.
    fn read(&mut self, length: usize) -> Vec<u8> {
        let mut part = Vec::from(&self.unread[..length.min(self.unread.len())]);
        part.resize(length, 0);
        self.unread = self.unread.get(length + CHECKSUM_BYTES..).unwrap_or(&[]);
        part
    }

    fn write(&mut self, part: &[u8]) {
        self.checksum.update(part);
        self.bytes.extend(part);
        self.bytes
            .extend(self.checksum.clone().finalize().to_le_bytes());
    }

    fn copy(&mut self, length: u64) {
        let part = self.read(length as usize);
        self.write(&part);
    }

    /// `length` gives the section's length from the one that the input claims.
    fn section(&mut self, name: &[u8; 4], length: impl FnOnce(u64) -> u64) {
        let frame = self.read(name.len() + size_of::<u64>());
        let length = length(u64::from_le_bytes(*frame.last_chunk().unwrap()));
        self.write(&[&name[..], &length.to_le_bytes()].concat());
        self.copy(length);
    }
}
