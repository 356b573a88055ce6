//! The allocator of these tests, which keeps a ledger for each thread and can refuse a request.
//!
//! The crates that count allocations either add up all threads, and so all tests, or zero memory by
//! hand, which touches every page of a table.
#![expect(unsafe_code, reason = "a global allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

/// Room for what arc-swap keeps for each thread, and for the fields that a filter counts generously.
pub const BOOKKEEPING: usize = 1_024;

/// What the steps that it has tracked did to the heap, on their own thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heap {
    pub bytes: isize,
    pub peak: usize,
    pub allocations: usize,
}

thread_local! {
    static LEDGER: Cell<Option<Heap>> = const { Cell::new(None) };
    static SMALLEST_REFUSED: Cell<usize> = const { Cell::new(usize::MAX) };
}

impl Heap {
    pub fn track<T>(&mut self, step: impl FnOnce() -> T) -> T {
        LEDGER.set(Some(*self));
        let output = step();
        *self = LEDGER.take().expect("steps do not nest");
        output
    }

    #[track_caller]
    pub fn assert_is_about(&self, bytes: usize) {
        let gap = self.bytes.abs_diff(bytes as isize);
        // The account is the same on every platform, and a stash's 64 maps have narrower pointers.
        let narrow_pointers = if usize::BITS < 64 { 64 * 24 } else { 0 };
        assert!(
            gap <= BOOKKEEPING + narrow_pointers,
            "{} bytes, not {bytes}",
            self.bytes
        );
    }
}

pub fn measure(work: impl FnOnce()) -> Heap {
    let mut heap = Heap::default();
    heap.track(work);
    heap
}

static COUNTS_ALL_THREADS: AtomicBool = AtomicBool::new(false);
static BYTES_OF_ALL_THREADS: AtomicIsize = AtomicIsize::new(0);

/// How far the whole process's heap has grown since the first call. For a test that runs alone.
#[cfg(target_os = "linux")]
pub fn growth_in_all_threads() -> isize {
    COUNTS_ALL_THREADS.store(true, Relaxed);
    BYTES_OF_ALL_THREADS.load(Relaxed)
}

/// Runs `work` while this thread is refused any block of `bytes` or more.
pub fn refusing<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    SMALLEST_REFUSED.set(bytes);
    let output = work();
    SMALLEST_REFUSED.set(usize::MAX);
    output
}

/// Takes a block from `old` bytes to `new` by `call`, unless that is to be refused.
fn resize(old: usize, new: usize, call: impl FnOnce() -> *mut u8) -> *mut u8 {
    // A failed assertion needs memory for its message.
    if new >= SMALLEST_REFUSED.get() && !std::thread::panicking() {
        return null_mut();
    }
    let block = call();
    if COUNTS_ALL_THREADS.load(Relaxed) && !block.is_null() {
        BYTES_OF_ALL_THREADS.fetch_add(new as isize - old as isize, Relaxed);
    }
    if let Some(mut heap) = LEDGER.get().filter(|_| !block.is_null()) {
        heap.bytes += new as isize - old as isize;
        heap.peak = heap.peak.max(heap.bytes.max(0) as usize);
        heap.allocations += usize::from(new > 0);
        LEDGER.set(Some(heap));
    }
    block
}

#[global_allocator]
static ALLOCATOR: Tracking = Tracking;

struct Tracking;

// SAFETY: a call goes to `System` as it came, or else fails, as any but `dealloc` may.
unsafe impl GlobalAlloc for Tracking {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller has kept this call's contract, here and in the other three.
        resize(0, layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see `alloc`.
        resize(0, layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: see `alloc`.
        let call = || unsafe { System.realloc(old, layout, bytes) };
        resize(layout.size(), bytes, call)
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        // SAFETY: see `alloc`.
        unsafe { System.dealloc(old, layout) };
        resize(layout.size(), 0, || old);
    }
}
