//! Dumps on their way out.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

use self_cell::self_cell;
use valkey_module::ValkeyResult;

use super::{Chunker, Cursor, INVALID_POSITION};
use crate::filter::Filter;

const CHUNK_BYTES: usize = 16 << 20;

/// Each open scan makes writes keep the old contents of buckets, so their number and idle time are
/// bounded.
const MAX_SCANS: usize = 8;
const MAX_IDLE: Duration = Duration::from_secs(300);

self_cell!(
    struct Reader {
        owner: Arc<Filter>,
        #[not_covariant]
        dependent: Chunker,
    }
);

/// A snapshot that is kept between chunks, so that a dump under writes is still of one moment.
struct Scan {
    reader: Reader,
    /// What the client was last given.
    cursor: Cursor,
    used: Instant,
}

/// A key's unfinished dumps, least recently used first.
#[derive(Default)]
pub struct Scans(Vec<Scan>);

impl Scans {
    /// The chunk after the one that came with `cursor`. After the header, that starts a scan.
    pub fn next(
        &mut self,
        filter: &Arc<Filter>,
        cursor: Cursor,
    ) -> ValkeyResult<(Cursor, Vec<u8>)> {
        let (mut reader, tag) = if cursor == Cursor::HEADER {
            (
                Reader::new(Arc::clone(filter), |filter| Chunker::new(filter.snapshot())),
                self.unused_tag(),
            )
        } else {
            let found = self.0.iter().position(|scan| scan.cursor == cursor);
            (
                self.0.remove(found.ok_or(INVALID_POSITION)?).reader,
                cursor.tag,
            )
        };
        let (cursor, chunk) =
            reader.with_dependent_mut(|_, chunker| chunker.next(CHUNK_BYTES, tag))?;
        if cursor.tag != 0 {
            if self.0.len() == MAX_SCANS {
                self.0.remove(0);
            }
            self.0.push(Scan {
                reader,
                cursor,
                used: Instant::now(),
            });
        }
        Ok((cursor, chunk))
    }

    /// Random, so that a cursor from before a restart or a failover is unlikely to find a scan.
    fn unused_tag(&self) -> u16 {
        loop {
            let tag = RandomState::new().hash_one(()) as u16 & Cursor::MAX_TAG;
            if tag != 0 && self.0.iter().all(|scan| scan.cursor.tag != tag) {
                return tag;
            }
        }
    }

    #[inline]
    pub fn drop_abandoned(&mut self) {
        while self
            .0
            .first()
            .is_some_and(|scan| scan.used.elapsed() > MAX_IDLE)
        {
            self.0.remove(0);
        }
    }
}
