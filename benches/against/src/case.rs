//! One kind and size of filter: both revisions take turns on the same keys, at the same loads.

use support::cli::Fallible;
use support::keys::{BenchKey, FIRST_ABSENT, scramble};
use support::markdown::{Table, grouped, rounded};
use support::target::Score;
use support::target::Target::{self, AtMost};

use crate::meter::Meter;
use crate::options::LARGE;
use crate::side::{Call, Kind, Style};
use crate::{base, tree};

/// Keys in one turn, in a large filter.
const BLOCK: usize = 1 << 15;
const MOST_LOOK_UPS: usize = 1 << 21;
/// Two calls that add a key, in three styles.
const WAYS_TO_INSERT: usize = 2 * Style::ALL.len();

#[derive(Clone, Copy)]
enum Work {
    Hit,
    Miss,
    Insert,
    InsertIfAbsent,
    Remove,
}

impl Work {
    const ALL: [Self; 5] = [
        Self::Hit,
        Self::Miss,
        Self::Insert,
        Self::InsertIfAbsent,
        Self::Remove,
    ];

    fn name(self) -> &'static str {
        ["hit", "miss", "insert", "insert_if_absent", "remove"][self as usize]
    }

    fn target(self) -> Target {
        match self {
            Self::Insert | Self::InsertIfAbsent => AtMost(1.08),
            _ => AtMost(1.03),
        }
    }

    fn call(self) -> Call {
        match self {
            Self::Hit | Self::Miss => Call::Contains,
            Self::Insert => Call::Insert,
            Self::InsertIfAbsent => Call::InsertIfAbsent,
            Self::Remove => Call::Remove,
        }
    }
}

/// The base's, and then the tree's.
type Both<T> = [T; 2];

#[derive(Clone, Copy, Default)]
struct Costs {
    keys: usize,
    totals: Both<f64>,
}

#[derive(Default)]
struct Round {
    costs: [[Costs; Style::ALL.len()]; Work::ALL.len()],
    memory_bytes: Both<usize>,
    layouts: Both<String>,
}

pub struct Case {
    pub kind: Kind,
    pub size: usize,
    pub threads: usize,
    pub rate: f64,
}

struct Keys {
    present: Vec<u64>,
    hits: Vec<u64>,
    misses: Vec<u64>,
}

impl Case {
    pub fn compare(&self, rounds: usize, meter: &mut Meter, score: &mut Score) -> Fallible {
        let (size, look_ups) = (self.size as u64, self.size.min(MOST_LOOK_UPS) as u64);
        let draw = |number| u64::nth(scramble(number) % size);
        let keys = Keys {
            present: u64::range(0..size),
            hits: (0..look_ups).map(draw).collect(),
            misses: u64::range(FIRST_ABSENT..FIRST_ABSENT + look_ups),
        };
        let rounds = (0..rounds).map(|number| self.round(number, &keys, meter));
        let rounds = rounds.collect::<Fallible<Vec<_>>>()?;
        self.print(&rounds, matches!(meter, Meter::Clock), score);
        Ok(())
    }

    /// Fills, reads and empties a filter on each side, until every call has had its turn.
    fn round(&self, number: usize, keys: &Keys, meter: &mut Meter) -> Fallible<Round> {
        // A resize must not fall to one call on one side, and to another on the other.
        let (fills, block) = if self.size >= LARGE && self.kind != Kind::Growing {
            (1, BLOCK)
        } else {
            (WAYS_TO_INSERT, self.size)
        };
        let mut round = Round::default();
        for fill in 0..fills {
            let seed = (number * fills + fill) as u64;
            let sides = [
                base::calls::build(self.kind, self.size, self.rate, seed)?,
                tree::calls::build(self.kind, self.size, self.rate, seed)?,
            ];
            if block < self.size {
                // Or the first call to take its turn would pay for all the page faults.
                for side in &sides {
                    side.run(Call::Insert, Style::Batch, &keys.misses[..block]);
                    side.run(Call::Remove, Style::Batch, &keys.misses[..block]);
                }
            }
            let mut take_turns = |work: Work, style: Style, keys: &[u64]| {
                let costs = &mut round.costs[work as usize][style as usize];
                let tree_first = (number + costs.keys / keys.len()) % 2 == 1;
                costs.keys += keys.len();
                for side in if tree_first { [1, 0] } else { [0, 1] } {
                    let run = |keys: &[u64]| sides[side].run(work.call(), style, keys);
                    let reading = meter.measure(keys, self.threads, run)?;
                    if reading.refused > 0 {
                        let name = ["the revision", "the tree"][side];
                        return Err(format!("{name} refused a key below capacity").into());
                    }
                    costs.totals[side] += reading.cost;
                }
                Fallible::Ok(())
            };
            let style = |turn: usize| Style::ALL[turn % Style::ALL.len()];
            let blocks = || (fill..).zip(keys.present.chunks(block));

            for (turn, keys) in blocks() {
                take_turns(
                    [Work::Insert, Work::InsertIfAbsent][turn % 2],
                    style(turn),
                    keys,
                )?;
            }
            round.memory_bytes = sides.each_ref().map(|side| side.memory_bytes());
            round.layouts = sides.each_ref().map(|side| side.layout());
            for style in Style::ALL {
                for (hits, misses) in keys.hits.chunks(block).zip(keys.misses.chunks(block)) {
                    take_turns(Work::Hit, style, hits)?;
                    take_turns(Work::Miss, style, misses)?;
                }
            }
            for (turn, keys) in blocks() {
                take_turns(Work::Remove, style(turn), keys)?;
            }
        }
        Ok(round)
    }

    fn print(&self, rounds: &[Round], timed: bool, score: &mut Score) {
        let (kind, size, threads) = (self.kind, grouped(self.size), self.threads);
        let title = format!("{kind:?}, {size} keys, {threads} thread(s)");
        let styles = Style::ALL.map(|style| format!("{style:?}").to_lowercase());
        let mut table = Table::new([String::new()].iter().chain(&styles));
        for work in Work::ALL {
            let cells = styles.iter().enumerate().map(|(style, style_name)| {
                let costs = median(rounds.iter().map(|round| round.costs[work as usize][style]));
                let name = format!("{title}; {}, {style_name}", work.name());
                let verdict = score.judge(&name, costs.ratio(), work.target().when(timed));
                let [base, tree] = costs.totals.map(|total| rounded(total / costs.keys as f64));
                format!("{verdict} ({tree} / {base})")
            });
            table.row([work.name().to_owned()].into_iter().chain(cells));
        }
        let [base_bytes, tree_bytes] = rounds[0].memory_bytes;
        let [base_layout, tree_layout] = &rounds[0].layouts;
        let ratio = tree_bytes as f64 / base_bytes as f64;
        println!(
            "\n## {title}\n\n{table}\nmemory_bytes: {} ({}, {tree_layout} / {}, {base_layout})",
            score.judge(&format!("{title}; memory"), ratio, Some(AtMost(1.0))),
            grouped(tree_bytes),
            grouped(base_bytes),
        );
    }
}

impl Costs {
    fn ratio(&self) -> f64 {
        self.totals[1] / self.totals[0]
    }
}

/// The round whose ratio is the median.
fn median(rounds: impl Iterator<Item = Costs>) -> Costs {
    let mut rounds: Vec<_> = rounds.collect();
    rounds.sort_by(|one, other| one.ratio().total_cmp(&other.ratio()));
    rounds[rounds.len() / 2]
}
