//! Indexing by the low bits of a number, with no bounds check.
#![allow(unsafe_code, reason = "unchecked indexing")]

use std::ops::Deref;

/// A slice whose length is a power of two.
///
/// `S` must always dereference to the same slice, as references and owned buffers do.
#[derive(Clone, Copy)]
pub(crate) struct Masked<S> {
    items: S,
    /// The length, less one.
    mask: usize,
}

impl<T> Masked<&'static [T]> {
    pub(crate) const fn from_static(items: &'static [T]) -> Self {
        assert!(items.len().is_power_of_two());
        let mask = items.len() - 1;
        Self { items, mask }
    }
}

impl<T, S: Deref<Target = [T]>> Masked<S> {
    pub(crate) fn new(items: S) -> Self {
        assert!(items.len().is_power_of_two());
        let mask = items.len() - 1;
        Self { items, mask }
    }

    /// The bits of a number that choose an item.
    #[inline(always)]
    pub(crate) fn mask(&self) -> u64 {
        self.mask as u64
    }

    #[inline(always)]
    pub(crate) fn get(&self, number: u64) -> &T {
        // SAFETY: both constructors set `mask` to one less than the length.
        unsafe { self.items.get_unchecked(number as usize & self.mask) }
    }

    pub(crate) fn all(&self) -> &[T] {
        &self.items
    }
}
