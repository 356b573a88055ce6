//! A filter's figures, for metrics.

use super::CuckooFilter;
use super::kind::with_owner;
use crate::bucket::Layout;
use crate::error::FailedInserts;
use crate::sizing::Settings;
use crate::sizing::saturating_usize;
use crate::table::{TableOwner, View};

/// A filter's figures at one moment. See [`CuckooFilter::stats`].
///
/// The counts of kicks and failed inserts start again when a filter is cloned, loaded or shrunk.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// As [`CuckooFilter::len`].
    pub len: usize,
    /// As [`CuckooFilter::capacity`].
    pub capacity: usize,
    /// How many distinct keys are promised to fit at the ceiling. For a fixed filter it equals
    /// `capacity`. Only a merge or a union lowers it. It holds unless repeated keys spend the
    /// [memory budget](crate::Builder::memory_budget).
    pub max_capacity: usize,
    /// All the filter's memory, with the stash, and both tables during a resize. What only an idle
    /// [`Pinned`](crate::Pinned) view or an open [`Snapshot`](crate::Snapshot) keeps is not
    /// counted.
    pub memory_bytes: usize,
    /// How many keys have copies in the stash, which takes repeats, and keys that find no slot.
    pub stashed_keys: usize,
    /// The share of slots in use.
    pub load_factor: f64,
    /// An estimate of how often an absent key is now reported as present.
    pub false_positive_rate: f64,
    /// How many entries have been moved to make room. Racing threads may leave a few uncounted.
    pub kicks: u64,
    /// The most entries that were moved to free one slot.
    pub longest_kick_path: usize,
    /// Refused inserts, by cause.
    pub failed_inserts: FailedInserts,
    /// How many times the filter has doubled or shrunk since it was built, cloned or loaded.
    pub resizes: u64,
    /// How the fingerprints are packed.
    pub layout: Layout,
}

impl CuckooFilter {
    /// The filter's figures. It takes no lock and reads no bucket, so it suits every metrics
    /// scrape.
    ///
    /// ```
    /// let filter = cuculus::CuckooFilter::new(10_000, 0.01)?;
    /// filter.insert("owl")?;
    /// let stats = filter.stats();
    /// println!("{} keys in {} bytes, as {}", stats.len, stats.memory_bytes, stats.layout);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn stats(&self) -> Stats {
        with_owner!(&self.kind, |owner| Stats::of(owner, &self.settings))
    }
}

impl Stats {
    pub(super) fn of(owner: &impl TableOwner, settings: &Settings) -> Self {
        let (view, stash) = (owner.view(), owner.stash());
        let table = view.table();
        let (counters, geometry, counts) = (table.counters(), table.geometry(), table.counts());
        // A growable table notices late that it is full, and twins take room in it.
        let capacity = if settings.grows() {
            counts
                .len()
                .max(geometry.capacity.saturating_sub(counts.twins))
        } else {
            geometry.capacity
        };
        let bytes = if view.is_settled() {
            settings.bytes(geometry.half)
        } else {
            settings.bytes_in_resize(geometry.half)
        };
        Self {
            len: saturating_usize(owner.len()),
            capacity: saturating_usize(capacity),
            max_capacity: saturating_usize(owner.max_capacity(table, counts)),
            memory_bytes: saturating_usize(bytes + stash.bytes()),
            stashed_keys: saturating_usize(stash.keys()),
            load_factor: counts.entries as f64 / settings.slots(geometry.half) as f64,
            false_positive_rate: settings.rate_now(counts),
            kicks: counters.kicks(),
            longest_kick_path: saturating_usize(counters.longest_kick_path()),
            failed_inserts: counters.failed_inserts(),
            resizes: owner.resizes(),
            layout: settings.scheme.layout(),
        }
    }
}
