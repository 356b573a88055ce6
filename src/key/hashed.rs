//! The adapter from `Hash` to `Key`.

use std::hash::{Hash, Hasher};

use super::{Key, KeyEncoder};

/// Makes a [`Key`] of any [`Hash`] value.
///
/// It gives up stability. What `Hash` writes may differ between platforms, compilers and library
/// versions, so **a saved filter may not find these keys in another build**. It also gives up
/// equality across types: `Hashed(&7u32)` is neither `7u32` nor `Hashed(&7u64)`.
///
/// ```
/// use cuculus::{CuckooFilter, Hashed};
///
/// let visited = CuckooFilter::new(1_000, 0.001)?;
/// visited.insert(&Hashed(&vec!["logs", "app"]))?;
/// assert!(visited.contains(&Hashed(&vec!["logs", "app"])));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Hashed<'a, T: ?Sized>(pub &'a T);

impl<T: Hash + ?Sized> Key for Hashed<'_, T> {
    #[inline]
    fn encode(&self, encoder: &mut KeyEncoder<'_>) {
        self.0.hash(&mut FieldPerWrite(encoder));
    }
}

struct FieldPerWrite<'a, 'b>(&'a mut KeyEncoder<'b>);

impl Hasher for FieldPerWrite<'_, '_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.bytes(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.finish()
    }
}
