//! The measured loops. This file is compiled once for each revision.

use std::hint::black_box;

use support::cli::Fallible;

use super::library::CuckooFilter;
use crate::side::{Call, Kind, Side, Style};

/// Keys in one batch: few enough that the answers stay in the cache.
const BATCH: usize = 1 << 14;

pub fn build(kind: Kind, size: usize, rate: f64, seed: u64) -> Fallible<Box<dyn Side>> {
    let sized = CuckooFilter::builder().capacity(size).seed(seed);
    let builder = match kind {
        Kind::Plain => sized.bucket_slots(4).fingerprint_bits(16),
        Kind::Compact => sized.false_positive_rate(rate),
        Kind::Growable => sized.false_positive_rate(rate).growable(),
        Kind::Growing => sized.false_positive_rate(rate).growable().capacity(1000),
    };
    Ok(Box::new(builder.build()?))
}

/// A filter and its pinned view have the same methods, but share no trait.
macro_rules! call_singly {
    ($view:ident, $call:ident, $keys:ident) => {
        match $call {
            Call::Insert => count($keys, |key| $view.insert(key).is_err()),
            Call::InsertIfAbsent => count($keys, |key| $view.insert_if_absent(key).is_err()),
            Call::Contains => never_refused(count($keys, |key| $view.contains(key))),
            Call::Remove => never_refused(count($keys, |key| $view.remove(key))),
        }
    };
}

impl Side for CuckooFilter {
    fn run(&self, call: Call, style: Style, keys: &[u64]) -> usize {
        match style {
            Style::Single => call_singly!(self, call, keys),
            Style::Pinned => {
                let mut view = self.pin();
                call_singly!(view, call, keys)
            }
            Style::Batch => keys.chunks(BATCH).map(|keys| batch(self, call, keys)).sum(),
        }
    }

    fn memory_bytes(&self) -> usize {
        self.stats().memory_bytes
    }

    fn layout(&self) -> String {
        self.stats().layout.to_string()
    }
}

fn batch(filter: &CuckooFilter, call: Call, keys: &[u64]) -> usize {
    match call {
        Call::Insert => usize::from(filter.insert_many(keys).is_err()),
        Call::InsertIfAbsent => count(&filter.insert_many_if_absent(keys), Result::is_err),
        Call::Contains => never_refused(filter.contains_many(keys)),
        Call::Remove => never_refused(filter.remove_many(keys)),
    }
}

fn never_refused<T>(answers: T) -> usize {
    black_box(answers);
    0
}

/// Never inlined, so that each loop has the registers to itself.
#[inline(never)]
fn count<T>(items: &[T], mut call: impl FnMut(&T) -> bool) -> usize {
    items.iter().map(|item| usize::from(call(item))).sum()
}
