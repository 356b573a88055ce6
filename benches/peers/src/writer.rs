//! A thread that keeps writing while something else is measured.

use std::mem::DropGuard;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Calls `task` while another thread calls `write` again and again.
pub fn beside<T>(mut write: impl FnMut() + Send, task: impl FnOnce() -> T) -> T {
    // Relaxed: the flags carry no data.
    let (started, done) = (AtomicBool::new(false), AtomicBool::new(false));
    std::thread::scope(|scope| {
        // Stops the writer even if the task panics.
        let _stop = DropGuard::new(&done, |done| done.store(true, Relaxed));
        scope.spawn(|| {
            started.store(true, Relaxed);
            while !done.load(Relaxed) {
                write();
            }
        });
        while !started.load(Relaxed) {
            std::thread::yield_now();
        }
        task()
    })
}
