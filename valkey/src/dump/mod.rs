//! Dumps. The first chunk is a [`Header`], and the others add up to a file that the crate loads.

mod cursor;
mod header;
mod scans;
mod upload;

use std::io::{self, Read};

use cuculus::Snapshot;

pub use self::cursor::{Cursor, INVALID_POSITION};
pub use self::header::Header;
pub use self::scans::Scans;
pub use self::upload::{Chunks, Upload, read_filter};

/// Cuts a filter's file into chunks.
pub struct Chunker<'a> {
    snapshot: Snapshot<'a>,
    size: u64,
    read: u64,
}

impl<'a> Chunker<'a> {
    pub fn new(snapshot: Snapshot<'a>) -> Self {
        Self {
            size: snapshot.size(),
            snapshot,
            read: 0,
        }
    }

    pub fn is_done(&self) -> bool {
        self.read == self.size
    }

    /// The next chunk, and its cursor, which carries `tag` unless the chunk is the last.
    pub fn next(&mut self, max_bytes: usize, tag: u16) -> io::Result<(Cursor, Vec<u8>)> {
        let len = (self.size - self.read).min(max_bytes as u64);
        let mut chunk = Vec::new();
        chunk.try_reserve_exact(len as usize)?;
        chunk.resize(len as usize, 0);
        self.snapshot.read_exact(&mut chunk)?;
        self.read += len;
        let tag = if self.is_done() { 0 } else { tag };
        Ok((
            Cursor {
                offset: self.read,
                tag,
            },
            chunk,
        ))
    }
}
