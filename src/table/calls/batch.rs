//! Many calls in a row, with their cache misses overlapped.

use super::Call;
use crate::table::kick::prefetch_first_steps;
use crate::table::{Locate, TableOwner, View};

/// How many items are prefetched ahead of the one at work. Enough to cover a trip to memory.
const AHEAD: usize = 32;

/// How far ahead an insert is checked for needing a kick. Its own buckets have arrived by then.
const KICKS_AHEAD: usize = 12;

/// How many items share one view. It bounds how long a batch keeps to a table that has grown.
const SEGMENT: usize = 4096;

/// Makes the call for each of `items` in order, and hands `emit` each index and output.
// Apart from its caller, which has a loop for each kind of filter, it keeps more in registers.
#[inline(never)]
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
        let (table, items) = (view.table(), &items[..items.len().min(next + SEGMENT)]);
        let prepares_kicks = Op::INSERTS && table.is_beyond_cache();
        let fetch = |item: &T| {
            let place = locate(item).place(table);
            place.prefetch();
            place
        };
        let mut ring = [fetch(&items[next]); AHEAD];
        for index in next + 1..items.len().min(next + AHEAD) {
            ring[index % AHEAD] = fetch(&items[index]);
        }
        for index in next..items.len() {
            let place = ring[index % AHEAD];
            if let Some(later) = items.get(index + AHEAD) {
                ring[index % AHEAD] = fetch(later);
            }
            if prepares_kicks {
                prefetch_first_steps(table, ring[(index + KICKS_AHEAD) % AHEAD]);
            }
            let output = match call.fast_path(owner, table, place) {
                Some(output) => output,
                None => call.slow_path(owner, locate(&items[index])),
            };
            emit(index, output);
        }
        next = items.len();
    }
}
