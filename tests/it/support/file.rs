//! A saved filter, field by field, written from `docs/format.md` and not from the crate's code.

use crc32fast::Hasher;
use cuculus::{CuckooFilter, LoadError, WindowFilter};

use super::SEED;

pub const PLAIN: u8 = 0;
pub const COMPACT: u8 = 1;
pub const TAILED: u8 = 2;
pub const STAMPED: u8 = 16;
pub const NO_BUDGET: u64 = (1 << 63) - 1;
pub const HEADER_BYTES: usize = 88;

/// The bytes of the header that name a layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayoutCode {
    pub family: u8,
    pub slots: u8,
    pub width: u8,
}

pub const fn code(family: u8, slots: u8, width: u8) -> LayoutCode {
    LayoutCode {
        family,
        slots,
        width,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stashed {
    pub hash: u64,
    pub copies: u32,
    pub homeless: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WindowSection {
    pub kind: u64,
    pub length: u64,
    pub time: u64,
    pub wall_time: u64,
    pub open: u64,
    pub doomed: u64,
    pub swept: u64,
    pub deadlines: [u64; 8],
    pub keys: [u64; 8],
}

#[derive(Clone)]
pub struct Section {
    pub tag: [u8; 4],
    pub contents: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub version: u32,
    pub hash_algorithm: u8,
    pub layout: LayoutCode,
    pub seed: u64,
    pub len: u64,
    pub twins: u64,
    pub half: u64,
    pub start: u64,
    pub top: u64,
    pub rate: f64,
    pub load: f64,
    pub max_kicks: u32,
    pub budget: u64,
    pub duplicates: u64,
    pub window: Option<WindowSection>,
    pub stash: Vec<Stashed>,
    pub buckets: Vec<u64>,
}

fn bytes_of(numbers: &[u64]) -> Vec<u8> {
    Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()))
}

struct Unread<'a>(&'a [u8]);

impl Unread<'_> {
    fn take<const N: usize>(&mut self) -> [u8; N] {
        self.0.split_off(..N).unwrap().try_into().unwrap()
    }

    fn number(&mut self) -> u64 {
        u64::from_le_bytes(self.take())
    }

    fn numbers(&mut self, count: u64) -> Vec<u64> {
        Vec::from_iter((0..count).map(|_| self.number()))
    }
}

impl File {
    pub fn empty(layout: LayoutCode) -> Self {
        Self {
            version: 2,
            hash_algorithm: 1,
            layout,
            seed: SEED,
            len: 0,
            twins: 0,
            half: 12,
            start: 12,
            top: 12,
            rate: 0.1,
            load: 0.8,
            max_kicks: 500,
            budget: NO_BUDGET,
            duplicates: 0,
            window: None,
            stash: Vec::new(),
            buckets: vec![0; 24],
        }
    }

    pub fn fixed() -> Self {
        Self::empty(code(PLAIN, 4, 16))
    }

    pub fn growable() -> Self {
        Self::empty(code(TAILED, 4, 16))
    }

    pub fn with(mut self, edit: impl FnOnce(&mut Self)) -> Self {
        edit(&mut self);
        self
    }

    pub fn with_window(self, edit: impl FnOnce(&mut WindowSection)) -> Self {
        self.with(|file| edit(file.window.as_mut().unwrap()))
    }

    /// Also checks the lengths, the order and the checksums, by writing the same bytes again.
    pub fn parse(bytes: &[u8]) -> Self {
        let mut unread = Unread(&bytes[8..]);
        let version = u32::from_le_bytes(unread.take());
        let [hash_algorithm, family, slots, width] = unread.take();
        let mut file = Self {
            version,
            hash_algorithm,
            seed: unread.number(),
            len: unread.number(),
            twins: unread.number(),
            half: unread.number(),
            start: unread.number(),
            top: unread.number(),
            rate: f64::from_bits(unread.number()),
            load: f64::from_bits(unread.number()),
            max_kicks: u32::from_le_bytes(unread.take()),
            ..Self::empty(code(family, slots, width))
        };
        let _checksum: [u8; 4] = unread.take();
        if version == 1 {
            file.buckets = unread.numbers(2 * file.half);
        }
        while version > 1 && !unread.0.is_empty() {
            let (tag, length, _checksum) = (unread.take(), unread.number(), unread.take::<4>());
            file.parse_section(tag, length, &mut unread);
            let _checksum: [u8; 4] = unread.take();
        }
        assert!(file.bytes() == bytes, "the bytes are not as specified");
        file
    }

    fn parse_section(&mut self, tag: [u8; 4], length: u64, unread: &mut Unread<'_>) {
        match &tag {
            b"INFO" => (self.budget, self.duplicates) = (unread.number(), unread.number()),
            b"WNDW" => {
                self.window = Some(WindowSection {
                    kind: unread.number(),
                    length: unread.number(),
                    time: unread.number(),
                    wall_time: unread.number(),
                    open: unread.number(),
                    doomed: unread.number(),
                    swept: unread.number(),
                    deadlines: [(); 8].map(|()| unread.number()),
                    keys: [(); 8].map(|()| unread.number()),
                });
            }
            b"STSH" => self.stash.extend((0..length / 13).map(|_| Stashed {
                hash: unread.number(),
                copies: u32::from_le_bytes(unread.take()),
                homeless: u8::from_le_bytes(unread.take()),
            })),
            b"BKTS" => self.buckets = unread.numbers(length / 8),
            _ => panic!("an unknown section: {tag:?}"),
        }
    }

    pub fn sections(&self) -> Vec<Section> {
        let window = self.window.map(|window| {
            let clock = [window.kind, window.length, window.time, window.wall_time];
            let sweep = [window.open, window.doomed, window.swept];
            bytes_of(&[&clock[..], &sweep, &window.deadlines, &window.keys].concat())
        });
        let stash = self.stash.iter().flat_map(|key| {
            let (hash, copies) = (key.hash.to_le_bytes(), key.copies.to_le_bytes());
            [&hash[..], &copies, &[key.homeless]].concat()
        });
        let section = |tag: &[u8; 4], contents| Section {
            tag: *tag,
            contents,
        };
        let sections = [
            Some(section(b"INFO", bytes_of(&[self.budget, self.duplicates]))),
            window.map(|contents| section(b"WNDW", contents)),
            Some(section(b"STSH", stash.collect())),
            Some(section(b"BKTS", bytes_of(&self.buckets))),
        ];
        sections.into_iter().flatten().collect()
    }

    pub fn bytes(&self) -> Vec<u8> {
        match self.version {
            1 => self.header_and([bytes_of(&self.buckets)]),
            _ => self.bytes_with(self.sections()),
        }
    }

    pub fn bytes_with(&self, sections: Vec<Section>) -> Vec<u8> {
        self.header_and(sections.into_iter().flat_map(|Section { tag, contents }| {
            let length = (contents.len() as u64).to_le_bytes();
            [[&tag[..], &length].concat(), contents]
        }))
    }

    /// The header and each part are followed by the checksum of all of them so far.
    fn header_and(&self, parts: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
        let layout = self.layout;
        let header = [
            &b"\x89CUCULUS"[..],
            &self.version.to_le_bytes(),
            &[self.hash_algorithm, layout.family],
            &[layout.slots, layout.width],
            &bytes_of(&[self.seed, self.len, self.twins]),
            &bytes_of(&[self.half, self.start, self.top]),
            &bytes_of(&[self.rate.to_bits(), self.load.to_bits()]),
            &self.max_kicks.to_le_bytes(),
        ];
        let (mut bytes, mut checksum) = (Vec::new(), Hasher::new());
        for part in [header.concat()].into_iter().chain(parts) {
            checksum.update(&part);
            bytes.extend(part);
            bytes.extend(checksum.clone().finalize().to_le_bytes());
        }
        bytes
    }

    pub fn read(&self) -> Result<CuckooFilter, LoadError> {
        CuckooFilter::read_from(self.bytes().as_slice())
    }

    pub fn read_window(&self) -> Result<WindowFilter, LoadError> {
        WindowFilter::read_from(self.bytes().as_slice())
    }
}
