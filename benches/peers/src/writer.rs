//! A thread that keeps writing while something else is measured.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Calls `task` while another thread calls `write` again and again.
pub fn beside<T>(mut write: impl FnMut() + Send, task: impl FnOnce() -> T) -> T {
    /// Stops the writer even if the task panics.
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }

    // Relaxed: the flags carry no data.
    let (started, done) = (AtomicBool::new(false), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let _stop = Stop(&done);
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
