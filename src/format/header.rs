//! The 88 bytes that say what kind of filter follows.

use std::io::Read;

use crc32fast::Hasher;

use super::{read_array, require};
use crate::bucket::{Family, Scheme};
use crate::error::LoadError;
use crate::sizing::{MAX_HALF, SIZE_BITS, Settings};
use crate::stash::NO_BUDGET;
use crate::table::MAX_KICKS;

const MAGIC: &[u8; 8] = b"\x89CUCULUS";
/// What is written. Version 1 has the same header, and then only the buckets.
pub(super) const VERSION: u32 = 2;
/// rapidhash V3, over the key encoding of `crate::key`.
const HASH_ALGORITHM: u8 = 1;
/// In the order of their numbers.
const FAMILIES: [Family; 3] = [Family::Plain, Family::Compact, Family::Tailed];
/// Added to the number of the family in a window filter.
const STAMPED: u8 = 0x10;
/// From after the version to before the checksum.
const FIELD_BYTES: usize = 72;
/// No builder goes this low, and a growable table that did would double at every kick.
const MIN_LOAD: f64 = 0.01;

pub(super) struct Header {
    pub(super) version: u32,
    pub(super) seed: u64,
    pub(super) settings: Settings,
    /// The buckets in each half of the table.
    pub(super) half: u64,
    /// The copies in the table. Writes in flight may be missing from it, so a loader counts for
    /// itself.
    pub(super) len: u64,
    pub(super) twins: u64,
}

impl Header {
    /// Appends the header, and returns the running checksum. The sections carry it on, so they fit
    /// no other header.
    pub(super) fn write(&self, out: &mut Vec<u8>) -> Hasher {
        let Settings {
            scheme,
            rate,
            max_load,
            max_kicks,
            first_half,
            max_half,
            ..
        } = self.settings;
        let family = FAMILIES
            .iter()
            .take_while(|&&family| family != scheme.family())
            .count();
        let layout = [
            family as u8 + if scheme.is_stamped() { STAMPED } else { 0 },
            scheme.slots() as u8,
            scheme.width() as u8,
        ];
        let numbers = [
            self.seed,
            self.len,
            self.twins,
            self.half,
            first_half,
            max_half,
            rate.to_bits(),
            max_load.to_bits(),
        ];
        let mut bytes = [
            &MAGIC[..],
            &self.version.to_le_bytes(),
            &[HASH_ALGORITHM],
            &layout,
            numbers.map(u64::to_le_bytes).as_flattened(),
            &max_kicks.to_le_bytes(),
        ]
        .concat();
        let mut checksum = Hasher::new();
        checksum.update(&bytes);
        bytes.extend(checksum.clone().finalize().to_le_bytes());
        out.extend(bytes);
        checksum
    }

    pub(super) fn read(reader: &mut dyn Read) -> Result<(Self, Hasher), LoadError> {
        // A foreign file is called foreign even if it is too short for the magic.
        let mut magic = Vec::new();
        reader.take(MAGIC.len() as u64).read_to_end(&mut magic)?;
        if !MAGIC.starts_with(&magic) {
            return Err(LoadError::NotAFilter);
        } else if magic.len() < MAGIC.len() {
            return Err(LoadError::Truncated);
        }
        let version = u32::from_le_bytes(read_array(reader)?);
        if !(1..=VERSION).contains(&version) {
            return Err(LoadError::UnsupportedVersion { version });
        }
        let fields: [u8; FIELD_BYTES] = read_array(reader)?;
        let mut checksum = Hasher::new();
        checksum.update(&[&MAGIC[..], &version.to_le_bytes(), &fields].concat());
        if checksum.clone().finalize().to_le_bytes() != read_array(reader)? {
            return Err(LoadError::HeaderChecksum);
        }
        let header = Self::parse(version, &mut &fields[..])?;
        header.check()?;
        Ok((header, checksum))
    }

    fn parse(version: u32, fields: &mut dyn Read) -> Result<Self, LoadError> {
        let [hash, family, slots, width] = read_array(fields)?;
        require(hash == HASH_ALGORITHM, "its hash algorithm is unknown")?;
        let stamped = version > 1 && family >= STAMPED;
        let scheme = FAMILIES
            .get(usize::from(family - if stamped { STAMPED } else { 0 }))
            .and_then(|&family| Scheme::new(family, slots.into(), width.into(), stamped))
            .ok_or(LoadError::Invalid {
                reason: "its layout is unknown",
            })?;
        let mut number = || read_array(fields).map(u64::from_le_bytes);
        let (seed, len, twins) = (number()?, number()?, number()?);
        let (half, first_half, max_half) = (number()?, number()?, number()?);
        let (rate, max_load) = (f64::from_bits(number()?), f64::from_bits(number()?));
        let max_kicks = u32::from_le_bytes(read_array(fields)?);
        let settings = Settings {
            scheme,
            rate,
            max_load,
            max_kicks,
            first_half,
            max_half,
            budget: NO_BUDGET,
        };
        Ok(Self {
            version,
            seed,
            settings,
            half,
            len,
            twins,
        })
    }

    fn check(&self) -> Result<(), LoadError> {
        let Settings {
            rate,
            max_load,
            max_kicks,
            first_half,
            max_half,
            ..
        } = self.settings;
        require(
            rate > 0.0 && rate < 1.0,
            "its false-positive rate is out of range",
        )?;
        require(
            (MIN_LOAD..=1.0).contains(&max_load),
            "its load limit is out of range",
        )?;
        require(max_kicks <= MAX_KICKS, "its max_kicks is out of range")?;
        require(
            (1..=MAX_HALF).contains(&max_half),
            "its size is out of range",
        )?;
        let odd_part = max_half >> max_half.trailing_zeros();
        let leads_to_max = |half: u64| {
            if self.settings.grows() {
                odd_part < 1 << SIZE_BITS
                    && half.is_multiple_of(odd_part)
                    && max_half.is_multiple_of(half)
            } else {
                half == max_half
            }
        };
        require(
            leads_to_max(first_half) && leads_to_max(self.half),
            "its sizes contradict each other",
        )?;
        let slots = self.settings.slots(self.half);
        require(self.len <= slots, "its length is more than its slots")?;
        require(
            self.twins == 0 || self.settings.grows(),
            "it is fixed, yet has twins",
        )
    }
}
