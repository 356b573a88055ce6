//! The figures that the crate aims for, and the count of those that it meets.

use std::fmt::{self, Display};

use crate::markdown::rounded;

/// A bound on a ratio.
#[derive(Clone, Copy)]
pub enum Target {
    /// The ratio must reach this.
    AtLeast(f64),
    /// The ratio must not pass this.
    AtMost(f64),
}

impl Target {
    /// The target, in the settings that it applies to.
    pub fn when(self, applies: bool) -> Option<Self> {
        applies.then_some(self)
    }

    /// Whether three digits would not tell `ratio` from the bound.
    fn is_close_to(self, ratio: f64) -> bool {
        let (Self::AtLeast(bound) | Self::AtMost(bound)) = self;
        (ratio / bound - 1.0).abs() < 0.005
    }

    fn is_met_by(self, ratio: f64) -> bool {
        match self {
            Self::AtLeast(bound) => ratio >= bound,
            Self::AtMost(bound) => ratio <= bound,
        }
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtLeast(bound) => write!(f, "≥ {bound}x"),
            Self::AtMost(bound) => write!(f, "≤ {bound}x"),
        }
    }
}

/// The verdicts so far.
#[derive(Default)]
pub struct Score {
    met: usize,
    misses: Vec<String>,
}

impl Score {
    /// Records how the ratio called `name` did, and gives its table cell.
    pub fn judge(&mut self, name: &str, ratio: f64, target: Option<Target>) -> String {
        let shown = match target {
            Some(target) if target.is_close_to(ratio) => format!("{ratio:.4}x"),
            _ => format!("{}x", rounded(ratio)),
        };
        match target {
            None => shown,
            Some(target) if target.is_met_by(ratio) => {
                self.met += 1;
                format!("{shown} met")
            }
            Some(target) => {
                self.misses
                    .push(format!("{name}: {shown}, target {target}"));
                format!("{shown} MISSED")
            }
        }
    }
}

impl Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} met, {} missed.\n", self.met, self.misses.len())?;
        self.misses
            .iter()
            .try_for_each(|miss| writeln!(f, "- {miss}"))
    }
}

/// The table cell that states a target.
pub fn cell(target: Option<Target>) -> String {
    target.map(|target| target.to_string()).unwrap_or_default()
}
