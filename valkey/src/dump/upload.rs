//! Dumps on their way in.

use std::collections::TryReserveError;
use std::io::{self, Read};

use cuculus::{CuckooFilter, LoadError, Window, WindowFilter};

use super::Header;
use crate::filter::Filter;
use crate::memory::Allowance;

/// No part of a filter takes more than this many times the bytes of the whole file.
const MAX_INFLATION: usize = 8;

/// The chunks so far. They are only bytes, so they can be saved and sent like any value.
pub struct Upload {
    pub header: Header,
    chunks: Vec<Vec<u8>>,
    received: usize,
}

impl Upload {
    pub fn new(header: Header) -> Self {
        Self {
            header,
            chunks: Vec::new(),
            received: 0,
        }
    }

    pub fn received(&self) -> usize {
        self.received
    }

    pub fn chunks(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.chunks.iter().map(Vec::as_slice)
    }

    pub fn push(&mut self, chunk: &[u8]) -> Result<(), TryReserveError> {
        let mut copy = Vec::new();
        copy.try_reserve_exact(chunk.len())?;
        copy.extend_from_slice(chunk);
        self.chunks.push(copy);
        self.received += chunk.len();
        Ok(())
    }

    pub fn try_clone(&self) -> Result<Self, TryReserveError> {
        let mut copy = Self::new(self.header);
        self.chunks().try_for_each(|chunk| copy.push(chunk))?;
        Ok(copy)
    }
}

/// Reads the file that `chunks` add up to, whichever kind of filter it holds.
pub fn read_filter<'a>(
    chunks: impl Iterator<Item = &'a [u8]> + Clone,
) -> Result<Filter, LoadError> {
    // A file that claims a table far larger than itself does not get it.
    let limit = MAX_INFLATION.saturating_mul(chunks.clone().map(<[u8]>::len).sum());
    let read = |is_window| Chunks::new(chunks.clone()).into_filter(is_window);
    let (filter, _) = Allowance::UpTo(limit).apply(|| match read(false) {
        Err(LoadError::WrongKind { .. }) => read(true),
        other => other,
    });
    filter.map_err(|cause| match cause {
        LoadError::OutOfMemory { bytes } if bytes > limit as u64 => LoadError::Truncated,
        _ => cause,
    })
}

/// Reads chunks as one stream, and holds one at a time.
pub struct Chunks<I: Iterator> {
    rest: I,
    current: Option<io::Cursor<I::Item>>,
}

impl<I: Iterator<Item: AsRef<[u8]>>> Chunks<I> {
    pub fn new(mut chunks: I) -> Self {
        Self {
            current: chunks.next().map(io::Cursor::new),
            rest: chunks,
        }
    }

    pub fn into_filter(mut self, is_window: bool) -> Result<Filter, LoadError> {
        let filter = if is_window {
            let filter = WindowFilter::read_from(&mut self)?;
            if !matches!(filter.window(), Window::ManualTime(_)) {
                let reason = "a server must set the clock, so it takes only Window::ManualTime";
                return Err(LoadError::Invalid { reason });
            }
            Filter::Window(filter)
        } else {
            Filter::Plain(CuckooFilter::read_from(&mut self)?)
        };
        match self.read(&mut [0])? {
            0 => Ok(filter),
            _ => Err(LoadError::TrailingBytes),
        }
    }
}

impl<I: Iterator<Item: AsRef<[u8]>>> Read for Chunks<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(chunk) = &mut self.current {
            match chunk.read(buffer)? {
                0 if !buffer.is_empty() => self.current = self.rest.next().map(io::Cursor::new),
                read => return Ok(read),
            }
        }
        Ok(0)
    }
}
