//! A filter's bytes, made a piece at a time as they are read.

use std::fmt;
use std::io::{self, BufRead, Read, Write};

use super::header::{Header, VERSION};
use super::section::{FRAME_BYTES, KeyBytes, SectionTag, SectionWriter, key_to_bytes};
use super::window::to_numbers;
use crate::error::OutOfMemory;
use crate::memory::try_reserve;
use crate::sizing::Settings;
use crate::table::{BLOCK_BUCKETS, Image, WordBytes};
use crate::window::SavedWindow;

/// A filter as it was at one moment, as the bytes of its saved form. It comes from
/// [`CuckooFilter::snapshot`](crate::CuckooFilter::snapshot) or
/// [`WindowFilter::snapshot`](crate::WindowFilter::snapshot).
///
/// Read it at any pace, on any thread: no call on the filter waits for its reader. Until it has
/// been read to the end or dropped, writers keep the old contents of what they change, at up to 20
/// bytes for each bucket, and a copy of each part of the stash that they change. After a resize it
/// also keeps the old table.
///
/// If the system refuses that memory, the write goes ahead, and reading the snapshot fails with
/// [`OutOfMemory`](io::ErrorKind::OutOfMemory).
#[must_use = "a snapshot does nothing until it is read"]
pub struct Snapshot<'a> {
    stage: Stage<'a>,
    sections: SectionWriter,
    /// The piece that is being read, and how much of it has been.
    piece: Vec<u8>,
    consumed: usize,
    size: u64,
}

/// What comes after the current piece.
enum Stage<'a> {
    Stash(Image<'a>),
    Block(Image<'a>, usize),
    End,
    Failed,
}

impl<'a> Snapshot<'a> {
    pub(crate) fn new(
        image: Image<'a>,
        settings: Settings,
        seed: u64,
        window: Option<SavedWindow>,
    ) -> Self {
        let (half, counts) = (image.geometry.half, image.counts);
        let header = Header {
            version: VERSION,
            seed,
            settings,
            half,
            len: counts.len().min(settings.slots(half)),
            twins: counts.twins,
        };
        let mut piece = Vec::new();
        let mut sections = SectionWriter(header.write(&mut piece));
        sections.numbers(
            SectionTag::INFO,
            &[settings.budget, counts.duplicates],
            &mut piece,
        );
        if let Some(window) = window {
            sections.numbers(SectionTag::WINDOW, &to_numbers(&window), &mut piece);
        }
        let stash_bytes = image.stash.unread_keys() * size_of::<KeyBytes>() as u64;
        let size = piece.len() as u64 + 2 * FRAME_BYTES + stash_bytes + bucket_bytes(&image);
        sections.begin(SectionTag::STASH, stash_bytes, &mut piece);
        Self {
            stage: Stage::Stash(image),
            sections,
            piece,
            consumed: 0,
            size,
        }
    }

    /// How many bytes it has in all, those that have been read included.
    #[must_use]
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Writes the rest, straight from its own buffer, and flushes `writer`.
    pub(crate) fn write_to(mut self, writer: &mut dyn Write) -> io::Result<()> {
        while let piece @ [_, ..] = self.fill_buf()? {
            writer.write_all(piece)?;
            self.consumed = self.piece.len();
        }
        writer.flush()
    }

    /// Replaces the piece with the one that `stage` names, and returns the stage after it.
    fn advance(&mut self, stage: Stage<'a>) -> Result<Stage<'a>, OutOfMemory> {
        match stage {
            Stage::Stash(mut image) => {
                let mut keys = Vec::new();
                self.piece.clear();
                if !image.stash.read_shard(&mut keys)? {
                    self.sections.end(&mut self.piece);
                    self.sections
                        .begin(SectionTag::BUCKETS, bucket_bytes(&image), &mut self.piece);
                    return Ok(Stage::Block(image, 0));
                }
                try_reserve(&mut self.piece, keys.len() * size_of::<KeyBytes>())?;
                self.piece.extend(keys.into_iter().flat_map(key_to_bytes));
                self.sections.0.update(&self.piece);
                Ok(Stage::Stash(image))
            }
            Stage::Block(image, block) => {
                let left =
                    (image.geometry.buckets() as usize).saturating_sub(block * BLOCK_BUCKETS);
                if left == 0 {
                    self.piece.clear();
                    self.sections.end(&mut self.piece);
                    return Ok(Stage::End);
                }
                let len = left.min(BLOCK_BUCKETS) * size_of::<WordBytes>();
                let more = len.saturating_sub(self.piece.len());
                try_reserve(&mut self.piece, more)?;
                self.piece.resize(len, 0);
                image
                    .buckets
                    .read_block(block, self.piece.as_chunks_mut().0)?;
                self.sections.0.update(&self.piece);
                Ok(Stage::Block(image, block + 1))
            }
            Stage::End | Stage::Failed => {
                self.piece = Vec::new();
                Ok(stage)
            }
        }
    }
}

fn bucket_bytes(image: &Image<'_>) -> u64 {
    image.geometry.buckets() * size_of::<WordBytes>() as u64
}

impl BufRead for Snapshot<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.piece.len() {
            let stage = std::mem::replace(&mut self.stage, Stage::Failed);
            self.stage = self.advance(stage).unwrap_or(Stage::Failed);
            self.consumed = 0;
        }
        match self.stage {
            // An error of no more than a kind takes no allocation.
            Stage::Failed => Err(io::ErrorKind::OutOfMemory.into()),
            _ => Ok(&self.piece[self.consumed..]),
        }
    }

    fn consume(&mut self, amount: usize) {
        self.consumed = self.piece.len().min(self.consumed.saturating_add(amount));
    }
}

impl Read for Snapshot<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}

impl fmt::Debug for Snapshot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}
