//! Indexing by the low bits of a number, with no bounds check.
#![allow(unsafe_code, reason = "unchecked indexing")]

use std::ops::Deref;

use crate::memory::Words;

/// A pointer to a slice that is checked once and trusted from then on.
///
/// # Safety
///
/// Every dereference of one value, wherever it has been moved or copied, gives the same length.
pub(crate) unsafe trait FixedLength: Deref {}

// SAFETY: the length is part of the reference.
unsafe impl<T> FixedLength for &[T] {}
// SAFETY: `Words` lends its boxed slice, and has no way to replace it.
unsafe impl FixedLength for Words {}

/// A slice of `ROWS` equal rows, whose length is a power of two.
#[derive(Clone, Copy)]
pub(crate) struct Masked<S: FixedLength, const ROWS: usize = 1> {
    items: S,
    /// The length of a row, less one.
    mask: usize,
}

impl<T> Masked<&'static [T]> {
    pub(crate) const fn from_static(items: &'static [T]) -> Self {
        assert!(items.len().is_power_of_two());
        let mask = items.len() - 1;
        Self { items, mask }
    }
}

impl<T, S: FixedLength<Target = [T]>, const ROWS: usize> Masked<S, ROWS> {
    pub(crate) fn new(items: S) -> Self {
        let row = items.len() / ROWS;
        assert!(row.is_power_of_two());
        let mask = row - 1;
        Self { items, mask }
    }

    /// The bits of a number that choose an item.
    #[inline(always)]
    pub(crate) fn mask(&self) -> u64 {
        self.mask as u64
    }

    /// The item of the first row that `number` chooses.
    #[inline(always)]
    pub(crate) fn get(&self, number: u64) -> &T {
        self.get_in::<0>(number)
    }

    #[inline(always)]
    pub(crate) fn get_in<const ROW: usize>(&self, number: u64) -> &T {
        const { assert!(ROW < ROWS) };
        let index = ROW * (self.mask + 1) + (number as usize & self.mask);
        debug_assert!(index < self.items.len());
        // SAFETY: both constructors saw at least `ROWS * (mask + 1)` items, and by `FixedLength`
        // there still are.
        unsafe { self.items.get_unchecked(index) }
    }
}
