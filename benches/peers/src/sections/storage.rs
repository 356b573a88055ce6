//! Writing and reading against a plain copy.

use std::io::{Cursor, Read, Seek, Write};

use cuculus::CuckooFilter;
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::nanos;
use support::target::Score;
use support::target::Target::AtMost;
use support::timing::nanos_to_succeed;

use crate::checks::Checks;
use crate::contender::fill;
use crate::options::Options;
use crate::rounds::repeat;

/// The share of the capacity that is filled. The time does not depend on it.
const PART: f64 = 0.25;

pub fn run(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Storage\n\n\
         A plain write is one `write_all` of the saved bytes, and a plain read one `read_exact` \
         into new memory. The file is new each time, and stays in the page cache."
    );
    let builder = options.budgeted()?;
    let part = (builder.plan()?.capacity as f64 * PART) as u64;
    let filter = fill(builder, &u64::range(0..part))?;
    let mut checks = Checks::new(
        format!(
            "A {} MiB filter ({})",
            options.mebibytes,
            filter.stats().layout
        ),
        score,
    );

    let mut saved = Vec::new();
    filter.write_to(&mut saved)?;
    let mut buffer = saved.clone();
    let in_memory = repeat(options.rounds, || {
        let [write, read] = time_plain(&saved, Cursor::new(&mut buffer[..]))?;
        let [write_to, read_from] = time_filter(&filter, Cursor::new(&mut buffer[..]))?;
        Ok([write_to, write, read_from, read])
    })?;
    let in_a_file = repeat(options.rounds, || {
        let [write, read] = time_plain(&saved, tempfile::tempfile()?)?;
        let [write_to, read_from] = time_filter(&filter, tempfile::tempfile()?)?;
        Ok([write_to, write, read_from, read])
    })?;
    for (medium, [write_to, write, read_from, read]) in [("memory", in_memory), ("file", in_a_file)]
    {
        checks.ratio(
            &format!("{medium}: write_to / plain write"),
            nanos,
            [write_to, write],
            AtMost(2.0),
        );
        checks.ratio(
            &format!("{medium}: read_from / plain read"),
            nanos,
            [read_from, read],
            AtMost(2.0),
        );
    }
    checks.print();
    Ok(())
}

fn time_plain(bytes: &[u8], mut medium: impl Read + Write + Seek) -> Fallible<[f64; 2]> {
    let write = nanos_to_succeed(|| medium.write_all(bytes))?;
    medium.rewind()?;
    let read = nanos_to_succeed(|| {
        let mut copy = vec![0; bytes.len()];
        medium.read_exact(&mut copy).map(|()| copy)
    })?;
    Ok([write, read])
}

fn time_filter(filter: &CuckooFilter, mut medium: impl Read + Write + Seek) -> Fallible<[f64; 2]> {
    let write = nanos_to_succeed(|| filter.write_to(&mut medium))?;
    medium.rewind()?;
    Ok([
        write,
        nanos_to_succeed(|| CuckooFilter::read_from(&mut medium))?,
    ])
}
