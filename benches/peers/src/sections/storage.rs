//! Writing and reading against a plain copy, and merging against inserting.

use std::io::{Cursor, Read, Seek, Write};

use cuculus::CuckooFilter;
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::nanos;
use support::target::Score;
use support::target::Target::AtMost;
use support::timing::time;

use crate::checks::Checks;
use crate::contender::fill;
use crate::options::Options;
use crate::rounds::repeat;

/// The share of the capacity that each side of the merge holds.
const PART: f64 = 0.25;

pub fn run(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Storage\n\n\
         A plain write is one `write_all` of the saved bytes, and a plain read one `read_exact` \
         into new memory. The file is new each time, and stays in the page cache. Each side of \
         the merge holds a quarter of the capacity, in `u64` keys."
    );
    let builder = options.budgeted()?;
    let part = (builder.plan()?.capacity as f64 * PART) as u64;
    let target = fill(builder, &u64::range(0..part))?;
    let mut checks = Checks::new(
        format!(
            "A {} MiB filter ({})",
            options.mebibytes,
            target.stats().layout
        ),
        score,
    );

    let mut saved = Vec::new();
    target.write_to(&mut saved)?;
    let mut buffer = saved.clone();
    let in_memory = repeat(options.rounds, || {
        let [write, read] = time_plain(&saved, Cursor::new(&mut buffer[..]))?;
        let [write_to, read_from] = time_filter(&target, Cursor::new(&mut buffer[..]))?;
        Ok([write_to, write, read_from, read])
    })?;
    let in_a_file = repeat(options.rounds, || {
        let [write, read] = time_plain(&saved, tempfile::tempfile()?)?;
        let [write_to, read_from] = time_filter(&target, tempfile::tempfile()?)?;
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

    let growable = CuckooFilter::growable(target.capacity() / 2, options.first_rate())?;
    growable.insert_many(&u64::range(0..part / 2))?;
    for (kind, target) in [("fixed", target), ("growable", growable)] {
        let label = format!("{kind}: merge / insert_many, for each entry");
        checks.ratio(
            &label,
            nanos,
            time_merge(&target, options.rounds)?,
            AtMost(1.0),
        );
    }
    checks.print();
    Ok(())
}

/// The time for each key to double the keys of `target`, by a merge and by a batch.
fn time_merge(target: &CuckooFilter, rounds: usize) -> Fallible<[f64; 2]> {
    let keys = u64::range(target.len() as u64..2 * target.len() as u64);
    let source = target.empty_like()?;
    source.insert_many(&keys)?;
    repeat(rounds, || {
        let (merged, inserted) = (target.try_clone()?, target.try_clone()?);
        let totals = [
            total(|| merged.merge(&source))?,
            total(|| inserted.insert_many(&keys))?,
        ];
        Ok(totals.map(|nanos| nanos / keys.len() as f64))
    })
}

fn time_plain(bytes: &[u8], mut medium: impl Read + Write + Seek) -> Fallible<[f64; 2]> {
    let write = total(|| medium.write_all(bytes))?;
    medium.rewind()?;
    let read = total(|| {
        let mut copy = vec![0; bytes.len()];
        medium.read_exact(&mut copy).map(|()| copy)
    })?;
    Ok([write, read])
}

fn time_filter(filter: &CuckooFilter, mut medium: impl Read + Write + Seek) -> Fallible<[f64; 2]> {
    let write = total(|| filter.write_to(&mut medium))?;
    medium.rewind()?;
    Ok([write, total(|| CuckooFilter::read_from(&mut medium))?])
}

/// The nanoseconds that `work` takes to succeed.
fn total<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<f64, E> {
    let timed = time(work);
    let nanos = timed.nanos_per(1);
    timed.output.map(|_| nanos)
}
