//! Many calls in a row, with their cache misses overlapped.
//!
//! Items are hashed, placed and finished a block at a time. Three short loops keep their constants
//! in registers, and give the processor more independent work than one long chain does.

use super::Call;
use crate::table::kick::prefetch_first_steps;
use crate::table::{Locate, Place, TableOwner, View};

const BLOCK: usize = 16;

/// How many items are prefetched ahead of those at work. Enough to cover a trip to memory.
const AHEAD: usize = 2 * BLOCK;

/// Holds those, and the block at work.
const RING: usize = 4 * BLOCK;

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
    let mut first = 0;
    while first < items.len() {
        let (view, head) = (owner.view(), locate(&items[first]));
        if !view.is_settled() {
            emit(first, call.slow_path(owner, head));
            first += 1;
            continue;
        }
        let (table, segment) = (
            view.table(),
            &items[first..items.len().min(first + SEGMENT)],
        );
        let prepares_kicks = Op::INSERTS && table.buckets().len() > CACHED_BUCKETS;
        let mut located = [head; RING];
        let mut places: [Place<'_>; RING] = [head.place(table); RING];
        for start in (0..segment.len() + AHEAD).step_by(BLOCK) {
            let block = segment.get(start..).unwrap_or_default();
            let slots = start % RING..start % RING + block.len().min(BLOCK);
            for (located, item) in located[slots.clone()].iter_mut().zip(block) {
                *located = locate(item);
            }
            for (place, located) in places[slots.clone()].iter_mut().zip(&located[slots]) {
                *place = located.place(table);
                place.prefetch();
            }
            let Some(start) = start.checked_sub(AHEAD) else {
                continue;
            };
            for index in start..segment.len().min(start + BLOCK) {
                if prepares_kicks {
                    prefetch_first_steps(table, places[(index + KICKS_AHEAD) % RING]);
                }
                let output = match call.fast_path(owner, table, places[index % RING]) {
                    Some(output) => output,
                    None => call.slow_path(owner, located[index % RING]),
                };
                emit(first + index, output);
            }
        }
        first += segment.len();
    }
}
