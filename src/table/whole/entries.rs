//! Going through the entries of a table that nobody writes to.

use crate::bucket::{Codec, Plain};
use crate::table::{StoredEntry, Table, read};

/// How many buckets are unpacked at a time.
const RUN: usize = 32;
const MAX_SLOTS: usize = *Plain::SLOTS.end() as usize;

/// Unpacks buckets ahead, with no branch on how full each is, which no predictor could guess.
#[derive(Clone)]
struct Entries<'t, C> {
    table: &'t Table<C>,
    next_bucket: usize,
    unpacked: [StoredEntry; RUN * MAX_SLOTS],
    unread: std::ops::Range<usize>,
}

impl<C: Codec> Table<C> {
    /// In the order of their buckets.
    pub(crate) fn entries(&self) -> impl Iterator<Item = StoredEntry> + Clone {
        let filler = StoredEntry {
            entry: self.codec().placeholder(),
            bucket: 0,
        };
        Entries {
            table: self,
            next_bucket: 0,
            unpacked: [filler; RUN * MAX_SLOTS],
            unread: 0..0,
        }
    }
}

impl<C: Codec> Entries<'_, C> {
    /// Returns `false` after the last bucket.
    #[inline(never)]
    fn unpack(&mut self) -> bool {
        let (codec, first, mut len) = (*self.table.codec(), self.next_bucket, 0);
        let rest = &self.table.buckets()[first..];
        for (bucket, word) in (first..).zip(rest.iter().take(RUN).map(read)) {
            // The empty slots come last, and the next bucket overwrites them.
            for (slot, entry) in self.unpacked[len..].iter_mut().zip(codec.slots(word)) {
                *slot = StoredEntry { entry, bucket };
            }
            len += codec.len(word) as usize;
        }
        self.next_bucket += rest.len().min(RUN);
        self.unread = 0..len;
        !rest.is_empty()
    }
}

impl<C: Codec> Iterator for Entries<'_, C> {
    type Item = StoredEntry;

    #[inline(always)]
    fn next(&mut self) -> Option<StoredEntry> {
        loop {
            if let Some(index) = self.unread.next() {
                return Some(self.unpacked[index]);
            } else if !self.unpack() {
                return None;
            }
        }
    }
}
