//! Seeded settings that reach each bucket layout.

use std::collections::BTreeMap;

use cuculus::{Builder, Family};

use super::seeded;

const WORD_BITS: u32 = 64;

pub fn explicit(slots: u32, bits: u32) -> Builder {
    seeded().bucket_slots(slots).fingerprint_bits(bits)
}

/// Rates from 5% down to 1e-8, eight to a decade.
pub fn rates() -> impl Iterator<Item = f64> {
    let ratio = 10f64.powf(-1.0 / 8.0);
    std::iter::successors(Some(0.05), move |rate| Some(rate * ratio))
        .take_while(|&rate| rate > 1e-8)
        .chain([1e-8])
}

pub fn plain(capacity: usize) -> impl Iterator<Item = Builder> {
    (2..=8).flat_map(move |slots| {
        (8..=WORD_BITS / slots).map(move |bits| explicit(slots, bits).capacity(capacity))
    })
}

/// Only a rate selects a compact layout, so this finds a rate for each.
pub fn compact(capacity: usize) -> impl Iterator<Item = Builder> {
    let mut by_slots = BTreeMap::new();
    for rate in rates() {
        let settings = seeded().capacity(capacity).false_positive_rate(rate);
        let layout = settings.plan().unwrap().layout;
        if layout.family == Family::Compact {
            by_slots.entry(layout.bucket_slots).or_insert(settings);
        }
    }
    by_slots.into_values()
}

pub fn tailed(capacity: usize) -> impl Iterator<Item = Builder> {
    [4, 3, 2].into_iter().map(move |slots| {
        let settings = explicit(slots, WORD_BITS / slots);
        settings.capacity(capacity).growable()
    })
}

pub fn fixed(capacity: usize) -> impl Iterator<Item = Builder> {
    plain(capacity).chain(compact(capacity))
}

pub fn all(capacity: usize) -> impl Iterator<Item = Builder> {
    fixed(capacity).chain(tailed(capacity))
}

/// One plain, one compact and one tailed layout, for tests too slow to sweep them all.
pub fn families(capacity: usize) -> [Builder; 3] {
    let by_rate = seeded().capacity(capacity).false_positive_rate(0.001);
    [
        explicit(4, 16).capacity(capacity),
        by_rate.clone(),
        by_rate.growable(),
    ]
}

/// As [`families`], with the tailed filter already at its ceiling, so that all three can fill up.
pub fn bounded(capacity: usize) -> [Builder; 3] {
    let [plain, compact, tailed] = families(capacity);
    [plain, compact, tailed.max_capacity(capacity)]
}

/// As [`families`], with the tailed filter starting from nothing, so that it has to grow.
pub fn growing(capacity: usize) -> [Builder; 3] {
    let [plain, compact, tailed] = families(capacity);
    [plain, compact, tailed.capacity(0)]
}

/// The same filter, unable to grow, and with a budget that leaves nothing for a stash.
pub fn without_stash(settings: Builder) -> Builder {
    let plan = settings.plan().unwrap();
    let settings = match plan.layout.family {
        Family::Tailed => settings.max_capacity(plan.capacity),
        _ => settings,
    };
    let bytes = settings.plan().unwrap().max_memory_bytes;
    settings.memory_budget(bytes)
}
