//! What a slow save costs the writers of a full filter, in time and in memory.

use std::io::{self, Write};
use std::thread;
use std::time::{Duration, Instant};

use cuculus::CuckooFilter;
use rayon::prelude::*;
use support::churn::Churn;
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::{grouped, nanos, rounded};
use support::subject::Subject;
use support::target::Score;
use support::target::Target::{AtLeast, AtMost};
use support::timing::{Latencies, time};

use crate::checks::Checks;
use crate::options::Options;
use crate::rounds::repeat;
use crate::{heap, writer};

const SINK_BYTES_PER_SECOND: f64 = 50e6;
/// What counts as a small buffer.
const BUFFER_LIMIT: f64 = (1 << 20) as f64;
/// Keys made at a time, as all of them would take five times the filter's memory.
const BATCH: u64 = 1 << 16;

pub fn run(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Snapshots under load\n\n\
         One thread removes the oldest `u64` key of a full filter and inserts a new one, again \
         and again, and times each insert. Another calls `write_to`, with a sink that takes \
         50 MB a second."
    );
    let filter = options.budgeted()?.build()?;
    let len = filter.capacity() as u64;
    (0..len.div_ceil(BATCH))
        .into_par_iter()
        .try_for_each(|batch| {
            filter.insert_many(&u64::range(batch * BATCH..len.min((batch + 1) * BATCH)))
        })?;
    let mut churn = Churn::new(filter.capacity(), 0, 1);
    let (mebibytes, layout) = (options.mebibytes, filter.stats().layout);
    let mut checks = Checks::new(format!("A full {mebibytes} MiB filter ({layout})"), score);

    let [save, slowest, saving, slowest_alone, alone] = repeat(options.rounds, || {
        let [save, slowest, saving] =
            churn_during(&filter, &mut churn, || filter.write_to(SlowSink::new()))?;
        let [_, slowest_alone, alone] = churn_during(&filter, &mut churn, || {
            thread::sleep(Duration::from_nanos(save as u64 / 3));
            Ok(())
        })?;
        Ok([save, slowest, saving, slowest_alone, alone])
    })?;
    checks.ratio(
        "slowest insert / the save",
        nanos,
        [slowest, save],
        AtMost(0.01),
    );
    checks.ratio(
        "slowest insert: saving / not",
        nanos,
        [slowest, slowest_alone],
        None,
    );
    checks.ratio(
        "a remove and an insert: not saving / saving",
        nanos,
        [alone, saving],
        AtLeast(0.5),
    );
    check_memory(&filter, &mut churn, &mut checks)?;
    checks.print();
    Ok(())
}

/// The nanoseconds of `task`, of the slowest insert beside it, and of a mean remove and insert.
fn churn_during(
    filter: &CuckooFilter,
    churn: &mut Churn,
    task: impl FnOnce() -> io::Result<()>,
) -> Fallible<[f64; 3]> {
    let (mut inserts, mut turns, mut failed) = (Latencies::default(), 0, 0);
    let take_turn = || {
        let removed = filter.remove(&churn.oldest::<u64>());
        let key: u64 = churn.fresh();
        let inserted = inserts.record(|| filter.insert(&key)).is_ok();
        failed += usize::from(!removed) + usize::from(!inserted);
        turns += 1;
    };
    let timed = writer::beside(take_turn, || time(task));
    let figures = [
        timed.nanos_per(1),
        inserts.quantile(1.0) as f64,
        timed.nanos_per(turns),
    ];
    timed.output?;
    if failed > 0 {
        return Err(format!("{failed} writes failed within the filter's capacity").into());
    }
    Ok(figures)
}

fn check_memory(filter: &CuckooFilter, churn: &mut Churn, checks: &mut Checks<'_>) -> Fallible {
    let idle = heap::measure(|| filter.write_to(io::sink()));
    idle.output?;
    let bytes = |bytes: f64| grouped(bytes as usize);
    checks.ratio(
        "peak extra bytes with no writer / limit",
        bytes,
        [idle.peak, BUFFER_LIMIT],
        AtMost(1.0),
    );

    // Few buckets are written twice while the calls are a small share of the keys.
    for keys_per_call in [1000, 100] {
        let script = churn.script::<u64>(filter.capacity() / keys_per_call, 0);
        let kicks = filter.stats().kicks;
        let _unread = filter.snapshot();
        let writing = heap::measure(|| filter.follow(&script));
        // A call writes one bucket, and each of its kicks one more.
        let buckets = script.len() + (filter.stats().kicks - kicks) as usize;
        let label = format!(
            "peak extra bytes for each of {} buckets written / limit",
            grouped(buckets)
        );
        checks.ratio(
            &label,
            rounded,
            [writing.peak / buckets as f64, 20.0],
            AtMost(1.0),
        );
    }
    Ok(())
}

/// Drops what it is given, at a disk's pace.
struct SlowSink {
    due: Instant,
}

impl SlowSink {
    fn new() -> Self {
        let due = Instant::now();
        Self { due }
    }
}

impl Write for SlowSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.due += Duration::from_secs_f64(bytes.len() as f64 / SINK_BYTES_PER_SECOND);
        thread::sleep(self.due.saturating_duration_since(Instant::now()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
