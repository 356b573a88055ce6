//! Growing online from a small filter, beside the peers that grow.

use cuculus::{BuildError, Builder, CuckooFilter};
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::{nanos, percent, rounded};
use support::ours::Pinning;
use support::subject::{Call, Subject};
use support::target::Score;
use support::target::Target::{AtLeast, AtMost};
use support::timing::{race, shares};
use support::workload::Workload;

use super::title;
use crate::adapters::quotient::Quotient;
use crate::adapters::scalable::Scalable;
use crate::charts;
use crate::checks::Checks;
use crate::comparison::{Column, Comparison, Rival};
use crate::contender::{Contender, fill, plain};
use crate::options::Options;
use crate::rounds::{by_figure, interleave, repeat};

const START: usize = 1000;
/// Inserts between two readings of the memory: far fewer than the last resize takes.
const MEMORY_INTERVAL: usize = 64;

pub fn run<K: BenchKey>(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Growth\n\n\
         Every filter starts with room for {START} keys, and ours are called through pinned views. \
         `max_capacity` is told the final size, as qfilter has to be; `cuculus` is not. The worst \
         pause is the slowest insert of a second pass, in which each is timed. The fixed filter \
         has as many bytes as the grown one, in plain buckets of as many slots."
    );
    let growth = Growth {
        workload: Workload::<K>::new(options.grow_to),
        rate: options.first_rate(),
        threads: options.most_threads(),
        rounds: options.rounds,
    };
    let mut growers = Grower::ALL.to_vec();
    growers.retain(|&grower| {
        let contender = Column::from(grower).contender;
        contender.is_some_and(|contender| options.contenders.contains(&contender))
    });

    let table = growth.compare(&growers, options.rounds_at(options.grow_to))?;
    table.print(score);
    let mut checks = Checks::new("The cost of being able to grow", score);
    for grower in growers {
        if Column::from(grower).is_ours() {
            growth.check_overheads(grower, &mut checks)?;
        }
    }
    checks.print();
    let Some(folder) = &options.charts else {
        return Ok(());
    };
    let heading = format!("Growing online from {START} keys (shorter is better)");
    let rows = ["insert", "miss", "worst pause", "bits per key"];
    charts::bars(&folder.join("growth.svg"), &heading, &[table], &rows)
}

#[derive(Clone, Copy, PartialEq)]
enum Grower {
    Unbounded,
    Bounded,
    Qfilter,
    Scalable,
}

impl Grower {
    const ALL: [Self; 4] = [
        Self::Unbounded,
        Self::Bounded,
        Self::Qfilter,
        Self::Scalable,
    ];
}

impl From<Grower> for Column {
    fn from(grower: Grower) -> Self {
        let ours = |name| Self {
            name,
            contender: Some(Contender::Cuculus),
        };
        match grower {
            Grower::Unbounded => ours("cuculus"),
            Grower::Bounded => ours("max_capacity"),
            Grower::Qfilter => Contender::Qfilter.into(),
            Grower::Scalable => Contender::Scalable.into(),
        }
    }
}

struct Growth<K> {
    workload: Workload<K>,
    rate: f64,
    threads: usize,
    rounds: usize,
}

impl<K: BenchKey> Growth<K> {
    fn ceiling(&self) -> usize {
        self.workload.present.len().max(START)
    }

    /// The settings of one of our two growers.
    fn builder(&self, grower: Grower) -> Builder {
        let builder = Contender::Cuculus.builder(START, self.rate).growable();
        match grower {
            Grower::Bounded => builder.max_capacity(self.ceiling()),
            _ => builder,
        }
    }

    fn empty(&self, grower: Grower) -> Result<Box<dyn Subject<K>>, BuildError> {
        Ok(match grower {
            Grower::Unbounded | Grower::Bounded => Box::new(Pinning(self.builder(grower).build()?)),
            Grower::Qfilter => Box::new(Quotient::new(START, self.ceiling(), self.rate)),
            Grower::Scalable => Box::new(Scalable::growable(START, self.rate)),
        })
    }

    fn look_ups(&self, filter: &dyn Subject<K>) -> [f64; 2] {
        self.workload
            .time_look_ups(self.threads, |keys| filter.run(Call::Contains, keys))
    }

    fn compare(&self, growers: &[Grower], rounds: usize) -> Fallible<Comparison> {
        let keys = &self.workload.present;
        let results = interleave(rounds, growers, |&grower, _| {
            let filter = self.empty(grower)?;
            let inserts = filter.time(Call::Insert, keys, self.threads);
            let [hit, miss] = self.look_ups(&*filter);
            let rate = self.workload.measured_rate(&*filter);
            let bits = self.workload.bits_per_key(&*filter);
            let filter = self.empty(grower)?;
            let pauses = race(shares(keys, self.threads), |keys| {
                filter.slowest_insert(keys)
            });
            let pause = pauses
                .output
                .into_iter()
                .max()
                .unwrap_or_default()
                .as_nanos() as f64;
            let refused = (keys.len() - inserts.output) as f64;
            Ok([
                inserts.nanos_per(keys.len()),
                hit,
                miss,
                pause,
                rate,
                bits,
                refused,
            ])
        })?;
        let [inserts, hits, misses, pauses, rates, bits, refused] = by_figure(&results);

        let mut table =
            Comparison::new(title(keys.len(), self.rate, self.threads), growers.to_vec());
        let rival = Rival::BestPeerAt(self.rate);
        table.times("insert", inserts, rival, AtLeast(2.0));
        table.times("hit", hits, rival, AtLeast(2.0));
        table.times("miss", misses, rival, AtLeast(2.0));
        table.times(
            "worst pause",
            pauses,
            Rival::Only(Contender::Qfilter),
            AtLeast(50.0),
        );
        table.facts("measured rate", percent, rates);
        table.facts("bits per key", rounded, bits);
        table.failures("refused inserts", refused);
        Ok(table)
    }

    /// Sets a grown filter against a fixed one of as many bytes, and its peak against its end.
    fn check_overheads(&self, grower: Grower, checks: &mut Checks<'_>) -> Fallible {
        let pinned = Pinning(self.builder(grower).build()?);
        let peak = self.grow_watching_memory(&pinned.0);
        let stats = pinned.0.stats();
        let (keys, slots) = (&self.workload.present, stats.layout.bucket_slots);
        let as_many_bytes = plain(slots).memory_budget(stats.memory_bytes).plan()?;
        let fixed = fill(
            plain(slots).capacity(as_many_bytes.capacity.max(keys.len())),
            keys,
        )?;
        let [pinned, unpinned, fixed] = repeat(self.rounds, || {
            let filters: [&dyn Subject<K>; 3] = [&pinned, &pinned.0, &fixed];
            Ok(filters
                .map(|filter| self.look_ups(filter))
                .map(|[hit, miss]| hit.midpoint(miss)))
        })?;

        let label = |ratio| format!("{} ({}): {ratio}", Column::from(grower).name, stats.layout);
        checks.ratio(
            &label("pinned look-up / fixed filter's"),
            nanos,
            [pinned, fixed],
            AtMost(1.2),
        );
        checks.ratio(
            &label("unpinned look-up / fixed filter's"),
            nanos,
            [unpinned, fixed],
            AtMost(1.5),
        );
        let megabytes = |bytes: f64| format!("{} MB", rounded(bytes / 1e6));
        let memory = [peak as f64, stats.memory_bytes as f64];
        checks.ratio(
            &label("peak / final memory in `stats`"),
            megabytes,
            memory,
            AtMost(1.5),
        );
        Ok(())
    }

    /// Inserts the keys, and returns the most memory that the filter reported.
    fn grow_watching_memory(&self, filter: &CuckooFilter) -> usize {
        let peaks = race(shares(&self.workload.present, self.threads), |keys| {
            let readings = keys.chunks(MEMORY_INTERVAL).map(|keys| {
                filter.run(Call::Insert, keys);
                filter.stats().memory_bytes
            });
            readings.max()
        });
        peaks.output.into_iter().flatten().fold(0, usize::max)
    }
}
