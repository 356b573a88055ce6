//! Prints each distinct line of standard input once, using every core.
//!
//! ```text
//! cargo run --release --example dedupe < urls.txt
//! tail -f events.log | cargo run --release --example dedupe -- --window 10min
//! ```
//!
//! The filter grows with the input and takes a few bytes a line, however long the lines are. No
//! line is printed twice; at most one new line in a million is taken for a repeat and dropped.
//! Workers print whole batches as they finish them, so long inputs come out in another order.
//! With `--window`, a line is printed again once that time has passed, and memory stays level.
//! Lines may end in LF or CRLF, and a byte-order mark is skipped.

use std::io::{self, BufReader, Read, Write};
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use bstr::io::BufReadExt;
use clap::Parser;
use cuculus::{CuckooFilter, InsertError, WindowFilter};
use encoding_rs_io::DecodeReaderBytesBuilder;

const STARTING_CAPACITY: usize = 10_000;
const FALSE_POSITIVE_RATE: f64 = 1e-6;
const BATCH_BYTES: usize = 1 << 16;

type Line = Vec<u8>;

/// Prints each distinct line of standard input once.
#[derive(Parser)]
struct Options {
    /// Forget a line this long after it was printed, such as 30s, 10min or 2h
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    window: Option<Duration>,
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        // A closed pipe means that the reader has all that it wants, as in `dedupe | head`.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("dedupe: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(options: &Options) -> io::Result<()> {
    if let Some(window) = options.window {
        let seen = WindowFilter::growable(STARTING_CAPACITY, FALSE_POSITIVE_RATE, window);
        let seen = seen.map_err(io::Error::other)?;
        dedupe(|lines| seen.insert_many_if_absent(lines))
    } else {
        let seen = CuckooFilter::growable(STARTING_CAPACITY, FALSE_POSITIVE_RATE);
        let seen = seen.map_err(io::Error::other)?;
        dedupe(|lines| seen.insert_many_if_absent(lines))
    }
}

/// `add` says which of its lines are new.
fn dedupe(add: impl Fn(&[Line]) -> Vec<Result<bool, InsertError>> + Sync) -> io::Result<()> {
    // Lines are compared as bytes, so those that are not UTF-8 pass through unchanged.
    let input = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(io::stdin());
    let mut input = BufReader::with_capacity(BATCH_BYTES, input);
    let batches = Mutex::new(std::iter::from_fn(|| read_batch(&mut input).transpose()).fuse());
    let next_batch = || batches.lock().expect("a worker panicked").next();

    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        let workers: Vec<_> = (0..cores)
            .map(|_| scope.spawn(|| print_new_lines(&add, next_batch)))
            .collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().expect("a worker panicked"))
    })
}

/// Waits for one line, and takes those that have come with it. A slow stream is not held back.
fn read_batch(input: &mut BufReader<impl Read>) -> io::Result<Option<Vec<Line>>> {
    let mut batch = Vec::new();
    while let Some(line) = input.byte_lines().next() {
        batch.push(line?);
        if !input.buffer().contains(&b'\n') {
            break;
        }
    }
    Ok((!batch.is_empty()).then_some(batch))
}

fn print_new_lines(
    add: impl Fn(&[Line]) -> Vec<Result<bool, InsertError>>,
    next_batch: impl Fn() -> Option<io::Result<Vec<Line>>>,
) -> io::Result<()> {
    while let Some(batch) = next_batch().transpose()? {
        let mut output = Vec::new();
        // When several workers hold the same line, only one of them gets `true`.
        for (line, is_new) in batch.iter().zip(add(&batch)) {
            if is_new.map_err(io::Error::other)? {
                output.extend_from_slice(line);
                output.push(b'\n');
            }
        }
        io::stdout().write_all(&output)?;
    }
    Ok(())
}
