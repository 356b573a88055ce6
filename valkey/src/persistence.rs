//! A value in an RDB, an AOF and a digest. Each is made from the chunks of its dump.
//!
//! In an RDB, which `DUMP` and `MIGRATE` use too, a value is a number for its kind, each chunk as a
//! string, and an empty string.

use valkey_module::digest::Digest;
use valkey_module::raw::{self, RedisModuleIO};
use valkey_module::{ValkeyError, ValkeyResult};

use crate::dump::{Chunker, Chunks, Cursor, Header, Upload};
use crate::value::{Stored, Value};

pub const VERSION: i32 = 1;

const HALF_LOADED: u64 = 0;
const PLAIN: u64 = 1;
const WINDOW: u64 = 2;

/// Small, as a save or a load holds one chunk beside the filter.
const CHUNK_BYTES: usize = 1 << 20;

/// Any tag but 0 says that more chunks follow.
const MORE: u16 = 1;

/// Gives `emit` the arguments of each `CF.LOADCHUNK` that it takes to rebuild the value.
pub fn for_each_chunk(value: &Value, mut emit: impl FnMut(i64, &[u8])) -> ValkeyResult<()> {
    match value {
        Value::Ready(stored) => {
            emit(Cursor::HEADER.into(), &stored.header.to_bytes());
            let mut chunker = Chunker::new(stored.filter.snapshot());
            while !chunker.is_done() {
                let (cursor, chunk) = chunker.next(CHUNK_BYTES, MORE)?;
                emit(cursor.into(), &chunk);
            }
        }
        Value::Loading(upload) => {
            emit(Cursor::HEADER.into(), &upload.header.to_bytes());
            let mut offset = 0;
            for chunk in upload.chunks() {
                offset += chunk.len() as u64;
                emit(Cursor { offset, tag: MORE }.into(), chunk);
            }
        }
    }
    Ok(())
}

pub fn digest(mut digest: Digest, value: &Value) -> ValkeyResult<()> {
    for_each_chunk(value, |_, chunk| digest.add_string_buffer(chunk))?;
    digest.end_sequence();
    Ok(())
}

pub fn save(io: *mut RedisModuleIO, value: &Value) -> ValkeyResult<()> {
    let kind = match value {
        Value::Loading(_) => HALF_LOADED,
        Value::Ready(stored) if stored.filter.is_window() => WINDOW,
        Value::Ready(_) => PLAIN,
    };
    raw::save_unsigned(io, kind);
    for_each_chunk(value, |_, chunk| raw::save_slice(io, chunk))?;
    raw::save_slice(io, b"");
    Ok(())
}

pub fn load(io: *mut RedisModuleIO, version: i32) -> ValkeyResult<Value> {
    if version != VERSION {
        return Err(ValkeyError::String(format!(
            "it has encoding {version}; upgrade the module"
        )));
    }
    let kind = raw::load_unsigned(io)?;
    let mut chunks = std::iter::from_fn(|| {
        raw::load_string_buffer(io)
            .ok()
            .filter(|chunk| !chunk.as_ref().is_empty())
    });
    let header = chunks
        .next()
        .and_then(|chunk| Header::parse(chunk.as_ref()));
    let header = header.ok_or(ValkeyError::Str("its header is damaged"))?;
    let value = match kind {
        PLAIN | WINDOW => Value::Ready(Stored::new(
            header,
            Chunks::new(chunks).into_filter(kind == WINDOW)?,
        )),
        HALF_LOADED => {
            let mut upload = Upload::new(header);
            chunks.try_for_each(|chunk| upload.push(chunk.as_ref()))?;
            Value::Loading(upload)
        }
        _ => return Err(ValkeyError::Str("its kind is unknown")),
    };
    if raw::is_io_error(io) {
        Err(ValkeyError::short_read())
    } else {
        Ok(value)
    }
}
