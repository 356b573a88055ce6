//! The numbers of a window filter's own section.

use std::time::Duration;

use super::require;
use crate::bucket::{Stamp, StampSet};
use crate::error::LoadError;
use crate::window::{END_OF_TIME, Reading, SavedWindow, Schedule, Window};

/// Those that come before the deadlines and the counts.
const FIELDS: usize = 7;

type Numbers = [u64; FIELDS + 2 * Stamp::COUNT];

pub(super) fn to_numbers(saved: &SavedWindow) -> Numbers {
    let kind = match saved.schedule.window {
        Window::Time(_) => 0,
        Window::ManualTime(_) => 1,
        Window::Keys(_) => 2,
    };
    let Reading { time, wall_time } = saved.reading;
    let fields: [u64; FIELDS] = [
        kind,
        saved.schedule.length,
        time,
        wall_time,
        saved.open.index() as u64,
        saved.doomed.0.into(),
        saved.swept,
    ];
    let mut numbers = fields.into_iter().chain(saved.deadlines).chain(saved.keys);
    std::array::from_fn(|_| numbers.next().unwrap_or_default())
}

pub(super) fn from_numbers(numbers: Numbers, buckets: u64) -> Result<SavedWindow, LoadError> {
    let [
        kind,
        length,
        time,
        wall_time,
        open,
        doomed,
        swept,
        by_stamp @ ..,
    ] = numbers;
    let window = match kind {
        0 => Some(Window::Time(Duration::from_nanos(length))),
        1 => Some(Window::ManualTime(Duration::from_nanos(length))),
        2 => usize::try_from(length).ok().map(Window::Keys),
        _ => None,
    };
    let schedule =
        window
            .and_then(|window| Schedule::new(window).ok())
            .ok_or(LoadError::Invalid {
                reason: "its window is unknown or out of range",
            })?;
    let saved = SavedWindow {
        schedule,
        reading: Reading { time, wall_time },
        open: Stamp::of_generation(open),
        doomed: StampSet(doomed as u8),
        swept,
        deadlines: std::array::from_fn(|stamp| by_stamp[stamp]),
        keys: std::array::from_fn(|stamp| by_stamp[Stamp::COUNT + stamp]),
    };
    require(
        time <= END_OF_TIME
            && saved
                .deadlines
                .iter()
                .all(|&deadline| deadline <= time + schedule.span()),
        "its times are out of range",
    )?;
    let can_be_doomed =
        |stamp: Stamp| stamp != saved.open && (1..=time).contains(&saved.deadlines[stamp.index()]);
    let doomed_rightly = Stamp::all()
        .filter(|&stamp| saved.doomed.contains(stamp))
        .all(can_be_doomed);
    // A stamp or a set with bits to spare would not come back the same.
    require(
        to_numbers(&saved) == numbers && doomed_rightly && swept < buckets,
        "its generations contradict each other",
    )?;
    Ok(saved)
}
