//! The cost of some work: its time, or its instructions.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use support::cli::Fallible;
use support::timing::{race, shares};

pub enum Meter {
    Clock,
    /// callgrind writes a numbered file each time that [`counted`] returns.
    Callgrind {
        folder: PathBuf,
        dumps: usize,
    },
}

pub struct Reading {
    pub cost: f64,
    pub refused: usize,
}

impl Meter {
    pub fn callgrind(folder: &Path) -> Self {
        let folder = folder.to_owned();
        Self::Callgrind { folder, dumps: 0 }
    }

    pub fn unit(&self) -> &'static str {
        match self {
            Self::Clock => "nanoseconds",
            Self::Callgrind { .. } => "instructions",
        }
    }

    /// Measures `work` on all the keys. It returns how many it refused.
    pub fn measure(
        &mut self,
        keys: &[u64],
        threads: usize,
        work: impl Fn(&[u64]) -> usize + Sync,
    ) -> Fallible<Reading> {
        let Self::Callgrind { folder, dumps } = self else {
            let timed = race(shares(keys, threads), work);
            let (cost, refused) = (timed.nanos_per(1), timed.output.iter().sum());
            return Ok(Reading { cost, refused });
        };
        let refused = counted(black_box(&|| work(keys)));
        *dumps += 1;
        let dump = fs::read_to_string(folder.join(format!("dump.{dumps}")))?;
        let total = dump.lines().find_map(|line| line.strip_prefix("totals: "));
        let cost = total.ok_or("callgrind wrote no total")?.parse()?;
        Ok(Reading { cost, refused })
    }
}

/// callgrind finds this function by its name.
#[inline(never)]
fn counted(work: &dyn Fn() -> usize) -> usize {
    // Not a tail call, which would hide the return.
    black_box(work())
}

/// Runs this program again with the same flags, under callgrind.
pub fn restart_under_callgrind() -> Fallible<ExitCode> {
    let folder = tempfile::tempdir()?;
    let status = Command::new("valgrind")
        .current_dir(&folder)
        .args(["--tool=callgrind", "--quiet", "--callgrind-out-file=dump"])
        .arg("--toggle-collect=against::meter::counted")
        .arg("--dump-after=against::meter::counted")
        .arg(env::current_exe()?)
        .args(env::args_os().skip(1))
        .arg("--dumps=.")
        .status()
        .map_err(|error| format!("cannot start valgrind: {error}"))?;
    Ok(ExitCode::from(if status.success() { 0 } else { 2 }))
}
