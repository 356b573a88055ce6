//! A writer that keeps replacing its own keys, and checks that none of them gets lost.

use std::collections::VecDeque;
use std::ops::Range;

use cuculus::CuckooFilter;

use super::calls::Caller;
use super::group;
use super::threads::beside;

const MOST_KEYS_A_STEP: usize = 8;

pub struct Churner<'a> {
    caller: Caller<'a>,
    unused: Range<u64>,
    live: VecDeque<u64>,
    most_live: usize,
    /// Whether one key of each step is inserted several times.
    repeats: bool,
}

impl<'a> Churner<'a> {
    /// Uses a group of keys of its own, and never group 0.
    pub fn new(filter: &'a CuckooFilter, thread: u64, most_live: usize) -> Self {
        Self {
            caller: Caller::for_thread(filter, thread),
            unused: group(thread + 1, u32::MAX as usize),
            live: VecDeque::new(),
            most_live,
            repeats: thread % 3 == 2,
        }
    }

    /// Removes the oldest keys if it must, then offers new ones. The caller judges any refusal.
    pub fn step(&mut self) {
        let batch = self.most_live.div_ceil(4).min(MOST_KEYS_A_STEP);
        let excess = (self.live.len() + batch).saturating_sub(self.most_live);
        let oldest = Vec::from_iter(self.live.drain(..excess));
        self.caller.assert_holds(&oldest);
        self.caller.remove_all(&oldest);

        let mut offered = Vec::from_iter(self.unused.by_ref().take(batch));
        if self.repeats {
            let hot = offered[0];
            offered[..batch / 2].fill(hot);
        }
        let accepted = self.caller.offer(&offered);
        self.caller.assert_holds(&accepted);
        self.live.extend(accepted);
    }

    pub fn into_live_keys(self) -> VecDeque<u64> {
        self.live
    }
}

/// Runs `check` while `writers` threads churn up to `keys` keys between them. Returns the keys that
/// they leave in the filter.
pub fn during_churn(
    filter: &CuckooFilter,
    writers: u64,
    keys: usize,
    check: impl FnOnce(),
) -> Vec<u64> {
    let most = filter.len() + keys.next_multiple_of(writers as usize);
    let left = beside(
        writers,
        |thread, checking| {
            let mut churner = Churner::new(filter, thread, keys.div_ceil(writers as usize));
            while checking.goes_on() {
                churner.step();
            }
            churner.into_live_keys()
        },
        check,
    );
    assert_refusals_were_due(filter, most);
    left.into_iter().flatten().collect()
}

/// A filter that never had more than `most` keys may have refused one only if that is past its ceiling.
#[track_caller]
pub fn assert_refusals_were_due(filter: &CuckooFilter, most: usize) {
    let stats = filter.stats();
    let due = if most > stats.max_capacity {
        stats.failed_inserts.full
    } else {
        0
    };
    assert_eq!(stats.failed_inserts.total(), due, "{most} keys, {stats:?}");
}
