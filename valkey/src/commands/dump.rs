//! `CF.SCANDUMP` and `CF.LOADCHUNK`.

use std::iter;

use cuculus::LoadError;
use valkey_module::{ValkeyError, ValkeyResult};

use crate::call::Call;
use crate::dump::{Cursor, Header, INVALID_POSITION, Upload, read_filter};
use crate::ffi::Slot;
use crate::memory::{self, LARGE_BYTES, NO_MEMORY};
use crate::server;
use crate::value::{EXISTS, NOT_FOUND, Stored, Value};

const INVALID_HEADER: ValkeyError = ValkeyError::Str("Invalid header");
const BAD_CHUNK: ValkeyError = ValkeyError::Str("Couldn't load chunk!");

pub fn scandump(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    let stored = slot.stored()?.ok_or(NOT_FOUND)?;
    let next = match Cursor::parse(call.args[0])? {
        None if stored.filter.stats().len == 0 => None,
        None => Some((Cursor::HEADER, stored.header.to_bytes())),
        Some(Cursor {
            tag: 0,
            offset: 1..,
        }) => None,
        Some(cursor) => Some(stored.scans.next(&stored.filter, cursor)?),
    };
    call.reply_array(2);
    if let Some((cursor, chunk)) = next {
        call.reply_integer(cursor);
        call.reply_bytes(&chunk);
    } else {
        call.reply_integer(0);
        call.reply_null();
    }
    Ok(())
}

/// A chunk that is refused changes nothing, so the right one can still follow.
pub fn loadchunk(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    let cursor = Cursor::parse(call.args[0])?.ok_or(INVALID_POSITION)?;
    let chunk = &*call.args[1];
    match (slot.value()?, cursor == Cursor::HEADER) {
        (None, true) => slot.set(begin(call, chunk)?),
        (None, false) => return Err(NOT_FOUND),
        (Some(_), true) => return Err(EXISTS),
        (Some(value), false) => extend(call, value, cursor, chunk)?,
    }
    call.replicate_verbatim();
    call.reply_ok();
    Ok(())
}

/// The first chunk is a header, or a whole file from the crate.
fn begin(call: &Call<'_>, chunk: &[u8]) -> ValkeyResult<Value> {
    if let Some(header) = Header::parse(chunk) {
        return Ok(Value::Loading(Upload::new(header)));
    }
    check_room(call, chunk, 0)?;
    let filter = read_filter(iter::once(chunk)).map_err(|cause| refusal(cause, INVALID_HEADER))?;
    Ok(Value::Ready(Stored::new(
        Header::default_for(&filter),
        filter,
    )))
}

fn extend(call: &Call<'_>, value: &mut Value, cursor: Cursor, chunk: &[u8]) -> ValkeyResult<()> {
    let Value::Loading(upload) = value else {
        return Err(BAD_CHUNK);
    };
    if chunk.is_empty() || cursor.offset != (upload.received() + chunk.len()) as u64 {
        return Err(BAD_CHUNK);
    }
    check_room(call, chunk, upload.received())?;
    if cursor.tag != 0 {
        return upload.push(chunk).map_err(|_| NO_MEMORY);
    }
    let filter =
        read_filter(upload.chunks().chain([chunk])).map_err(|cause| refusal(cause, BAD_CHUNK))?;
    *value = Value::Ready(Stored::new(upload.header, filter));
    Ok(())
}

fn check_room(call: &Call<'_>, chunk: &[u8], received: usize) -> ValkeyResult<()> {
    let is_small = received + chunk.len() < LARGE_BYTES;
    if is_small || call.is_replayed() || memory::fits(chunk.len(), received) {
        Ok(())
    } else {
        Err(NO_MEMORY)
    }
}

/// Damage gets the reply that clients know, and the log names its cause.
fn refusal(cause: LoadError, reply: ValkeyError) -> ValkeyError {
    match cause {
        LoadError::OutOfMemory { .. } => NO_MEMORY,
        LoadError::UnsupportedVersion { .. } | LoadError::Invalid { .. } => cause.into(),
        _ => {
            server::warn(format_args!("CF.LOADCHUNK refused a dump: {cause}"));
            reply
        }
    }
}
