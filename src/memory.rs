//! Zeroed, fallible allocation of atomic words, and prefetching.
#![allow(unsafe_code, reason = "raw allocation and prefetch instructions")]

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ops::Deref;
use std::ptr::NonNull;

use memmap2::MmapMut;

use crate::sync::AtomicU64;

/// One huge page on x86-64. Below it a mapping gains nothing, and costs a system call.
const MAP_FROM_BYTES: usize = 2 << 20;

/// A run of atomic words that start at zero. The pages of a large one cost nothing until used.
pub(crate) struct Words {
    start: NonNull<[AtomicU64]>,
    /// `None` if the words came from the global allocator.
    mapping: Option<MmapMut>,
}

// SAFETY: `Words` owns its memory like a `Box<[AtomicU64]>`, and only lends it as atomics.
unsafe impl Send for Words {}
// SAFETY: as above.
unsafe impl Sync for Words {}

impl Words {
    /// Returns `None` if the system refuses the memory.
    pub(crate) fn zeroed(len: usize) -> Option<Self> {
        assert!(len > 0);
        let layout = Layout::array::<AtomicU64>(len).ok()?;
        let (start, mapping) = if layout.size() < MAP_FROM_BYTES {
            // SAFETY: the layout is not empty.
            (unsafe { alloc_zeroed(layout) }, None)
        } else {
            let mut mapping = MmapMut::map_anon(layout.size()).ok()?;
            (mapping.as_mut_ptr(), Some(mapping))
        };
        let start = NonNull::slice_from_raw_parts(NonNull::new(start)?.cast(), len);
        Some(Self { start, mapping })
    }

    /// Asks for huge pages, which spare random reads most of their TLB misses.
    pub(crate) fn prefer_huge_pages(&self) {
        if let Some(_mapping) = &self.mapping {
            // Only advice: a kernel without huge pages refuses it, and the words work as before.
            #[cfg(target_os = "linux")]
            let _ = _mapping.advise(memmap2::Advice::HugePage);
        }
    }
}

impl Deref for Words {
    type Target = [AtomicU64];

    #[inline(always)]
    fn deref(&self) -> &[AtomicU64] {
        // SAFETY: the memory lives as long as `self`, and is aligned by its layout or to a page.
        // It was zeroed, and `AtomicU64` has the representation of a `u64`.
        unsafe { self.start.as_ref() }
    }
}

impl Drop for Words {
    fn drop(&mut self) {
        if self.mapping.is_none() {
            let layout = Layout::for_value::<[AtomicU64]>(self);
            // SAFETY: `zeroed` took this pointer from the global allocator with this layout.
            unsafe { dealloc(self.start.as_ptr().cast(), layout) }
        }
    }
}

/// Starts loading a word's cache line. Does nothing on other processors than these two.
#[inline(always)]
pub(crate) fn prefetch(word: &AtomicU64) {
    let _address = std::ptr::from_ref(word);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch has no effect that a program can see.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: `prfm` is part of every AArch64 processor, never faults and writes nothing.
    unsafe {
        std::arch::asm!(
            "prfm pldl1keep, [{}]",
            in(reg) _address,
            options(nostack, readonly, preserves_flags),
        );
    }
}
