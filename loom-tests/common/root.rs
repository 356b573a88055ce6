// The root of the real crate, with two of its modules replaced. Both test binaries include it.

#[path = "../../src/bucket/mod.rs"]
mod bucket;
#[path = "../../src/error/mod.rs"]
mod error;
#[path = "../../src/filter/mod.rs"]
#[allow(clippy::large_enum_variant, reason = "a checker's locks are large")]
mod filter;
#[path = "../../src/format/mod.rs"]
mod format;
#[path = "../../src/growth/mod.rs"]
mod growth;
#[path = "../../src/key/mod.rs"]
mod key;
#[path = "../../src/masked.rs"]
mod masked;
#[path = "../../src/sizing/mod.rs"]
#[allow(unused_imports, reason = "the real root checks the sizes of types")]
mod sizing;
#[path = "../../src/stash/mod.rs"]
mod stash;
#[path = "../../src/table/mod.rs"]
#[allow(clippy::modulo_one, reason = "a block is one bucket here")]
mod table;
#[path = "../../src/window/mod.rs"]
mod window;

mod memory;
mod sync;

pub use crate::bucket::{Family, Layout};
pub use crate::error::{BatchError, BuildError, FailedInserts, InsertError, LoadError, MergeError};
pub use crate::filter::{Builder, CuckooFilter, OwnedPinned, Pinned, Plan, Stats, WindowFilter};
pub use crate::format::Snapshot;
pub use crate::key::{Hashed, Key, KeyEncoder};
pub use crate::window::Window;
