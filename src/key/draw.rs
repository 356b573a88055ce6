//! Drawing numbers from a hash, which is read as a fraction between 0 and 1.

pub(crate) struct Draw {
    pub(crate) value: u64,
    /// The unused part of the fraction.
    pub(crate) rest: u64,
}

/// A number below `bound`, from the highest bits of `fraction`.
#[inline(always)]
pub(crate) fn draw(fraction: u64, bound: u64) -> Draw {
    let product = u128::from(fraction) * u128::from(bound);
    Draw {
        value: (product >> u64::BITS) as u64,
        rest: product as u64,
    }
}
