//! Many calls in a row, with their cache misses overlapped.

use std::ops::Range;

use super::search::prefetch_first_steps;
use super::{Call, Locate, Store, View, persist};

/// How many items are prefetched ahead of the one at work. Enough to cover a trip to memory.
const AHEAD: usize = 32;

/// How far ahead an insert is checked for needing a kick. Its own buckets have arrived by then.
const KICKS_AHEAD: usize = 12;

/// In a table of up to 8 MiB, that check costs more than it saves.
const CACHED_BUCKETS: usize = 1 << 20;

/// How many items share one view. It bounds how long a batch keeps to a table that has grown.
const SEGMENT: usize = 4096;

/// Makes the call for each of `items` in order, and hands `emit` each index and output.
#[inline(always)]
pub(crate) fn run_batch<Op: Call, S: Store, T, L: Locate>(
    store: &S,
    items: &[T],
    locate: impl Fn(&T) -> L,
    mut emit: impl FnMut(usize, Op::Output),
) {
    let mut next = 0;
    while next < items.len() {
        let view = store.view();
        if !view.is_settled() {
            emit(next, persist::<Op, S>(store, locate(&items[next])));
            next += 1;
            continue;
        }
        let table = view.table();
        let Range { start, end } = next..items.len().min(next + SEGMENT);
        let prepares_kicks = Op::REFUSAL.is_some() && table.buckets().len() > CACHED_BUCKETS;
        let fetch = |item: &T| {
            let place = locate(item).place(table);
            place.prefetch();
            place
        };
        let mut ring = [fetch(&items[start]); AHEAD];
        for index in start + 1..end.min(start + AHEAD) {
            ring[index % AHEAD] = fetch(&items[index]);
        }
        for index in start..end {
            let place = ring[index % AHEAD];
            if let Some(later) = items[..end].get(index + AHEAD) {
                ring[index % AHEAD] = fetch(later);
            }
            if prepares_kicks {
                prefetch_first_steps(table, ring[(index + KICKS_AHEAD) % AHEAD]);
            }
            let output = match Op::quick(table, place) {
                Some(output) => output,
                None => persist::<Op, S>(store, locate(&items[index])),
            };
            emit(index, output);
        }
        next = end;
    }
}
