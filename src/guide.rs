//! The manual, by topic.

#[doc = include_str!("../docs/design.md")]
pub mod design {}

#[doc = include_str!("../docs/guarantees.md")]
pub mod guarantees {}

#[doc = include_str!("../docs/migrating.md")]
pub mod migrating {}

#[doc = include_str!("../docs/settings.md")]
pub mod settings {}
