//! Many calls in a row, with their cache misses overlapped.

use super::Call;
use crate::table::kick::prefetch_first_steps;
use crate::table::{Locate, Place, TableOwner, View};

/// How many items are prefetched ahead of the one at work. Enough to cover a trip to memory.
const AHEAD: usize = 32;

/// A table of up to 1 MiB stays so near the processor that prefetching only costs time.
const NEAR_BUCKETS: usize = 1 << 17;

/// How far ahead an insert is checked for needing a kick. Its own buckets have arrived by then.
const KICKS_AHEAD: usize = 12;

/// In a table of up to 8 MiB, that check costs more than it saves.
const CACHED_BUCKETS: usize = 1 << 20;

/// How many items share one view. It bounds how long a batch keeps to a table that has grown.
const SEGMENT: usize = 4096;

/// Makes the call for each of `items` in order, and hands `emit` each index and output.
#[inline(always)]
pub(crate) fn run_batch<Op: Call<L>, T, L: Locate>(
    call: Op,
    owner: &impl TableOwner,
    items: &[T],
    locate: impl Fn(&T) -> L,
    mut emit: impl FnMut(usize, Op::Output),
) {
    let mut next = 0;
    while next < items.len() {
        let view = owner.view();
        if !view.is_settled() {
            emit(next, call.slow_path(owner, locate(&items[next])));
            next += 1;
            continue;
        }
        let table = view.table();
        let items = &items[..items.len().min(next + SEGMENT)];
        let mut finish = inlined(
            #[inline(always)]
            |index, place| {
                let output = match call.fast_path(owner, table, place) {
                    Some(output) => output,
                    None => call.slow_path(owner, locate(&items[index])),
                };
                emit(index, output);
            },
        );
        if table.buckets().len() > NEAR_BUCKETS {
            let prepares_kicks = Op::INSERTS && table.buckets().len() > CACHED_BUCKETS;
            let fetch = |item: &T| {
                let place = locate(item).place(table);
                place.prefetch();
                place
            };
            let mut ring = [fetch(&items[next]); AHEAD];
            for index in next + 1..items.len().min(next + AHEAD) {
                ring[index % AHEAD] = fetch(&items[index]);
            }
            while let Some(later) = items.get(next + AHEAD) {
                let place = std::mem::replace(&mut ring[next % AHEAD], fetch(later));
                if prepares_kicks {
                    prefetch_first_steps(table, ring[(next + KICKS_AHEAD) % AHEAD]);
                }
                finish(next, place);
                next += 1;
            }
        }
        // In a large table these are the last few, which have been prefetched.
        for (index, item) in (next..).zip(&items[next..]) {
            finish(index, locate(item).place(table));
        }
        next = items.len();
    }
}

/// Stable Rust takes an attribute on a closure only where that is an argument.
#[inline(always)]
fn inlined<'t, F: FnMut(usize, Place<'t>)>(closure: F) -> F {
    closure
}
