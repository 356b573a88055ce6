//! Bits per key against an optimal Bloom filter, and memory budgets.

use std::f64::consts::LN_2;

use cuculus::{BuildError, CuckooFilter, Plan};
use support::cli::Fallible;
use support::markdown::{Table, grouped, percent};
use support::target::Target::{AtLeast, AtMost};
use support::target::{self, Score};
use support::workload::bits_per_key;

use super::geometric;
use crate::charts::{self, Curve};
use crate::checks::Checks;
use crate::contender::Contender;
use crate::options::Options;

/// The capacity at which rates are swept.
const CAPACITY: usize = 10_000_000;
const HIGHEST_RATE: f64 = 0.05;
const LOWEST_RATE: f64 = 1e-8;

pub fn run(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Memory\n\n\
         From `plan`, with everything counted. Bloom is the optimum, 1.44 log2(1/rate) bits for \
         each key. A ratio above 1 is a loss."
    );
    print_sweep(score)?;
    check_sizes(score)?;
    let Some(folder) = &options.charts else {
        return Ok(());
    };
    let curve = |contender: Contender| {
        let point = |rate| Ok((rate, bits(&plan(contender, rate)?)));
        let points = fine_rates().map(point).collect::<Fallible<_>>()?;
        Fallible::Ok(Curve {
            name: contender.name(),
            contender,
            points,
        })
    };
    let bloom = Curve {
        name: "optimal Bloom filter",
        contender: Contender::Fastbloom,
        // A straight line, on the chart's axes.
        points: [HIGHEST_RATE, LOWEST_RATE]
            .map(|rate| (rate, bloom_bits(rate)))
            .into(),
    };
    let curves = [
        curve(Contender::PreferSpeed)?,
        curve(Contender::Cuculus)?,
        bloom,
    ];
    charts::memory(&folder.join("memory.svg"), &curves)
}

fn plan(contender: Contender, rate: f64) -> Result<Plan, BuildError> {
    contender.builder(CAPACITY, rate).plan()
}

fn bits(plan: &Plan) -> f64 {
    bits_per_key(plan.memory_bytes, plan.capacity)
}

fn bloom_bits(rate: f64) -> f64 {
    -rate.log2() / LN_2
}

fn fine_rates() -> impl Iterator<Item = f64> {
    geometric(HIGHEST_RATE, LOWEST_RATE, 600)
}

/// Prints round rates, and the rate between them at which the loss is worst.
fn print_sweep(score: &mut Score) -> Fallible {
    let mut worst = (0.0, HIGHEST_RATE);
    for rate in fine_rates() {
        let loss = bits(&plan(Contender::Cuculus, rate)?) / bloom_bits(rate);
        if loss > worst.0 {
            worst = (loss, rate);
        }
    }
    let round_rates =
        (2..=8).flat_map(|decade| [5.0, 2.0, 1.0].map(|digit| digit / 10_f64.powi(decade)));
    let rows = round_rates
        .map(|rate| ("", rate))
        .chain([("worst, ", worst.1)]);

    let mut table = Table::new([
        "rate",
        "layout",
        "load",
        "bits per key",
        "Bloom",
        "ratio",
        "target",
        "prefer_speed",
        "its bits per key",
    ]);
    for (prefix, rate) in rows {
        let (small, fast) = (
            plan(Contender::Cuculus, rate)?,
            plan(Contender::PreferSpeed, rate)?,
        );
        let label = format!("{prefix}{}", percent(rate));
        let target = Some(AtMost(1.15));
        let name = format!("Bits per key against Bloom; {label}");
        table.row([
            label,
            small.layout.to_string(),
            percent(small.load_factor),
            two_decimals(bits(&small)),
            two_decimals(bloom_bits(rate)),
            score.judge(&name, bits(&small) / bloom_bits(rate), target),
            target::cell(target),
            fast.layout.to_string(),
            two_decimals(bits(&fast)),
        ]);
    }
    print!("\n### {} keys, by rate\n\n{table}", grouped(CAPACITY));
    Ok(())
}

fn check_sizes(score: &mut Score) -> Fallible {
    let mut checks = Checks::new("Sizes", score);
    for rate in [0.01, 0.001, 0.0001] {
        let mut most = 0.0;
        for capacity in geometric(1e6, 1e9, 100) {
            most = bits(&Contender::Cuculus.builder(capacity as usize, rate).plan()?).max(most);
        }
        let label = format!(
            "most bits per key at {}, a million keys to a billion / Bloom",
            percent(rate)
        );
        checks.ratio(&label, two_decimals, [most, bloom_bits(rate)], AtMost(1.0));
    }

    let mut uses = Vec::new();
    for budget in geometric(1e5, 1e9, 100).map(f64::round) {
        let plan = CuckooFilter::builder()
            .memory_budget(budget as usize)
            .plan()?;
        uses.push([plan.memory_bytes as f64, budget]);
    }
    uses.sort_by(|one, other| (one[0] / one[1]).total_cmp(&(other[0] / other[1])));
    let bytes = |bytes: f64| grouped(bytes as usize);
    checks.ratio(
        "bytes / budget, least from 100 KB to 1 GB",
        bytes,
        uses[0],
        AtLeast(0.97),
    );
    checks.ratio(
        "bytes / budget, most",
        bytes,
        uses[uses.len() - 1],
        AtMost(1.0),
    );
    checks.print();
    Ok(())
}

fn two_decimals(bits: f64) -> String {
    format!("{bits:.2}")
}
