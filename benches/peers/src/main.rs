//! Times cuculus beside other filters and beside the hardware's limits, and prints Markdown.
//!
//! `cargo bench --bench peers -- --help` lists the flags.

mod adapters;
mod charts;
mod checks;
mod comparison;
mod contender;
mod heap;
mod limits;
mod options;
mod rounds;
mod sections;
mod writer;

use std::process::ExitCode;
use std::time::Instant;

use support::cli::{self, Fallible};
use support::keys::BenchKey;
use support::target::Score;

use options::{KeyShape, Options};

const HUGE_MALLOC: &str = "glibc.malloc.hugetlb=1";

fn main() -> ExitCode {
    cli::run(|options: Options| {
        if let Some(folder) = &options.charts {
            std::fs::create_dir_all(folder)
                .map_err(|error| format!("cannot create {folder:?}: {error}"))?;
        }
        match options.keys {
            KeyShape::U64 => run::<u64>(&options)?,
            KeyShape::String => run::<Box<str>>(&options)?,
        }
        Ok(ExitCode::SUCCESS)
    })
}

fn run<K: BenchKey>(options: &Options) -> Fallible {
    println!(
        "# cuculus beside its peers\n\n\
         {} keys, filters filled to {} of their capacity, {} cores. Contenders take turns within \
         a round, and each time is the median of {} round(s). A time for each key is wall-clock \
         time over the keys of all threads. qfilter, cuckoofilter and scalable_cuckoo_filter \
         cannot be shared, so each is behind an `RwLock`.",
        K::SHAPE,
        support::markdown::percent(options.load),
        std::thread::available_parallelism()?,
        options.rounds,
    );
    print_pages();
    let mut score = Score::default();
    for section in &options.only {
        let start = Instant::now();
        sections::run::<K>(*section, options, &mut score)?;
        eprintln!("({section:?} took {:.0?})", start.elapsed());
    }
    print!("\n## Targets\n\n{score}");
    Ok(())
}

/// Says who has huge pages, which spare a large table most of its TLB misses.
fn print_pages() {
    let modes = std::fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled");
    let modes = modes.unwrap_or_default();
    let tunables = std::env::var("GLIBC_TUNABLES").unwrap_or_default();
    let who = if modes.contains("[always]") {
        "every contender has them, as the kernel gives them unasked"
    } else if !modes.contains("[madvise]") {
        "nobody has them, as the system gives none on request"
    } else if tunables.contains(HUGE_MALLOC) {
        "every contender has them, as `GLIBC_TUNABLES` makes malloc ask for them"
    } else {
        &format!(
            "cuculus and the hardware limits ask for them, and the peers have none. \
             `GLIBC_TUNABLES={HUGE_MALLOC}` gives them to all"
        )
    };
    println!("\nHuge pages, for large tables: {who}.");
}
