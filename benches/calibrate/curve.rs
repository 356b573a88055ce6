//! The refusal rate as a function of load, and its extrapolation.

use crate::population::Outcome;

/// This many refusals give a rate to about 10%, so a load is measured no longer.
pub const ENOUGH_REFUSALS: usize = 100;

/// Only the lowest loads are fitted, as the curve steepens on the way down.
const FITTED_POINTS: usize = 4;

/// What was measured at one load.
#[derive(Clone, Copy)]
pub struct Point {
    pub load: f64,
    pub outcome: Outcome,
}

/// A straight line through the logarithm of the rate against that of the load.
pub struct PowerLaw {
    ln_load: f64,
    ln_rate: f64,
    exponent: f64,
}

impl PowerLaw {
    /// Fits the last few `points`, each weighted by its refusals. `None` if they show no fall.
    pub fn fit(points: &[Point]) -> Option<Self> {
        let refusing = points
            .iter()
            .rev()
            .filter(|point| point.outcome.refused > 0);
        let fitted: Vec<_> = refusing.take(FITTED_POINTS).collect();
        let weight = |point: &&Point| point.outcome.refused.min(ENOUGH_REFUSALS) as f64;
        let total_weight: f64 = fitted.iter().map(weight).sum();
        let mean = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            let weighted =
                |point: &&Point| weight(point) * term(point.load.ln(), point.outcome.rate().ln());
            fitted.iter().map(weighted).sum::<f64>() / total_weight
        };
        let (ln_load, ln_rate) = (mean(&|x, _| x), mean(&|_, y| y));
        let exponent =
            mean(&|x, y| (x - ln_load) * (y - ln_rate)) / mean(&|x, _| (x - ln_load).powi(2));
        (fitted.len() > 1 && exponent > 0.0).then_some(Self {
            ln_load,
            ln_rate,
            exponent,
        })
    }

    /// The load at which the line reaches `rate`.
    pub fn load_at(&self, rate: f64) -> f64 {
        (self.ln_load + (rate.ln() - self.ln_rate) / self.exponent).exp()
    }
}
