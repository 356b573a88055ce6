//! Flags and exit codes of the benchmarks.

use std::error::Error;
use std::process::ExitCode;

use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser};

/// The result of a step that can fail with a message for the user.
pub type Fallible<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

// The flag that `cargo bench` adds to every command line.
#[derive(Args)]
#[expect(missing_docs, reason = "clap would show a doc comment in --help")]
pub struct CargoFlag {
    #[arg(long, hide = true, overrides_with = "bench")]
    bench: bool,
}

/// Parses the flags and calls `benchmark`. Any error is one line on stderr, and exit code 2.
pub fn run<Flags: Parser>(benchmark: impl FnOnce(Flags) -> Fallible<ExitCode>) -> ExitCode {
    if should_skip() {
        return ExitCode::SUCCESS;
    }
    let message = match Flags::try_parse().map(benchmark) {
        Ok(Ok(code)) => return code,
        Ok(Err(error)) => format!("error: {error}"),
        Err(help) if !help.use_stderr() => help.exit(),
        // clap's first paragraph has the cause; the rest is usage.
        Err(error) => {
            let text = error.to_string();
            let cause = text.lines().take_while(|line| !line.is_empty());
            cause.map(str::trim).collect::<Vec<_>>().join(" ")
        }
    };
    eprintln!("{message}");
    ExitCode::from(2)
}

/// Whether this is `cargo test --all-targets`, which starts benchmarks unoptimised. Says so if it is.
pub fn should_skip() -> bool {
    let skip = !std::env::args_os().any(|argument| argument == "--bench");
    if skip {
        eprintln!("skipped: this benchmark runs under `cargo bench`, or with --bench");
    }
    skip
}

/// Parses a count from 1 to `most`.
pub fn count_up_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

/// Parses a number above 0 and at most `most`.
pub fn positive_up_to(most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| match text.parse() {
        Ok(number) if number > 0.0 && number <= most => Ok(number),
        _ => Err(format!("expected a number above 0 and at most {most}")),
    }
}
