//! How full each bucket size can safely be. `docs/calibration.md` has the method and the figures.

use crate::bucket::Plain;
use crate::table::MAX_KICKS;

/// The values of `max_kicks` that were calibrated. Others count as the next lower one.
const KICK_TIERS: [u32; 7] = [0, 4, 16, 64, 256, 1024, MAX_KICKS];

/// A row for each of 2 to 8 slots, and a column for each tier:
/// the share of slots that can be filled. 0 means none to speak of.
const LOAD_LIMITS: [[f64; KICK_TIERS.len()]; 7] = [
    [0.0, 0.06, 0.25, 0.60, 0.75, 0.75, 0.815],
    [0.08, 0.19, 0.40, 0.72, 0.85, 0.90, 0.91],
    [0.16, 0.30, 0.53, 0.77, 0.885, 0.94, 0.948],
    [0.23, 0.38, 0.56, 0.83, 0.925, 0.955, 0.967],
    [0.32, 0.47, 0.64, 0.87, 0.945, 0.965, 0.97],
    [0.38, 0.51, 0.66, 0.88, 0.95, 0.97, 0.975],
    [0.44, 0.56, 0.72, 0.90, 0.955, 0.975, 0.975],
];

fn tiers(slots: u32) -> impl DoubleEndedIterator<Item = (u32, f64)> {
    let limits = LOAD_LIMITS[(slots - Plain::SLOTS.start()) as usize];
    KICK_TIERS
        .into_iter()
        .zip(limits)
        .filter(|&(_, limit)| limit > 0.0)
}

/// The load up to which an insert nearly always finds room, if there is a useful one.
pub(crate) fn load_limit(slots: u32, max_kicks: u32) -> Option<f64> {
    tiers(slots)
        .rfind(|&(kicks, _)| kicks <= max_kicks)
        .map(|(_, limit)| limit)
}

/// The smallest `max_kicks` that has a [`load_limit`].
pub(crate) fn fewest_kicks(slots: u32) -> u32 {
    tiers(slots).next().map_or(MAX_KICKS, |(kicks, _)| kicks)
}
