//! Saving and loading. `docs/format.md` specifies the bytes.

mod body;
mod header;

pub(crate) use self::body::{read_body, write_body};
pub(crate) use self::header::Header;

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
