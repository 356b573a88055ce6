//! A skewed stream, in which a few keys come very often, beside the peers that count copies.

use std::collections::HashSet;

use cuculus::CuckooFilter;
use support::cli::Fallible;
use support::keys::{BenchKey, skewed};
use support::markdown::{grouped, rounded};
use support::subject::{Call, Subject};
use support::target::Score;
use support::target::Target::{AtLeast, AtMost};
use support::workload::{Workload, bits_per_key};

use super::{geometric, title};
use crate::adapters::counts::Counts;
use crate::checks::Checks;
use crate::comparison::{Column, Comparison, Rival};
use crate::contender::{Contender, fill};
use crate::heap;
use crate::options::Options;
use crate::rounds::{by_figure, interleave};

const SIZES: [usize; 2] = [60_000, 8_000_000];
const DASHMAP: Column = Column::peer("DashMap");
/// qfilter keeps a key's copies side by side, so its time grows with the square of the stream.
const MOST_FOR_QFILTER: usize = 100_000;

pub fn run<K: BenchKey>(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Repeats\n\n\
         A stream is inserted, looked up and removed. Its keys follow Zipf's law, and so do the \
         hits. cuculus and the DashMap of counts have room for the distinct keys, and qfilter, \
         behind its lock, for every copy. Without `--thorough`, qfilter is left out above {} \
         keys, as its time grows with their square.",
        grouped(MOST_FOR_QFILTER),
    );
    for &size in options.sizes_or(&SIZES) {
        let stream = Stream::<K>::new(size, options.first_rate());
        let mut columns = vec![Contender::Cuculus.into(), DASHMAP];
        if options.contenders.contains(&Contender::Qfilter)
            && (size <= MOST_FOR_QFILTER || options.thorough)
        {
            columns.push(Contender::Qfilter.into());
        }
        for &threads in &options.threads {
            stream
                .compare(&columns, threads, options.rounds)?
                .print(score);
        }
    }
    check_memory(options.first_rate(), score)
}

struct Stream<K> {
    workload: Workload<K>,
    distinct: usize,
    rate: f64,
}

impl<K: BenchKey> Stream<K> {
    fn new(len: usize, rate: f64) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let numbers: Vec<_> = (0..len).map(|_| skewed(&mut rng, len) as u64).collect();
        Self {
            workload: Workload::of(len, |index| K::nth(numbers[index])),
            distinct: numbers.iter().collect::<HashSet<_>>().len(),
            rate,
        }
    }

    fn empty(&self, column: &Column) -> Fallible<Box<dyn Subject<K>>> {
        Ok(match column.contender {
            Some(ours) if ours.is_ours() => ours.empty(self.distinct, self.rate)?,
            Some(peer) => peer.empty(self.workload.present.len(), self.rate)?,
            None => Box::new(Counts::new(self.distinct)),
        })
    }

    fn bits_per_distinct_key(&self, column: &Column) -> Fallible<f64> {
        let usage = heap::measure(|| {
            let filter = self.empty(column)?;
            filter.run(Call::Insert, &self.workload.present);
            Fallible::Ok(filter)
        });
        usage.output?;
        Ok(bits_per_key(usage.kept as usize, self.distinct))
    }

    fn compare(&self, columns: &[Column], threads: usize, rounds: usize) -> Fallible<Comparison> {
        let keys = &self.workload.present;
        let results = interleave(rounds, columns, |column, _| {
            let filter = self.empty(column)?;
            let inserts = filter.time(Call::Insert, keys, threads);
            let look_up = |keys: &[K]| filter.run(Call::Contains, keys);
            let [hit, miss] = self.workload.time_one_pass(threads, look_up);
            let removes = filter.time(Call::Remove, keys, threads);
            let failed = 2 * keys.len() - inserts.output - removes.output;
            if column.is_ours() && failed > 0 {
                return Err(format!("{failed} writes of the stream failed within capacity").into());
            }
            let [insert, remove] = [inserts, removes].map(|timed| timed.nanos_per(keys.len()));
            Ok([insert, hit, miss, remove, failed as f64])
        })?;
        let [inserts, hits, misses, removes, failed] = by_figure(&results);

        let heading = title(keys.len(), self.rate, threads);
        let heading = format!("{heading}; {} are distinct", grouped(self.distinct));
        let mut table = Comparison::new(heading, columns.to_vec());
        for (label, times) in [
            ("insert", inserts),
            ("hit", hits),
            ("miss", misses),
            ("remove", removes),
        ] {
            table.times(
                label,
                times.clone(),
                Rival::BestOf(&[DASHMAP]),
                AtLeast(1.0),
            );
            if columns.contains(&Contender::Qfilter.into()) {
                table.times(label, times, Rival::Only(Contender::Qfilter), AtLeast(2.0));
            }
        }
        let bits = columns
            .iter()
            .map(|column| self.bits_per_distinct_key(column));
        let bits = bits.collect::<Fallible<Vec<_>>>()?;
        table.facts("bits per distinct key", rounded, bits.into_iter());
        table.failures("failed writes", failed);
        Ok(table)
    }
}

/// Tries many numbers of keys, as a table that has just grown is the worst case.
fn check_memory(rate: f64, score: &mut Score) -> Fallible {
    let mut checks = Checks::new("What repeats add to the heap", score);
    for copies in [2, 20] {
        let mut most = 0.0;
        for repeated in geometric(1e4, 2e5, 30) {
            let keys = u64::range(0..repeated as u64);
            let filter = fill(Contender::Cuculus.builder(keys.len(), rate), &keys)?;
            most = (bytes_to_repeat(&filter, &keys, copies)? / keys.len() as f64).max(most);
        }
        let label = format!(
            "most bytes for a key with {copies} copies, of 10,000 to 200,000 such keys / limit"
        );
        checks.ratio(&label, rounded, [most, 24.0], AtMost(1.0));
    }
    checks.print();
    Ok(())
}

fn bytes_to_repeat(filter: &CuckooFilter, keys: &[u64], copies: usize) -> Fallible<f64> {
    let usage = heap::measure(|| (1..copies).try_for_each(|_| filter.insert_many(keys)));
    usage.output?;
    Ok(usage.kept)
}
