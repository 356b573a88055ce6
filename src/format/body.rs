//! The bucket words, and their checksum.

use std::io::{self, Read, Write};

use crc32fast::Hasher;

use super::{Header, read_array, require};
use crate::bucket::Codec;
use crate::error::LoadError;
use crate::table::{Counts, Frozen, Table, WordBytes};

/// 256 KiB: few system calls, and still in the cache when the checksum reads it.
const BUFFER_WORDS: usize = 32_768;

fn buffer_for<C: Codec>(table: &Table<C>) -> Vec<WordBytes> {
    vec![WordBytes::default(); BUFFER_WORDS.min(table.buckets().len())]
}

pub(crate) fn write_body<C: Codec>(
    frozen: &Frozen<'_, C>,
    mut checksum: Hasher,
    writer: &mut dyn Write,
) -> io::Result<()> {
    let (mut buffer, buckets) = (buffer_for(frozen.table()), frozen.table().buckets().len());
    for first in (0..buckets).step_by(BUFFER_WORDS) {
        let part = &mut buffer[..BUFFER_WORDS.min(buckets - first)];
        for (bytes, word) in part.iter_mut().zip(frozen.words_from(first)) {
            *bytes = word.to_le_bytes();
        }
        checksum.update(part.as_flattened());
        writer.write_all(part.as_flattened())?;
    }
    writer.write_all(&checksum.finalize().to_le_bytes())
}

pub(crate) fn read_body<C: Codec>(
    codec: C,
    header: &Header,
    mut checksum: Hasher,
    reader: &mut dyn Read,
) -> Result<Table<C>, LoadError> {
    // However large the header says that it is, only the pages that are filled take memory.
    let mut table = Table::new(codec, header.settings.geometry(header.half))?;
    let (mut buffer, buckets) = (buffer_for(&table), table.buckets().len());
    let (mut counts, mut flaws) = (Counts::default(), 0);
    for first in (0..buckets).step_by(BUFFER_WORDS) {
        let part = &mut buffer[..BUFFER_WORDS.min(buckets - first)];
        reader.read_exact(part.as_flattened_mut())?;
        checksum.update(part.as_flattened());
        let words = part.iter().map(|&bytes| u64::from_le_bytes(bytes));
        table.restore(first, part);
        counts += table.counts_in(words.inspect(|&word| flaws |= codec.flaws(word)));
    }
    // Damage is the likelier cause of a flaw, so the checksum speaks first.
    if checksum.finalize().to_le_bytes() != read_array(reader)? {
        return Err(LoadError::BodyChecksum);
    }
    require(flaws == 0, "a bucket breaks the rules of its layout")?;
    table.counters().add(counts.with_twins(header.twins));
    Ok(table)
}
