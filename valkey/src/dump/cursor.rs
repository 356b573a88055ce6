//! The number that goes with each chunk.

use valkey_module::{ValkeyError, ValkeyResult};

use crate::ffi::Arg;

pub const INVALID_POSITION: ValkeyError = ValkeyError::Str("Invalid position");

const OFFSET_BITS: u32 = 40;

/// On the wire it is `1 + offset + tag * 2^40`, which is below 2^53, so Lua and JavaScript keep it.
#[derive(Clone, Copy, PartialEq)]
pub struct Cursor {
    /// How many bytes of the file there are, up to the end of this chunk.
    pub offset: u64,
    /// 0 for the header and the last chunk. For the others, it tells dumps of one key apart.
    pub tag: u16,
}

impl Cursor {
    pub const HEADER: Self = Self { offset: 0, tag: 0 };
    pub const MAX_TAG: u16 = (1 << (f64::MANTISSA_DIGITS - OFFSET_BITS)) - 1;

    /// `None` for 0, which starts a dump and ends it.
    pub fn parse(arg: Arg<'_>) -> ValkeyResult<Option<Self>> {
        let number = arg
            .parse::<u64>()
            .filter(|number| number >> f64::MANTISSA_DIGITS == 0);
        let number = number.ok_or(INVALID_POSITION)?.checked_sub(1);
        Ok(number.map(|number| Self {
            offset: number % (1 << OFFSET_BITS),
            tag: (number >> OFFSET_BITS) as u16,
        }))
    }
}

impl From<Cursor> for i64 {
    fn from(Cursor { offset, tag }: Cursor) -> Self {
        1 + offset as i64 + (i64::from(tag) << OFFSET_BITS)
    }
}
