//! Fallible allocation, and prefetching.
#![allow(unsafe_code, reason = "raw allocation, advice and prefetch")]

use std::alloc::{Layout, alloc_zeroed};
use std::ops::Deref;

use crate::error::OutOfMemory;
use crate::sync::AtomicU64;

/// How many words are copied at a time: 128 KiB, which makes few system calls, and is still in the
/// cache when its checksum is taken.
pub(crate) const BLOCK_WORDS: usize = 1 << 14;

/// A run of atomic words that start at zero, from the global allocator. The usual allocators take
/// a large one straight from the system, so its pages cost nothing until they are used.
pub(crate) struct Words(Box<[AtomicU64]>);

impl Words {
    pub(crate) fn zeroed(len: u64) -> Result<Self, OutOfMemory> {
        assert!(len > 0);
        let refused = OutOfMemory {
            bytes: len.saturating_mul(size_of::<u64>() as u64),
        };
        let len = usize::try_from(len).map_err(|_| refused)?;
        // With any larger alignment, the system allocator would write the zeros itself.
        let layout = Layout::array::<AtomicU64>(len).map_err(|_| refused)?;
        // SAFETY: the layout is not empty.
        let start = unsafe { alloc_zeroed(layout) };
        if start.is_null() {
            return Err(refused);
        }
        let words = std::ptr::slice_from_raw_parts_mut(start.cast(), len);
        // SAFETY: the global allocator gave this memory for the layout of this very slice. It is
        // zeroed, and `AtomicU64` has the representation of a `u64`.
        Ok(Self(unsafe { Box::from_raw(words) }))
    }

    /// Asks for huge pages, which spare random reads most of their TLB misses.
    pub(crate) fn prefer_huge_pages(&self) {
        #[cfg(all(target_os = "linux", not(miri)))]
        {
            /// A huge page on x86-64, and a multiple of any ordinary page.
            const HUGE_PAGE: usize = 2 << 20;

            let bytes = self.0.as_ptr_range();
            let first = bytes.start.addr().next_multiple_of(HUGE_PAGE);
            let len = bytes.end.addr().saturating_sub(first) / HUGE_PAGE * HUGE_PAGE;
            if len > 0 {
                let start = bytes.start.with_addr(first).cast_mut().cast();
                // SAFETY: the range lies within these words, and the advice changes no contents. A
                // kernel without huge pages refuses it, and the words work as before.
                unsafe { libc::madvise(start, len, libc::MADV_HUGEPAGE) };
            }
        }
    }
}

impl Deref for Words {
    type Target = [AtomicU64];

    #[inline(always)]
    fn deref(&self) -> &[AtomicU64] {
        &self.0
    }
}

/// `len` values from `make`, unless the system refuses the memory.
pub(crate) fn try_boxed<T>(len: u64, make: impl FnMut() -> T) -> Result<Box<[T]>, OutOfMemory> {
    let len = usize::try_from(len).unwrap_or(usize::MAX);
    let mut values = Vec::new();
    try_reserve(&mut values, len)?;
    values.resize_with(len, make);
    Ok(values.into())
}

/// Makes room for exactly `additional` more values, unless the system refuses the memory.
pub(crate) fn try_reserve<T>(values: &mut Vec<T>, additional: usize) -> Result<(), OutOfMemory> {
    values
        .try_reserve_exact(additional)
        .map_err(|_| OutOfMemory {
            bytes: (values.len().saturating_add(additional) as u64)
                .saturating_mul(size_of::<T>() as u64),
        })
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
