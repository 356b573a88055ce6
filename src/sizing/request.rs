//! Choosing a layout and a size, or saying why there is none.

use std::cmp::Reverse;

use crate::bucket::{Family, Plain, Scheme};
use crate::error::BuildError;
use crate::sizing::saturating_usize;
use crate::sizing::{MAX_HALF, RATE_MARGIN, Settings, fewest_kicks, first_true, load_limit};
use crate::stash::NO_BUDGET;
use crate::table::MAX_KICKS;

const DEFAULT_RATE: f64 = 0.001;

/// Stands in for the rate while a chosen layout is sized. It then promises the rate that it gives.
const ANY_RATE: f64 = 1.0;

/// Up to this load, few inserts need a kick.
const FAST_LOAD: f64 = 0.8;

/// A window filter keeps to this share of the load limit, as it is always full, and has no stash.
const WINDOW_LOAD: f64 = 0.97;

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
    /// Set for a window filter.
    pub(crate) lingering: Option<Lingering>,
}

/// A window filter holds the keys of a `span` that is longer than its `window`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lingering {
    pub(crate) span: u64,
    pub(crate) window: u64,
}

impl Lingering {
    fn entries_for(self, keys: u64) -> u64 {
        u64::try_from((u128::from(keys) * u128::from(self.span)).div_ceil(self.window.into()))
            .unwrap_or(u64::MAX)
    }

    /// How many keys a window may bring, if so many entries fit.
    pub(crate) fn keys_in(self, entries: u64) -> u64 {
        (u128::from(entries) * u128::from(self.window) / u128::from(self.span)) as u64
    }
}

impl Request {
    pub(crate) fn resolve(&self) -> Result<Settings, BuildError> {
        self.check_ranges()?;
        let settings = match self.chosen_scheme()? {
            Some(scheme) => self
                .size(scheme)
                .map_err(|error| self.explain(scheme, error))?,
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

    fn is_window(&self) -> bool {
        self.lingering.is_some()
    }

    /// The entries that a capacity of `keys` calls for.
    pub(super) fn entries_for(&self, keys: usize) -> u64 {
        self.lingering
            .map_or(keys as u64, |lingering| lingering.entries_for(keys as u64))
    }

    /// The inverse of [`Self::entries_for`].
    pub(super) fn keys_in(&self, entries: u64) -> usize {
        saturating_usize(
            self.lingering
                .map_or(entries, |lingering| lingering.keys_in(entries)),
        )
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
        Scheme::new(family, slots, bits, self.is_window())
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
        let schemes = families
            .iter()
            .flat_map(|&family| Scheme::widest(family, self.is_window()));
        let best = match self {
            // Narrower slots come first.
            Self { growable: true, .. } => { schemes }.find_map(|scheme| self.size(scheme).ok()),
            Self {
                capacity: Some(keys),
                ..
            } => schemes.fold(None, |best: Option<Settings>, scheme| {
                let limit = best.map_or(u64::MAX, |best| best.max_half);
                // Most layouts can be ruled out without being sized.
                let hopeful = self
                    .unsized_settings(scheme)
                    .ok()
                    .filter(|settings| settings.least_half_for(self.entries_for(*keys)) < limit);
                let sized = hopeful.and_then(|_| self.size(scheme).ok());
                sized.filter(|settings| settings.max_half < limit).or(best)
            }),
            // Layouts that the budget allows all get the same size.
            _ => schemes
                .filter_map(|scheme| self.size(scheme).ok())
                .min_by_key(|settings| {
                    (
                        settings.max_half,
                        Reverse(settings.capacity(settings.max_half)),
                    )
                }),
        };
        best.map_or_else(
            || {
                // The longest fingerprints come nearest to any rate, so theirs is the error to
                // report.
                let longest = Scheme::widest(families[0], self.is_window())
                    .last()
                    .expect("every family has a layout");
                self.size(longest)
                    .map_err(|error| self.explain(longest, error))
            },
            Ok,
        )
    }

    /// Says what would work, where that takes too long to find for every layout that is passed
    /// over.
    fn explain(&self, scheme: Scheme, error: BuildError) -> BuildError {
        match (error, self.unsized_settings(scheme)) {
            (BuildError::RateLimitsGrowth { max_capacity, .. }, Ok(settings)) => self
                .ceiling_within_rate(settings, max_capacity)
                .unwrap_or_else(|error| error),
            _ => error,
        }
    }

    #[inline]
    fn unsized_settings(&self, scheme: Scheme) -> Result<Settings, BuildError> {
        let max_kicks = self
            .max_kicks
            .map_or(MAX_KICKS, |kicks| kicks.min(MAX_KICKS));
        let limit =
            load_limit(scheme.slots(), max_kicks).ok_or_else(|| BuildError::TooFewKicks {
                max_kicks,
                needed: fewest_kicks(scheme.slots()),
            })?;
        let limit = if self.is_window() {
            limit * WINDOW_LOAD
        } else {
            limit
        };
        let default_rate = if self.chooses_layout() {
            ANY_RATE
        } else {
            DEFAULT_RATE
        };
        Ok(Settings {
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
            budget: self
                .budget
                .map_or(NO_BUDGET, |budget| NO_BUDGET.min(budget as u64)),
        })
    }

    fn size(&self, scheme: Scheme) -> Result<Settings, BuildError> {
        let unsized_settings = self.unsized_settings(scheme)?;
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
        let mut half = self.half_for(&settings, self.capacity.unwrap_or(0))?;
        if let (None, Some(budget)) = (self.capacity, self.budget) {
            let affordable = |half| settings.spanning(half, half).bytes(half) <= budget as u64;
            half = half.max(largest_half(affordable));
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

    pub(super) fn half_for(&self, settings: &Settings, capacity: usize) -> Result<u64, BuildError> {
        let half = settings.half_for(self.entries_for(capacity));
        if half <= MAX_HALF {
            Ok(half)
        } else {
            Err(self.too_large(settings, capacity))
        }
    }

    pub(super) fn too_large(&self, settings: &Settings, capacity: usize) -> BuildError {
        let largest = settings.spanning(1, MAX_HALF).max_capacity(MAX_HALF);
        BuildError::CapacityTooLarge {
            capacity,
            largest: self.keys_in(largest),
        }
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
