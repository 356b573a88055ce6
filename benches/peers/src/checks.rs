//! A table in which each row sets one figure against its own baseline.

use support::markdown::Table;
use support::target::{self, Score, Target};

/// Turns a figure into text with its unit.
pub type Unit = fn(f64) -> String;

pub struct Checks<'a> {
    title: String,
    table: Table,
    score: &'a mut Score,
}

impl<'a> Checks<'a> {
    pub fn new(title: impl Into<String>, score: &'a mut Score) -> Self {
        let table = Table::new(["first / second", "first", "second", "ratio", "target"]);
        Self {
            title: title.into(),
            table,
            score,
        }
    }

    /// Adds a row for the ratio of the first figure to the second. The label names both.
    pub fn ratio(
        &mut self,
        label: &str,
        unit: Unit,
        [first, second]: [f64; 2],
        target: impl Into<Option<Target>>,
    ) {
        let target = target.into();
        let name = format!("{}; {label}", self.title);
        let verdict = self.score.judge(&name, first / second, target);
        self.table.row([
            label.to_owned(),
            unit(first),
            unit(second),
            verdict,
            target::cell(target),
        ]);
    }

    pub fn print(self) {
        print!("\n### {}\n\n{}", self.title, self.table);
    }
}
