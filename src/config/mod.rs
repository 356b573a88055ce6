//! From what a user asks for to the settings of a filter.

mod builder;
mod ceiling;
mod plan;
mod resolve;

pub use self::builder::Builder;
pub use self::plan::Plan;

/// A count that may not fit a 32-bit platform's `usize`, as near as it can be told there.
pub(crate) fn saturating_usize(count: u64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}
