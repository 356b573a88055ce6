//! Hints to the compiler.

/// Marks the branch that calls it as rarely taken.
#[cold]
#[inline]
pub(crate) fn cold_path() {}
