//! `merge` and `union`, against inserting the same keys.

use cuculus::{Builder, CuckooFilter};
use support::cli::Fallible;
use support::keys::BenchKey;
use support::markdown::{grouped, nanos};
use support::target::Score;
use support::target::Target::AtMost;
use support::timing::nanos_to_succeed;

use crate::checks::Checks;
use crate::contender::{Contender, fill};
use crate::options::Options;
use crate::rounds::repeat;

const SIZES: [usize; 2] = [123_000, 63_000_000];

pub fn run(options: &Options, score: &mut Score) -> Fallible {
    println!(
        "\n## Merging\n\n\
         Each side holds a quarter of the capacity, in `u64` keys. They have none in common, but \
         for a replica, which has all. Times are for each key of the source."
    );
    for &size in options.sizes_or(&SIZES) {
        let mut checks = Checks::new(format!("A capacity of {} keys", grouped(size)), score);
        let fixed = Contender::Cuculus.builder(size, options.first_rate());
        let growable = fixed.clone().growable();
        for (kind, builder, most) in [("fixed", fixed, 1.0), ("growable", growable, 1.5)] {
            let [insert, merge, union, replica] = time_calls(builder, size, options.rounds)?;
            for (call, time, target) in [
                ("merge", merge, Some(AtMost(most))),
                ("union", union, Some(AtMost(1.5))),
                ("union with a replica", replica, None),
            ] {
                checks.ratio(
                    &format!("{kind}: {call} / insert_many"),
                    nanos,
                    [time, insert],
                    target,
                );
            }
        }
        checks.print();
    }
    Ok(())
}

fn time_calls(builder: Builder, size: usize, rounds: usize) -> Fallible<[f64; 4]> {
    let part = size.div_ceil(4) as u64;
    let target = fill(builder, &u64::range(0..part))?;
    let keys = u64::range(part..2 * part);
    let source = target.empty_like()?;
    source.insert_many(&keys)?;
    let on_a_copy = |call: &dyn Fn(&CuckooFilter) -> Fallible| {
        let copy = target.try_clone()?;
        Fallible::Ok(nanos_to_succeed(|| call(&copy))? / part as f64)
    };
    repeat(rounds, || {
        Ok([
            on_a_copy(&|copy| Ok(copy.insert_many(&keys)?))?,
            on_a_copy(&|copy| Ok(copy.merge(&source)?))?,
            on_a_copy(&|copy| Ok(copy.union(&source)?))?,
            on_a_copy(&|copy| Ok(copy.union(&target)?))?,
        ])
    })
}
