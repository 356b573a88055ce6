//! A filter's figures, for metrics.

use super::CuckooFilter;
use super::engine::{Engine, with_store};
use crate::bucket::{Codec, Layout};
use crate::config::saturating_usize;
use crate::error::FailedInserts;
use crate::table::{Store, Table, View, table_bytes};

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
    /// How many keys are promised to fit at the ceiling. For a fixed filter it equals `capacity`.
    pub max_capacity: usize,
    /// All the filter's memory, with both tables during a resize. An old table that only an idle
    /// [`Pinned`](crate::Pinned) view keeps is not counted.
    pub memory_bytes: usize,
    /// The share of slots in use.
    pub load_factor: f64,
    /// An estimate of how often an absent key is now reported as present.
    pub false_positive_rate: f64,
    /// How many entries have been moved to make room.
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
    /// The filter's figures. It takes no lock and reads no bucket, so it suits every metrics scrape.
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
        let Engine::Growable(growable) = &self.engine else {
            return with_store!(&self.engine, |store| self.stats_of(store.view().table(), 0));
        };
        let view = growable.load();
        let stats = self.stats_of(view.table(), view.extra_bytes());
        let max_capacity = self.settings.max_capacity(growable.ceiling(view.table()));
        Stats {
            max_capacity: saturating_usize(max_capacity),
            resizes: growable.resizes(),
            ..stats
        }
    }

    fn stats_of<C: Codec>(&self, table: &Table<C>, extra_bytes: u64) -> Stats {
        let (tally, blueprint) = (table.tally(), table.blueprint());
        let (census, capacity) = (tally.census(), saturating_usize(table.capacity()));
        Stats {
            len: saturating_usize(census.len()),
            capacity,
            max_capacity: capacity,
            memory_bytes: saturating_usize(table_bytes(blueprint.buckets()) + extra_bytes)
                + tally.bytes(),
            load_factor: census.used_slots() as f64 / self.settings.slots(blueprint.half) as f64,
            // The chance of at least one match.
            false_positive_rate: -(-self.settings.expected_matches(census)).exp_m1(),
            kicks: tally.kicks(),
            longest_kick_path: saturating_usize(tally.longest_kick_path()),
            failed_inserts: tally.failed_inserts(),
            resizes: 0,
            layout: self.settings.scheme.layout(),
        }
    }
}
