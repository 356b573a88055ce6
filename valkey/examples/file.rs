//! The crate's side of a dump. Items come from standard input, one a line.
//!
//! - `file build PATH` saves a filter of them, for `CF.LOADCHUNK`.
//! - `file find PATH` prints those that may be in a file from `CF.SCANDUMP`.

use std::error::Error;
use std::io::{self, BufRead, Write};

use cuculus::CuckooFilter;

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let items = io::stdin().lock().split(b'\n');
    match &args[..] {
        [action, path] if action == "build" => {
            let filter = CuckooFilter::growable(0, 0.01)?;
            for item in items {
                filter.insert(&item?)?;
            }
            filter.save(path)?;
        }
        [action, path] if action == "find" => {
            let filter = CuckooFilter::load(path)?;
            let mut output = io::BufWriter::new(io::stdout().lock());
            for item in items {
                let item = item?;
                if filter.contains(&item) {
                    output.write_all(&item)?;
                    output.write_all(b"\n")?;
                }
            }
            output.flush()?;
        }
        _ => return Err("usage: file build|find PATH < ITEMS".into()),
    }
    Ok(())
}
