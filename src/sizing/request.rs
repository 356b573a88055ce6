//! Choosing a layout and a size, or saying why there is none.

use std::cmp::Reverse;

use crate::bucket::{Family, Plain, Scheme};
use crate::error::BuildError;
use crate::sizing::saturating_usize;
use crate::sizing::{MAX_HALF, RATE_MARGIN, Settings, fewest_kicks, first_true, load_limit};
use crate::table::MAX_KICKS;

const DEFAULT_RATE: f64 = 0.001;

/// Stands in for the rate while a chosen layout is sized. It then promises the rate that it gives.
const ANY_RATE: f64 = 1.0;

/// Up to this load, few inserts need a kick.
const FAST_LOAD: f64 = 0.8;

/// A fixed table may be left emptier to meet a rate, but no emptier than this.
const MIN_LOAD_FOR_RATE: f64 = 0.25;

/// What a user has set.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Request {
    pub(crate) capacity: Option<usize>,
    pub(crate) max_capacity: Option<usize>,
    pub(crate) rate: Option<f64>,
    pub(crate) budget: Option<usize>,
    pub(crate) bits: Option<u32>,
    pub(crate) slots: Option<u32>,
    pub(crate) max_kicks: Option<u32>,
    pub(crate) growable: bool,
    pub(crate) prefer_speed: bool,
}

impl Request {
    pub(crate) fn resolve(&self) -> Result<Settings, BuildError> {
        self.check_ranges()?;
        let settings = match self.chosen_scheme()? {
            Some(scheme) => self.size(scheme)?,
            None => self.smallest()?,
        };
        match self.budget {
            Some(budget) if settings.peak_bytes() > budget as u64 => Err(BuildError::OverBudget {
                budget,
                needed: settings.peak_bytes(),
            }),
            _ => Ok(settings),
        }
    }

    fn check_ranges(&self) -> Result<(), BuildError> {
        match *self {
            Self {
                rate: Some(rate), ..
            } if !(rate > 0.0 && rate < 1.0) => Err(BuildError::InvalidRate { rate }),
            Self {
                capacity: None,
                budget: None,
                growable: false,
                ..
            } => Err(BuildError::MissingSize),
            Self {
                capacity: Some(capacity),
                max_capacity: Some(max_capacity),
                ..
            } if capacity > max_capacity => Err(BuildError::CapacityAboveMax {
                capacity,
                max_capacity,
            }),
            _ => Ok(()),
        }
    }

    fn chooses_layout(&self) -> bool {
        self.slots.is_some() || self.bits.is_some()
    }

    fn chosen_scheme(&self) -> Result<Option<Scheme>, BuildError> {
        if !self.chooses_layout() {
            return Ok(None);
        }
        let most_beside = |other: Option<u32>| u64::BITS / other.unwrap_or(1).max(1);
        let slots = self
            .slots
            .unwrap_or(most_beside(self.bits).min(*Plain::SLOTS.end()));
        let bits = self.bits.unwrap_or(most_beside(self.slots));
        let family = if self.growable {
            Family::Tailed
        } else {
            Family::Plain
        };
        Scheme::new(family, slots, bits)
            .map(Some)
            .ok_or(BuildError::InvalidLayout {
                bucket_slots: slots,
                fingerprint_bits: bits,
                growable: self.growable,
            })
    }

    /// Of the layouts that work, the one that takes the least memory a key. Ties go to the first.
    fn smallest(&self) -> Result<Settings, BuildError> {
        let families: &[Family] = match self {
            Self { growable: true, .. } => &[Family::Tailed],
            Self {
                prefer_speed: true, ..
            } => &[Family::Plain],
            _ => &[Family::Plain, Family::Compact],
        };
        let schemes = families.iter().flat_map(|&family| Scheme::widest(family));
        let mut working = schemes.filter_map(|scheme| self.size(scheme).ok());
        let best = match self {
            // Narrower slots come first.
            Self { growable: true, .. } => working.next(),
            _ if self.capacity.is_some() => working.min_by_key(|settings| settings.max_half),
            // Layouts that the budget allows all get the same size.
            _ => working.min_by_key(|settings| {
                (
                    settings.max_half,
                    Reverse(settings.capacity(settings.max_half)),
                )
            }),
        };
        // The longest fingerprints come nearest to any rate, so theirs is the error to report.
        let longest = Scheme::widest(families[0]).last();
        best.map_or_else(
            || self.size(longest.expect("every family has a layout")),
            Ok,
        )
    }

    fn size(&self, scheme: Scheme) -> Result<Settings, BuildError> {
        let max_kicks = self
            .max_kicks
            .map_or(MAX_KICKS, |kicks| kicks.min(MAX_KICKS));
        let limit = load_limit(scheme.slots(), max_kicks).ok_or(BuildError::TooFewKicks {
            max_kicks,
            needed: fewest_kicks(scheme.slots()),
        })?;
        let default_rate = if self.chooses_layout() {
            ANY_RATE
        } else {
            DEFAULT_RATE
        };
        let unsized_settings = Settings {
            scheme,
            rate: self.rate.unwrap_or(default_rate),
            max_load: if self.prefer_speed {
                limit.min(FAST_LOAD)
            } else {
                limit
            },
            max_kicks,
            first_half: 1,
            max_half: 1,
        };
        let mut settings = if self.growable {
            self.size_growable(unsized_settings)?
        } else {
            self.size_fixed(unsized_settings)?
        };
        if settings.rate == ANY_RATE {
            let bound = settings.rate_bound().max(settings.full_table_rate());
            settings.rate = rounded_up(bound / RATE_MARGIN);
        }
        Ok(settings)
    }

    fn size_fixed(&self, settings: Settings) -> Result<Settings, BuildError> {
        let smallest = MIN_LOAD_FOR_RATE * settings.full_table_rate() / RATE_MARGIN;
        if settings.rate < smallest {
            return Err(self.misses_rate(&settings, smallest));
        }
        let mut half = half_for(&settings, self.capacity.unwrap_or(0))?;
        if let (None, Some(budget)) = (self.capacity, self.budget) {
            half = half.max(largest_half(|half| settings.bytes(half) <= budget as u64));
        }
        Ok(settings.spanning(half, half))
    }

    pub(super) fn misses_rate(&self, settings: &Settings, smallest: f64) -> BuildError {
        let (rate, smallest) = (settings.rate, rounded_up(smallest));
        if self.chooses_layout() {
            BuildError::LayoutMissesRate {
                layout: settings.scheme.layout(),
                rate,
                smallest,
            }
        } else {
            BuildError::RateTooSmall { rate, smallest }
        }
    }
}

pub(super) fn half_for(settings: &Settings, capacity: usize) -> Result<u64, BuildError> {
    let half = settings.half_for(capacity as u64);
    if half <= MAX_HALF {
        Ok(half)
    } else {
        Err(too_large(settings, capacity))
    }
}

pub(super) fn too_large(settings: &Settings, capacity: usize) -> BuildError {
    let largest = settings.spanning(1, MAX_HALF).max_capacity(MAX_HALF);
    BuildError::CapacityTooLarge {
        capacity,
        largest: saturating_usize(largest),
    }
}

/// The largest size that is `affordable`, or 0.
pub(super) fn largest_half(affordable: impl Fn(u64) -> bool) -> u64 {
    first_true(1, MAX_HALF + 1, |half| !affordable(half)) - 1
}

/// A little more than `rate`, with two significant digits, so that it still works when printed.
fn rounded_up(rate: f64) -> f64 {
    let mut scale = 1.0;
    while rate * scale < 10.0 {
        scale *= 10.0;
    }
    ((rate * scale).floor() + 1.0) / scale
}
