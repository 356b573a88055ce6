//! Finding a limit: lower the load until refusals are too rare to count, then extrapolate.

use std::process::ExitCode;

use clap::{Args, ValueEnum};
use cuculus::{Builder, CuckooFilter};
use support::cli::{Fallible, count_up_to};
use support::markdown::Table;

use crate::curve::{ENOUGH_REFUSALS, Point, PowerLaw};
use crate::population::{Outcome, Population, Victim};
use crate::settings::Grid;

/// The refusal rate that a load limit aims for.
const TARGET_RATE: f64 = 1e-12;

/// Each load is chosen to have a rate this many times lower than the one before.
const FALL: f64 = 5.0;

/// Churn takes this many steps for each key before anything is counted.
const WARM_UP_TURNS: usize = 3;

/// A fill's rate is measured over one part in this many of its keys.
const FILL_WINDOW: usize = 500;

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Workload {
    Fill,
    Oldest,
    Random,
    Newest,
}

/// Measures the refusal rate at falling loads, and extrapolates to one in 10^12.
///
/// Each measurement goes to stderr as it is made.
#[derive(Args)]
pub struct Sweep {
    #[command(flatten)]
    grid: Grid,

    /// A fill from empty, or churn that removes the oldest, a random or the newest key
    #[arg(long, value_delimiter = ',', default_value = "fill,random")]
    workloads: Vec<Workload>,

    /// The filter's memory budget
    #[arg(long, value_parser = count_up_to(1 << 20), default_value_t = 256)]
    kib: usize,

    /// The most inserts to count at one load
    #[arg(long, value_parser = count_up_to(1 << 40), default_value_t = 10_000_000)]
    inserts: usize,
}

impl Sweep {
    pub fn run(&self) -> Fallible<ExitCode> {
        let mut table = Table::new([
            "layout",
            "max_kicks",
            "workload",
            "lowest load",
            "its rate",
            "load at 1e-12",
        ]);
        for setting in self.grid.settings() {
            let builder = setting.builder.memory_budget(self.kib << 10);
            let layout = builder.plan()?.layout;
            for &workload in &self.workloads {
                let mut row = vec![
                    layout.to_string(),
                    setting.max_kicks.to_string(),
                    format!("{workload:?}").to_lowercase(),
                ];
                let points = self.descend(&builder, workload, &row.join(" "))?;
                let lowest = points.iter().rfind(|point| point.outcome.refused > 0);
                if let (Some(lowest), Some(line)) = (lowest, PowerLaw::fit(&points)) {
                    row.extend([
                        format!("{:.4}", lowest.load),
                        format!("{:.1e}", lowest.outcome.rate()),
                        format!("{:.4}", line.load_at(TARGET_RATE)),
                    ]);
                }
                table.row(row);
            }
        }
        print!("{table}");
        Ok(ExitCode::SUCCESS)
    }

    /// Starts where a fill has met many refusals, and stops once few are left to count.
    fn descend(&self, builder: &Builder, workload: Workload, name: &str) -> Fallible<Vec<Point>> {
        let filter = at_full_size(builder, 0)?;
        let refusals = (0u64..).filter(|key| filter.insert(key).is_err());
        refusals.take(ENOUGH_REFUSALS).for_each(drop);
        let mut load = filter.stats().load_factor;
        let slots = filter.len() as f64 / load;
        let mut points = Vec::new();
        loop {
            let outcome = self.measure(builder, workload, (load * slots) as usize)?;
            eprintln!(
                "{name}: load {load:.4}, {} of {} refused, {:.1e}",
                outcome.refused,
                outcome.inserts,
                outcome.rate()
            );
            points.push(Point { load, outcome });
            if outcome.refused < ENOUGH_REFUSALS / 4 {
                return Ok(points);
            }
            // The curve is steep where the table is nearly full.
            let small_step = 0.04 * load * (1.0 - load);
            load = match PowerLaw::fit(&points) {
                Some(line) => line
                    .load_at(outcome.rate() / FALL)
                    .clamp(load - 2.0 * small_step, load - small_step / 4.0),
                None => load - small_step,
            };
        }
    }

    fn measure(&self, builder: &Builder, workload: Workload, len: usize) -> Fallible<Outcome> {
        let mut total = Outcome::default();
        let is_done =
            |total: Outcome| total.refused >= ENOUGH_REFUSALS || total.inserts >= self.inserts;
        let filled = |seed: usize| {
            Fallible::Ok(Population::fill(at_full_size(builder, seed as u64)?, len).0)
        };
        let victim = match workload {
            Workload::Fill => {
                while !is_done(total) {
                    let mut population = filled(len + total.inserts)?;
                    for _ in 0..FILL_WINDOW / 2 {
                        total += population.fill_copy(len.div_ceil(FILL_WINDOW));
                    }
                }
                return Ok(total);
            }
            Workload::Oldest => Victim::Oldest,
            Workload::Random => Victim::Random,
            Workload::Newest => Victim::Newest,
        };
        let mut population = filled(len)?;
        population.churn(victim, WARM_UP_TURNS * len);
        while !is_done(total) {
            total += population.churn(victim, len);
        }
        Ok(total)
    }
}

/// An empty filter that cannot grow any further.
fn at_full_size(builder: &Builder, seed: u64) -> Fallible<CuckooFilter> {
    let filter = builder.clone().seed(seed).build()?;
    filter.reserve(filter.stats().max_capacity)?;
    Ok(filter)
}
