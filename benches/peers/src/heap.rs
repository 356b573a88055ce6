//! Counts what some work takes from the allocator, for the figures that no filter reports itself.
//!
//! The crates that do this count all the time, or zero memory by hand. Either would change the
//! timings, and the second would also cost a table its huge pages.
#![expect(unsafe_code, reason = "a global allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// Relaxed throughout: `measure` reads them after the work's threads have been joined.
static ON: AtomicBool = AtomicBool::new(false);
static HELD: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

/// What some work gave, and the bytes that it added to the heap.
pub struct Usage<T> {
    pub output: T,
    pub kept: f64,
    pub peak: f64,
}

pub fn measure<T>(work: impl FnOnce() -> T) -> Usage<T> {
    HELD.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    ON.store(true, Relaxed);
    let output = work();
    ON.store(false, Relaxed);
    let [kept, peak] = [&HELD, &PEAK].map(|bytes| bytes.load(Relaxed) as f64);
    Usage { output, kept, peak }
}

struct Counting;

#[inline]
fn count(bytes: isize) {
    if ON.load(Relaxed) {
        PEAK.fetch_max(HELD.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }
}

// SAFETY: every call goes to `System` unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's contract is `System`'s.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
