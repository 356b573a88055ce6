//! Choosing the first and the largest size of a growable filter.

use super::request::{Request, half_for, largest_half, too_large};
use crate::error::BuildError;
use crate::sizing::saturating_usize;
use crate::sizing::{MAX_HALF, RATE_MARGIN, Settings, round_down, round_up};

/// More keys than one machine's memory holds.
const DEFAULT_CEILING: u64 = 1 << 36;

impl Request {
    pub(super) fn size_growable(&self, settings: Settings) -> Result<Settings, BuildError> {
        let keeps_rate = |ladder: &Settings| ladder.rate_bound() <= ladder.rate * RATE_MARGIN;
        let wanted = self.ladder(settings, self.max_capacity)?;
        if keeps_rate(&wanted) {
            return Ok(wanted);
        }
        // Only to say what would work: halve the ceiling until the rate holds.
        let (rate, capacity) = (settings.rate, self.capacity.unwrap_or(0));
        let mut max_capacity = saturating_usize(wanted.max_capacity(wanted.max_half));
        loop {
            max_capacity = capacity.max(max_capacity / 2);
            if keeps_rate(&self.ladder(settings, Some(max_capacity))?) {
                return Err(BuildError::RateLimitsGrowth { rate, max_capacity });
            }
            if max_capacity == capacity {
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
        let least = round_up(half_for(&settings, self.capacity.unwrap_or(0))?);
        let down_from = |max_half: u64| {
            let max_half = max_half.max(least);
            let halvings = max_half.trailing_zeros().min((max_half / least).ilog2());
            settings.spanning(max_half >> halvings, max_half)
        };
        let holds = |ladder: &Settings, keys: u64| ladder.max_capacity(ladder.max_half) >= keys;
        if let Some(keys) = max_capacity {
            let first = round_up(half_for(&settings, keys)?);
            std::iter::successors(Some(first), |max_half| Some(round_up(max_half + 1)))
                .take_while(|&max_half| max_half <= MAX_HALF)
                .map(down_from)
                .find(|ladder| holds(ladder, keys as u64))
                .ok_or_else(|| too_large(&settings, keys))
        } else if let Some(budget) = self.budget {
            let affordable =
                |max_half| settings.spanning(max_half / 2, max_half).peak_bytes() <= budget as u64;
            Ok(down_from(round_down(largest_half(affordable))))
        } else {
            let mut ladder = settings.spanning(least, least);
            while !holds(&ladder, DEFAULT_CEILING) && 2 * ladder.max_half <= MAX_HALF {
                ladder.max_half *= 2;
            }
            Ok(ladder)
        }
    }
}
