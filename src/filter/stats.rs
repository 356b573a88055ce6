//! A filter's figures, for metrics.

use super::CuckooFilter;
use super::kind::{Kind, with_owner};
use crate::bucket::Layout;
use crate::error::FailedInserts;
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
        let stats = with_owner!(&self.kind, |owner| self.stats_of(&owner.view()));
        let Kind::Growable(growable) = &self.kind else {
            return stats;
        };
        let max_capacity = self
            .settings
            .max_capacity(growable.ceiling(growable.view().table()));
        Stats {
            max_capacity: saturating_usize(max_capacity),
            resizes: growable.resizes(),
            ..stats
        }
    }

    fn stats_of(&self, view: &impl View) -> Stats {
        let table = view.table();
        let (counters, geometry, counts) = (table.counters(), table.geometry(), table.counts());
        let capacity = saturating_usize(if self.settings.grows() {
            counts.len() + geometry.room(counts)
        } else {
            geometry.capacity
        });
        let bytes = if view.is_settled() {
            self.settings.bytes(geometry.half)
        } else {
            self.settings.bytes_in_resize(geometry.half)
        };
        Stats {
            len: saturating_usize(counts.len()),
            capacity,
            max_capacity: capacity,
            memory_bytes: saturating_usize(bytes),
            load_factor: counts.used_slots() as f64 / self.settings.slots(geometry.half) as f64,
            // The chance of at least one match.
            false_positive_rate: -(-self.settings.expected_matches(counts)).exp_m1(),
            kicks: counters.kicks(),
            longest_kick_path: saturating_usize(counters.longest_kick_path()),
            failed_inserts: counters.failed_inserts(),
            resizes: 0,
            layout: self.settings.scheme.layout(),
        }
    }
}
