//! Running a model under every schedule.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use loom::thread::JoinHandle;

use crate::checker::{Interrupt, replace_interrupt, start_execution};

/// A thread that takes this many steps is waiting for something that will never happen.
const MAX_BRANCHES: usize = 5_000;

/// loom counts a stack in words. Its default is too small for the path search's 48 KiB frame.
const STACK_WORDS: usize = 64 * 1024;

/// Runs `body` under every schedule of up to three preemptions, with every stale read.
pub(crate) fn model(body: impl Fn() + Send + Sync + 'static) {
    model_within(3, body);
}

/// As [`model`], with a lower bound for threads that take many steps. `LOOM_MAX_PREEMPTIONS`
/// overrides either bound.
pub(crate) fn model_within(preemptions: usize, body: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.max_branches = MAX_BRANCHES;
    // Either would end a search early, as a pass.
    (builder.max_duration, builder.max_permutations) = (None, None);

    let (body, executions) = (Arc::new(body), Arc::new(AtomicU64::new(0)));
    let counter = Arc::clone(&executions);
    builder.check(move || {
        counter.fetch_add(1, Relaxed);
        start_execution();
        // The stack of loom's first thread cannot be enlarged.
        spawn(&body, |body| body()).join().unwrap();
    });
    println!("{executions:?} executions");
}

fn spawn<S: Send + Sync + 'static, T: Send + 'static>(
    shared: &Arc<S>,
    work: impl FnOnce(&S) -> T + Send + 'static,
) -> JoinHandle<T> {
    let shared = Arc::clone(shared);
    let builder = loom::thread::Builder::new().stack_size(STACK_WORDS);
    builder.spawn(move || work(&shared)).unwrap()
}

/// Runs two threads at once, and returns what each returned. `second` starts, so with one
/// preemption it is the one that stalls.
pub(crate) fn race<S: Send + Sync + 'static, A: Send + 'static, B>(
    shared: &Arc<S>,
    first: impl FnOnce(&S) -> A + Send + 'static,
    second: impl FnOnce(&S) -> B,
) -> (A, B) {
    let first = spawn(shared, first);
    let second = second(shared);
    (first.join().unwrap(), second)
}

/// A model for each atomic operation of `writer`, which stops just before it until `reader` has
/// finished. A reader that waits for the writer never finishes, and so fails the model.
pub(crate) fn suspend_at_each_step<S: Send + Sync + 'static>(
    start: fn() -> Arc<S>,
    writer: fn(&S),
    reader: fn(&S),
) {
    for step in 0.. {
        let reached = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&reached);
        // The suspension is the one preemption.
        model_within(0, move || {
            let shared = start();
            let for_reader = Arc::clone(&shared);
            replace_interrupt(Some(Interrupt {
                after: step,
                action: Box::new(move || spawn(&for_reader, reader).join().unwrap()),
            }));
            writer(&shared);
            match replace_interrupt(None) {
                Some(unfired) => (unfired.action)(),
                None => flag.store(true, Relaxed),
            }
        });
        if !reached.load(Relaxed) {
            assert!(step > 0, "the writer was never suspended");
            return;
        }
    }
}
