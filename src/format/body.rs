//! The bucket words, and the trailer that counts and checks them.

use std::io::{self, Read, Write};

use crc32fast::Hasher;

use super::{read_array, require};
use crate::bucket::Codec;
use crate::error::LoadError;
use crate::table::{Blueprint, Census, Frozen, Table};

/// 64 KiB: few system calls, and still in the cache when the checksum reads it.
const BUFFER_WORDS: usize = 8192;

type WordBytes = [u8; 8];

fn buffer_for<C: Codec>(table: &Table<C>) -> Vec<WordBytes> {
    vec![WordBytes::default(); BUFFER_WORDS.min(table.buckets().len())]
}

/// The counts follow the buckets, as writers may change them until the last bucket is read.
pub(crate) fn write_body<C: Codec>(
    frozen: &Frozen<'_, C>,
    mut checksum: Hasher,
    writer: &mut dyn Write,
) -> io::Result<()> {
    let (table, codec) = (frozen.table(), *frozen.table().codec());
    let (mut buffer, mut words) = (buffer_for(table), frozen.words());
    let mut entries = 0;
    while words.len() > 0 {
        let part = &mut buffer[..BUFFER_WORDS.min(words.len())];
        for (bytes, word) in part.iter_mut().zip(&mut words) {
            entries += i64::from(codec.len(word));
            *bytes = word.to_le_bytes();
        }
        checksum.update(part.as_flattened());
        writer.write_all(part.as_flattened())?;
    }
    let twins = frozen.twins_among(entries);
    let counts = [entries - twins, twins].map(i64::to_le_bytes);
    checksum.update(counts.as_flattened());
    writer.write_all(&[counts.as_flattened(), &checksum.finalize().to_le_bytes()].concat())
}

pub(crate) fn read_body<C: Codec>(
    codec: C,
    blueprint: Blueprint,
    mut checksum: Hasher,
    reader: &mut dyn Read,
) -> Result<Table<C>, LoadError> {
    // However large the header says that it is, only the pages that are filled take memory.
    let mut table = Table::new(codec, blueprint)?;
    let (mut buffer, buckets) = (buffer_for(&table), table.buckets().len());
    let (mut census, mut valid) = (Census::default(), true);
    for first in (0..buckets).step_by(BUFFER_WORDS) {
        let part = &mut buffer[..BUFFER_WORDS.min(buckets - first)];
        reader.read_exact(part.as_flattened_mut())?;
        checksum.update(part.as_flattened());
        let words = part.iter().map(|&bytes| u64::from_le_bytes(bytes));
        census += table.restore(first, words.inspect(|&word| valid &= codec.is_valid(word)));
    }
    let counts: [WordBytes; 2] = [read_array(reader)?, read_array(reader)?];
    checksum.update(counts.as_flattened());
    if checksum.finalize().to_le_bytes() != read_array(reader)? {
        return Err(LoadError::BodyChecksum);
    }
    require(valid, "a bucket breaks the rules of its layout")?;
    let [keys, twins] = counts.map(u64::from_le_bytes);
    let adds_up = keys.checked_add(twins) == Some(census.used_slots()) && (C::GROWS || twins == 0);
    require(adds_up, "its length disagrees with its buckets")?;
    table.tally().add(Census {
        twins: twins.cast_signed(),
        ..census
    });
    Ok(table)
}
