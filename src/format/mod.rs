//! Saving and loading. `docs/format.md` specifies the bytes.

mod file;
mod header;
mod load;
mod section;
mod snapshot;
mod window;

pub(crate) use self::file::save;
pub(crate) use self::load::{Loader, read_to_end};
pub use self::snapshot::Snapshot;

use crate::error::LoadError;

fn require(holds: bool, reason: &'static str) -> Result<(), LoadError> {
    if holds {
        Ok(())
    } else {
        Err(LoadError::Invalid { reason })
    }
}

/// The next `N` bytes.
fn read_array<const N: usize>(reader: &mut dyn std::io::Read) -> Result<[u8; N], LoadError> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}
