//! Prints each distinct line of standard input once, using every core.
//!
//! ```text
//! cargo run --release --example dedupe < urls.txt
//! ```
//!
//! The filter grows with the input and takes a few bytes a line, however long the lines are. No
//! line is printed twice; at most one new line in a million is taken for a repeat and dropped.
//! Workers print whole batches as they finish them, so long inputs come out in another order.
//! Lines may end in LF or CRLF, and a byte-order mark is skipped.

use std::io::{self, BufReader, Write};
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;

use bstr::io::BufReadExt;
use cuculus::CuckooFilter;
use encoding_rs_io::DecodeReaderBytesBuilder;

const STARTING_CAPACITY: usize = 10_000;
const FALSE_POSITIVE_RATE: f64 = 1e-6;
const BATCH_LINES: usize = 1024;

fn main() -> ExitCode {
    match run() {
        // A closed pipe means that the reader has all that it wants, as in `dedupe | head`.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("dedupe: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run() -> io::Result<()> {
    let seen =
        CuckooFilter::growable(STARTING_CAPACITY, FALSE_POSITIVE_RATE).map_err(io::Error::other)?;

    // Lines are compared as bytes, so those that are not UTF-8 pass through unchanged.
    let input = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(io::stdin());
    let lines = Mutex::new(BufReader::new(input).byte_lines().fuse());
    let next_batch = || {
        let mut lines = lines.lock().expect("a worker panicked");
        lines.by_ref().take(BATCH_LINES).collect()
    };

    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        let workers: Vec<_> = (0..cores)
            .map(|_| scope.spawn(|| print_new_lines(&seen, next_batch)))
            .collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().expect("a worker panicked"))
    })
}

fn print_new_lines(
    seen: &CuckooFilter,
    next_batch: impl Fn() -> io::Result<Vec<Vec<u8>>>,
) -> io::Result<()> {
    loop {
        let batch = next_batch()?;
        if batch.is_empty() {
            return Ok(());
        }
        let mut output = Vec::new();
        // When several workers hold the same line, only one of them gets `true`.
        for (line, is_new) in batch.iter().zip(seen.insert_many_if_absent(&batch)) {
            if is_new.map_err(io::Error::other)? {
                output.extend_from_slice(line);
                output.push(b'\n');
            }
        }
        io::stdout().write_all(&output)?;
    }
}
