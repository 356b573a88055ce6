//! The three kinds of time.
#![allow(unsafe_code, reason = "the coarse clock")]

use std::time::{Duration, SystemTime};

use super::schedule::{CLOCK_STEP, END_OF_TIME, Schedule, Ticks, Window, ticks};
use crate::sync::{AtomicU64, CachePadded, Ordering};

pub(crate) enum Clock {
    /// The system's clock, plus this, wrapping.
    System(Ticks),
    /// In both, writes are Release and `now` is Acquire: whoever sees a time then sees the renewals
    /// that came before it.
    Manual(AtomicU64),
    /// Padded, as every insert writes it.
    Keys(Box<CachePadded<AtomicU64>>),
}

/// A clock's reading, in a form that outlives the process.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    pub(crate) time: Ticks,
    /// For the system's clock, the wall clock at that moment, since 1970. Otherwise 0.
    pub(crate) wall_time: Ticks,
}

impl Clock {
    pub(crate) fn starting_at(window: Window, time: Ticks) -> Self {
        match window {
            Window::Time(_) => Self::System(time.wrapping_sub(system_time())),
            Window::ManualTime(_) => Self::Manual(AtomicU64::new(time)),
            Window::Keys(_) => Self::Keys(Box::new(CachePadded::new(AtomicU64::new(time)))),
        }
    }

    /// Carries on from a saved reading. The wall clock can only take it forward.
    pub(crate) fn resume(schedule: &Schedule, saved: Reading) -> Self {
        let window = schedule.window;
        let away = match window {
            // Less a step, as both readings of the system's clock may have lagged.
            Window::Time(_) => wall_time()
                .saturating_sub(saved.wall_time)
                .saturating_sub(CLOCK_STEP),
            _ => 0,
        };
        // After a whole span every key has gone, and more could bring the end of time near.
        Self::starting_at(
            window,
            END_OF_TIME.min(saved.time + away.min(schedule.span())),
        )
    }

    /// One for a copy of the filter that was taken at `time`.
    pub(crate) fn fork(&self, window: Window, time: Ticks) -> Self {
        match *self {
            Self::System(offset) => Self::System(offset),
            _ => Self::starting_at(window, time),
        }
    }

    #[inline(always)]
    pub(crate) fn now(&self) -> Ticks {
        match self {
            Self::System(offset) => system_time().wrapping_add(*offset),
            Self::Manual(time) => time.load(Ordering::Acquire),
            Self::Keys(count) => count.load(Ordering::Acquire),
        }
    }

    /// The reading that stands for `time`. A count of keys has none.
    #[inline(always)]
    pub(crate) fn ticks_at(&self, time: Duration) -> Ticks {
        if let Self::Keys(_) = self {
            0
        } else {
            ticks(time)
        }
    }

    pub(super) fn reading(&self) -> Reading {
        let wall_time = if let Self::System(_) = self {
            wall_time()
        } else {
            0
        };
        Reading {
            time: END_OF_TIME.min(self.now()),
            wall_time,
        }
    }

    pub(crate) fn advance_to(&self, time: Ticks) {
        // Read first (Relaxed: it only spares a write), so that a repeated time costs little.
        if let Self::Manual(now) = self
            && now.load(Ordering::Relaxed) < time
        {
            now.fetch_max(time, Ordering::Release);
        }
    }

    #[inline(always)]
    pub(super) fn count_key(&self) {
        if let Self::Keys(count) = self {
            count.fetch_add(1, Ordering::Release);
        }
    }
}

fn wall_time() -> Ticks {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, ticks)
}

/// On Linux, the kernel's time at its last tick, which is five times as quick to read as
/// `Instant::now`.
#[inline]
fn system_time() -> Ticks {
    cfg_select! {
        all(target_os = "linux", not(miri)) => {
            let mut time = libc::timespec::default();
            // SAFETY: it writes one `timespec`, through a pointer to one. Linux has had this clock
            // since 2.6.32, so it does not fail.
            unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_COARSE, &raw mut time) };
            time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
        }
        _ => {
            static START: std::sync::LazyLock<std::time::Instant> =
                std::sync::LazyLock::new(std::time::Instant::now);
            ticks(START.elapsed())
        }
    }
}
