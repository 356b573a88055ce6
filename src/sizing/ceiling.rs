//! Choosing the first and the largest size of a growable filter.

use super::request::{Request, largest_half};
use crate::error::BuildError;
use crate::sizing::{MAX_HALF, RATE_MARGIN, Settings, round_down, round_up};

/// More keys than one machine's memory holds.
const DEFAULT_CEILING: u64 = 1 << 36;

fn keeps_rate(ladder: &Settings) -> bool {
    ladder.rate_bound() <= ladder.rate * RATE_MARGIN
}

impl Request {
    /// If the rate does not hold, the error has the ceiling that was wanted, not one that would
    /// work.
    pub(super) fn size_growable(&self, settings: Settings) -> Result<Settings, BuildError> {
        let wanted = self.ladder(settings, self.max_capacity)?;
        if keeps_rate(&wanted) {
            return Ok(wanted);
        }
        Err(BuildError::RateLimitsGrowth {
            rate: settings.rate,
            max_capacity: self.keys_in(wanted.max_capacity(wanted.max_half)),
        })
    }

    /// Halves a ceiling until the rate holds, and gives the error that says so.
    pub(super) fn ceiling_within_rate(
        &self,
        settings: Settings,
        mut max_capacity: usize,
    ) -> Result<BuildError, BuildError> {
        let (rate, capacity) = (settings.rate, self.capacity.unwrap_or(0));
        loop {
            max_capacity = capacity.max(max_capacity / 2);
            if keeps_rate(&self.ladder(settings, Some(max_capacity))?) {
                return Ok(BuildError::RateLimitsGrowth { rate, max_capacity });
            }
            if max_capacity == capacity {
                let wanted = self.ladder(settings, self.max_capacity)?;
                return Err(self.misses_rate(&settings, wanted.rate_bound() / RATE_MARGIN));
            }
        }
    }

    /// A ceiling that the user set is met closely, and the first size follows from it. Otherwise it
    /// is the other way round.
    fn ladder(
        &self,
        settings: Settings,
        max_capacity: Option<usize>,
    ) -> Result<Settings, BuildError> {
        let least = round_up(self.half_for(&settings, self.capacity.unwrap_or(0))?);
        let down_from = |max_half: u64| {
            let max_half = max_half.max(least);
            let halvings = max_half.trailing_zeros().min((max_half / least).ilog2());
            settings.spanning(max_half >> halvings, max_half)
        };
        let holds = |ladder: &Settings, keys: u64| ladder.max_capacity(ladder.max_half) >= keys;
        if let Some(keys) = max_capacity {
            let first = round_up(self.half_for(&settings, keys)?);
            std::iter::successors(Some(first), |max_half| Some(round_up(max_half + 1)))
                .take_while(|&max_half| max_half <= MAX_HALF)
                .map(down_from)
                .find(|ladder| holds(ladder, self.entries_for(keys)))
                .ok_or_else(|| self.too_large(&settings, keys))
        } else if let Some(budget) = self.budget {
            let affordable = |max_half| {
                let ladder = settings.spanning(max_half / 2, max_half);
                ladder.peak_bytes() + ladder.stash_allowance() <= budget as u64
            };
            Ok(down_from(round_down(largest_half(affordable))))
        } else {
            // No table holds more keys than it has slots, so the search can skip the sizes with too
            // few.
            let doublings = (DEFAULT_CEILING / settings.slots(least)).bit_width();
            let mut ladder = settings.spanning(least, least << doublings);
            while !holds(&ladder, DEFAULT_CEILING) && 2 * ladder.max_half <= MAX_HALF {
                ladder.max_half *= 2;
            }
            Ok(ladder)
        }
    }
}
