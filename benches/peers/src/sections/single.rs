//! Each single-key call, beside the peers.

use std::time::Duration;

use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::{grouped, percent, rounded};
use support::subject::{Call, Subject};
use support::target::Score;
use support::target::Target::AtLeast;

use super::{MIDDLE_SIZES, USUAL_SIZES, contenders_at, print_omissions, times_writes_at, title};
use crate::charts;
use crate::comparison::{Comparison, Rival};
use crate::contender::{Contender, fill_each};
use crate::options::{LARGE, Options};
use crate::rounds::{by_figure, interleave};

/// A small table is filled again, with other keys, until about this many have gone in.
const LEAST_INSERTS: usize = 500_000;
/// The two kinds of insert take turns in this many blocks while a large table fills.
const BLOCKS: usize = 256;

pub fn run<K: BenchKey>(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Single calls\n\n\
         Inserts fill a new filter, first touches of its memory included, and removes empty it. \
         Writes of {} keys or more are timed in {} round(s). A gain is the rival's time over ours. \
         cuckoofilter is a rival only at rates near its own, which is always about 3%.",
        grouped(LARGE),
        options.large_rounds,
    );
    print_omissions(options);
    let mut charted = Vec::new();
    for &size in options.sizes_or(&USUAL_SIZES) {
        let workload = options.workload::<K>(size);
        for &rate in &options.rates {
            let contenders = contenders_at(size, rate, options);
            let filters = fill_each(&contenders, size, rate, &workload.present)?;
            let filters: Vec<_> = filters.iter().map(Box::as_ref).collect();
            let rates: Vec<_> = filters
                .iter()
                .map(|&filter| workload.measured_rate(filter))
                .collect();
            for &threads in &options.threads {
                let case = Case {
                    size,
                    rate,
                    threads,
                };
                let mut table = Comparison::new(title(size, rate, threads), contenders.clone());
                let look_ups = interleave(options.rounds, &filters, |filter, _| {
                    Ok(workload.time_look_ups(threads, |keys| filter.run(Call::Contains, keys)))
                })?;
                case.add_look_ups(&mut table, &look_ups);
                if times_writes_at(size, options) {
                    let writes = case.time_writes(options, &contenders, &workload.present)?;
                    case.add_writes(&mut table, &writes);
                }
                table.facts("measured rate", percent, rates.iter().copied());
                let bits = filters.iter().map(|&filter| workload.bits_per_key(filter));
                table.facts("bits per key", rounded, bits);
                table.print(score);
                if rate == options.first_rate()
                    && threads == options.threads[0]
                    && MIDDLE_SIZES.contains(&size)
                {
                    charted.push(table);
                }
            }
        }
    }
    match &options.charts {
        Some(folder) if !charted.is_empty() => charts::bars(
            &folder.join("single-calls.svg"),
            "Time for one call (shorter is better)",
            &charted,
            &["insert", "hit", "miss", "remove", "measured rate"],
        ),
        _ => Ok(()),
    }
}

struct Case {
    size: usize,
    rate: f64,
    threads: usize,
}

impl Case {
    /// For each contender: an insert, an `insert_if_absent`, a remove, and the failed writes.
    fn time_writes<K: BenchKey>(
        &self,
        options: &Options,
        contenders: &[Contender],
        keys: &[K],
    ) -> Fallible<Vec<[f64; 4]>> {
        let len = keys.len();
        // One fill for each kind of insert would take too long in a large table.
        let (fills, block) = match len {
            LARGE.. => (1, len.div_ceil(BLOCKS)),
            _ => ((LEAST_INSERTS / len).clamp(2, 512), len),
        };
        let later_keys = K::range(len as u64..(len * fills) as u64);
        interleave(options.rounds_at(len), contenders, |contender, _| {
            let [mut inserts, mut claims, mut removes] = [Tally::default(); 3];
            let mut turn = 0_u32;
            for keys in std::iter::once(keys).chain(later_keys.chunks(len)) {
                let filter = contender.empty(self.size, self.rate)?;
                for keys in keys.chunks(block) {
                    // The Thue-Morse order (ABBA BAAB ...) gives both kinds the same loads.
                    match turn.count_ones() % 2 {
                        0 => inserts.time(&*filter, Call::Insert, keys, self.threads),
                        _ => claims.time(&*filter, Call::InsertIfAbsent, keys, self.threads),
                    }
                    turn += 1;
                }
                if contender.deletes() {
                    removes.time(&*filter, Call::Remove, keys, self.threads);
                }
            }
            let refused = inserts.calls - inserts.successes;
            Ok([
                inserts.nanos(),
                claims.nanos(),
                removes.nanos(),
                refused as f64,
            ])
        })
    }

    fn add_look_ups(&self, table: &mut Comparison, times: &[[f64; 2]]) {
        let hits = times.iter().map(|&[hit, _]| hit);
        let misses = times.iter().map(|&[_, miss]| miss);
        let means = times.iter().map(|&[hit, miss]| hit.midpoint(miss));
        self.add_call(table, "hit", hits, Some(3.0));
        self.add_call(table, "miss", misses, Some(3.0));
        table.times(
            "mean look-up",
            means,
            Rival::Only(Contender::Fastbloom),
            AtLeast(1.0),
        );
    }

    fn add_writes(&self, table: &mut Comparison, times: &[[f64; 4]]) {
        let [inserts, claims, removes, refused] = by_figure(times);
        self.add_call(table, "insert", inserts, Some(3.0));
        self.add_call(table, "insert_if_absent", claims, None);
        self.add_call(table, "remove", removes, Some(3.0));
        table.failures("refused inserts", refused);
    }

    /// Adds a call's row, and another where it has its own target against atomic-cuckoo-filter.
    fn add_call(
        &self,
        table: &mut Comparison,
        label: &'static str,
        times: impl Iterator<Item = f64> + Clone,
        gain_on_atomic: Option<f64>,
    ) {
        table.times(
            label,
            times.clone(),
            Rival::BestPeerAt(self.rate),
            AtLeast(2.0),
        );
        if let (Some(gain), 123_000, 1) = (gain_on_atomic, self.size, self.threads) {
            table.times(label, times, Rival::Only(Contender::Atomic), AtLeast(gain));
        }
    }
}

/// The calls of one kind so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    calls: usize,
    successes: usize,
    elapsed: Duration,
}

impl Tally {
    fn time<K: BenchKey>(
        &mut self,
        filter: &dyn Subject<K>,
        call: Call,
        keys: &[K],
        threads: usize,
    ) {
        let timed = filter.time(call, keys, threads);
        self.calls += keys.len();
        self.successes += timed.output;
        self.elapsed += timed.elapsed;
    }

    /// NaN if there were no calls.
    fn nanos(&self) -> f64 {
        self.elapsed.as_nanos() as f64 / self.calls as f64
    }
}
