//! Ways to run threads against each other, in which a panic or a hang fails the test.

use std::io::{self, Write};
use std::panic::resume_unwind;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{process, thread};

/// Far more than any race needs, even under an emulator.
const HANG: Duration = Duration::from_secs(240);

/// Starts `threads` threads together, and returns their results in order.
pub fn race<T: Send>(threads: u64, work: impl Fn(u64) -> T + Sync) -> Vec<T> {
    let start = Barrier::new(threads as usize);
    let run = |thread| {
        start.wait();
        work(thread)
    };
    with_watchdog(|| {
        thread::scope(|scope| {
            let racers: Vec<_> = (0..threads)
                .map(|thread| scope.spawn(move || run(thread)))
                .collect();
            let results = racers.into_iter().map(|racer| racer.join());
            results
                .map(|result| result.unwrap_or_else(|panic| resume_unwind(panic)))
                .collect()
        })
    })
}

/// Tells background threads whether the foreground is still at work.
pub struct Foreground(AtomicBool);

impl Foreground {
    pub fn goes_on(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Runs `foreground` once `threads` background threads have started, and returns their results.
pub fn beside<T: Send>(
    threads: u64,
    background: impl Fn(u64, &Foreground) -> T + Sync,
    foreground: impl FnOnce(),
) -> Vec<T> {
    let state = Foreground(AtomicBool::new(true));
    let started = Barrier::new(threads as usize + 1);
    thread::scope(|scope| {
        let end = std::mem::DropGuard::new(&state, |state| state.0.store(false, Relaxed));
        let work = |thread| {
            started.wait();
            background(thread, &state)
        };
        let name = thread::current().name().unwrap_or_default().to_owned();
        let racers = thread::Builder::new().name(name);
        let racers = racers.spawn_scoped(scope, move || race(threads, work));
        started.wait();
        foreground();
        drop(end);
        let results = racers.unwrap().join();
        results.unwrap_or_else(|panic| resume_unwind(panic))
    })
}

/// Aborts the test binary if `work` hangs, since a stuck thread cannot be made to panic.
pub fn with_watchdog<T>(work: impl FnOnce() -> T) -> T {
    let (_working, finished) = mpsc::channel::<()>();
    let test = thread::current();
    thread::spawn(move || {
        if finished.recv_timeout(HANG) == Err(RecvTimeoutError::Timeout) {
            // `eprintln!` would be captured by the harness, and lost in the abort.
            let report = format!("{} hangs\n", test.name().unwrap_or("a test"));
            io::stderr().write_all(report.as_bytes()).unwrap();
            process::abort();
        }
    });
    work()
}
