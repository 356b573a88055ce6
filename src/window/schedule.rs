//! How long a window is, and how it is cut into generations.

use std::time::Duration;

use crate::bucket::Stamp;
use crate::error::BuildError;
use crate::sizing::Lingering;

/// How long a [`WindowFilter`](crate::WindowFilter) remembers a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Window {
    /// So long by the system's monotonic clock: from 10 ms to 100 years.
    Time(Duration),
    /// So long by a clock that only [`advance_to`](crate::WindowFilter::advance_to) moves: up to
    /// 100 years.
    ManualTime(Duration),
    /// Until so many more keys have been added or renewed.
    Keys(usize),
}

/// A reading of a window's clock, or a span of it: nanoseconds, or a number of keys.
pub(crate) type Ticks = u64;

const YEAR: Ticks = 366 * 24 * 3600 * 1_000_000_000;
const LONGEST_WINDOW: Ticks = 100 * YEAR;
/// Clocks stop here, so that a deadline cannot overflow.
pub(crate) const END_OF_TIME: Ticks = 400 * YEAR;

/// How far the system's coarse clock can lag: one tick of a kernel that runs at 100 Hz.
pub(super) const CLOCK_STEP: Ticks = 10_000_000;

/// How many generations a window is cut into. One more is partly in it, and the last is swept.
const GENERATIONS: u64 = Stamp::COUNT as u64 - 2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    pub(crate) window: Window,
    pub(crate) length: Ticks,
    /// How long a generation takes inserts.
    pub(super) generation: Ticks,
    /// How long its keys stay after that.
    pub(super) retention: Ticks,
}

impl Schedule {
    pub(crate) fn new(window: Window) -> Result<Self, BuildError> {
        let (length, lag) = match window {
            Window::Time(length) => (ticks(length), CLOCK_STEP),
            Window::ManualTime(length) => (ticks(length), 0),
            Window::Keys(keys) => (keys as u64, 0),
        };
        let reason = match length {
            0 => "empty; it must be longer than zero",
            _ if length < lag => {
                "finer than the clock, whose step is 10 ms; use Window::ManualTime"
            }
            _ if length > LONGEST_WINDOW => "too long; the most is 100 years, or 3e18 keys",
            _ => {
                // An insert that reads a lagging clock must still get a whole window.
                let retention = length + lag;
                // In a very short window, a stamp's keys must still expire before its next turn.
                let generation = (length / GENERATIONS).max(retention.div_ceil(GENERATIONS + 1));
                return Ok(Self {
                    window,
                    length,
                    generation,
                    retention,
                });
            }
        };
        Err(BuildError::InvalidWindow { reason })
    }

    /// The longest that a key stays.
    pub(crate) fn span(&self) -> Ticks {
        self.generation + self.retention
    }

    pub(crate) fn lingering(&self) -> Lingering {
        Lingering {
            span: self.span(),
            window: self.length,
        }
    }
}

#[inline(always)]
pub(crate) fn ticks(time: Duration) -> Ticks {
    time.as_nanos().min(END_OF_TIME.into()) as Ticks
}
