//! The commands that describe a filter.

use std::ffi::CStr;

use cuculus::Window;
use valkey_module::ValkeyResult;

use crate::call::Call;
use crate::dump::Header;
use crate::ffi::Slot;
use crate::filter::Filter;
use crate::value::NOT_FOUND;

/// The buckets that `capacity` items would fill, at the size that the client asked for.
fn nominal_buckets(capacity: usize, header: Header) -> u64 {
    capacity.div_ceil(header.bucket_size.into()) as u64
}

fn reply_counts(call: &Call<'_>, counts: &[(&CStr, u64)]) {
    for &(name, count) in counts {
        call.reply_word(name);
        call.reply_integer(count);
    }
}

/// Clients fail on a field more or less.
pub fn info(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    let stored = slot.stored()?.ok_or(NOT_FOUND)?;
    // Not its memory, which depends on its history: clients expect the same reply after a load.
    let size = stored.filter.snapshot().size();
    let (stats, header) = (stored.filter.stats(), stored.header);
    let counts = [
        (c"Size", size),
        (
            c"Number of buckets",
            nominal_buckets(stats.capacity, header),
        ),
        (c"Number of filters", 1),
        (c"Number of items inserted", stats.len as u64),
        (c"Number of items deleted", header.deletes),
        (c"Bucket size", header.bucket_size.into()),
        (c"Expansion rate", header.expansion.into()),
        (c"Max iterations", header.max_iterations.into()),
    ];
    call.reply_map(counts.len());
    reply_counts(call, &counts);
    Ok(())
}

pub fn debug(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    let stored = slot.stored()?.ok_or(NOT_FOUND)?;
    let stats = stored.filter.stats();
    let (buckets, items) = (nominal_buckets(stats.capacity, stored.header), stats.len);
    let Header {
        deletes,
        bucket_size,
        max_iterations,
        expansion,
    } = stored.header;
    let line = format!(
        "bktsize:{bucket_size} buckets:{buckets} items:{items} deletes:{deletes} filters:1 \
         max_iterations:{max_iterations} expansion:{expansion}"
    );
    call.reply_bytes(line.as_bytes());
    Ok(())
}

pub fn stats(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    let filter = &*slot.stored()?.ok_or(NOT_FOUND)?.filter;
    let stats = filter.stats();
    let window_ms = match filter {
        Filter::Window(filter) => match filter.window() {
            Window::ManualTime(window) => window.as_millis() as u64,
            _ => unreachable!("no other window is built or loaded"),
        },
        Filter::Plain(_) => 0,
    };
    let counts = [
        (c"len", stats.len as u64),
        (c"capacity", stats.capacity as u64),
        (c"max_capacity", stats.max_capacity as u64),
        (c"memory_bytes", stats.memory_bytes as u64),
        (c"stashed_keys", stats.stashed_keys as u64),
        (c"kicks", stats.kicks),
        (c"longest_kick_path", stats.longest_kick_path as u64),
        (c"failed_inserts", stats.failed_inserts.total()),
        (c"resizes", stats.resizes),
        (c"window_ms", window_ms),
    ];
    let shares = [
        (c"load_factor", stats.load_factor),
        (c"false_positive_rate", stats.false_positive_rate),
    ];
    call.reply_map(counts.len() + shares.len() + 1);
    reply_counts(call, &counts);
    for (name, share) in shares {
        call.reply_word(name);
        call.reply_float(share);
    }
    call.reply_word(c"layout");
    call.reply_bytes(stats.layout.to_string().as_bytes());
    Ok(())
}
