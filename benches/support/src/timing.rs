//! Clocks that leave thread start-up and destructors out.

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_utils::Backoff;
use hdrhistogram::Histogram;

/// What some work gave, and how long it took.
#[derive(Default)]
pub struct Timed<T> {
    /// What the work returned.
    pub output: T,
    /// Wall-clock time.
    pub elapsed: Duration,
}

impl<T> Timed<T> {
    /// Nanoseconds for each of `calls` calls.
    pub fn nanos_per(&self, calls: usize) -> f64 {
        self.elapsed.as_nanos() as f64 / calls as f64
    }
}

/// Times `work` on this thread.
#[inline]
pub fn time<T>(work: impl FnOnce() -> T) -> Timed<T> {
    let start = Instant::now();
    let output = black_box(work());
    let elapsed = start.elapsed();
    Timed { output, elapsed }
}

/// The nanoseconds that `work` takes, or its error.
pub fn nanos_to_succeed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<f64, E> {
    let timed = time(work);
    let nanos = timed.nanos_per(1);
    timed.output.map(|_| nanos)
}

/// Gives each input a thread, starts them together, and times from the first start to the last end.
pub fn race<I: Send, T: Send>(
    inputs: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
) -> Timed<Vec<T>> {
    let mut inputs: Vec<I> = inputs.into_iter().collect();
    let awaited = AtomicUsize::new(inputs.len());
    let run = &|input| {
        // A sleeping barrier wakes its threads further apart than a small table takes to fill.
        awaited.fetch_sub(1, Ordering::Relaxed);
        let backoff = Backoff::new();
        while awaited.load(Ordering::Relaxed) > 0 {
            backoff.snooze();
        }
        let start = Instant::now();
        let output = black_box(work(input));
        (start..Instant::now(), output)
    };
    let own = inputs.pop().expect("a race has at least one thread");
    let (spans, output): (Vec<_>, _) = thread::scope(|scope| {
        let spawn = |input| scope.spawn(move || run(input));
        let others: Vec<_> = inputs.into_iter().map(spawn).collect();
        let own = run(own);
        let joined = others.into_iter().map(|other| other.join().unwrap());
        joined.chain([own]).unzip()
    });
    let start = spans.iter().map(|span| span.start).min().unwrap();
    let elapsed = spans.iter().map(|span| span.end).max().unwrap() - start;
    Timed { output, elapsed }
}

/// Cuts `items` into one even share for each thread. Shares are empty if items are few.
pub fn shares<T>(items: &[T], threads: usize) -> impl Iterator<Item = &[T]> {
    let start = move |thread| (items.len() as u64 * thread as u64 / threads as u64) as usize;
    (0..threads).map(move |thread| &items[start(thread)..start(thread + 1)])
}

/// The times of single calls. Each includes one reading of the clock.
pub struct Latencies(Histogram<u64>);

impl Default for Latencies {
    fn default() -> Self {
        let an_hour = Duration::from_secs(3600).as_nanos() as u64;
        Self(Histogram::new_with_max(an_hour, 2).expect("the bounds are valid"))
    }
}

impl Latencies {
    /// Makes `call` and records its time.
    #[inline]
    pub fn record<T>(&mut self, call: impl FnOnce() -> T) -> T {
        let Timed { output, elapsed } = time(call);
        self.0.saturating_record(elapsed.as_nanos() as u64);
        output
    }

    /// Adds the calls that `other` recorded.
    pub fn absorb(&mut self, other: &Self) {
        self.0 += &other.0;
    }

    /// The nanoseconds within which this share of the calls finished; 0 if there were none.
    pub fn quantile(&self, share: f64) -> u64 {
        self.0.value_at_quantile(share)
    }
}
