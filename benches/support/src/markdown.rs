//! Tables and numbers that read well in a terminal and in Markdown.

use std::fmt::{self, Display};

/// A Markdown table with padded cells. Columns without a single entry are left out.
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with these column names.
    pub fn new(header: impl IntoIterator<Item: ToString>) -> Self {
        let header = header.into_iter().map(|name| name.to_string()).collect();
        let rows = Vec::new();
        Self { header, rows }
    }

    /// Adds a row. It may be shorter than the header.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let mut row: Vec<_> = cells.into_iter().collect();
        row.resize(self.header.len(), String::new());
        self.rows.push(row);
    }

    /// The width of a column, or `None` if it is empty.
    fn width(&self, column: usize) -> Option<usize> {
        let width = |row: &Vec<String>| row[column].chars().count();
        let widest = self.rows.iter().map(width).max()?;
        (widest > 0).then(|| widest.max(width(&self.header)).max(3))
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths: Vec<_> = (0..self.header.len()).map(|at| self.width(at)).collect();
        let dashes = |width: &Option<usize>| "-".repeat(width.unwrap_or(1) - 1);
        let mut rule: Vec<_> = widths.iter().map(|width| dashes(width) + ":").collect();
        rule[0] = dashes(&widths[0]) + "-";
        for row in [&self.header, &rule].into_iter().chain(&self.rows) {
            for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
                match *width {
                    Some(width) if column == 0 => write!(f, "| {cell:<width$} ")?,
                    Some(width) => write!(f, "| {cell:>width$} ")?,
                    None => {}
                }
            }
            writeln!(f, "|")?;
        }
        Ok(())
    }
}

/// `1234567` as `1,234,567`.
pub fn grouped(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

/// `value` with three significant digits, or more if they are before the point.
pub fn rounded(value: f64) -> String {
    if !value.is_normal() {
        return value.to_string();
    }
    let decimals = (2.0 - value.abs().log10().floor()).max(0.0) as usize;
    format!("{value:.decimals$}")
}

/// `0.000125` as `0.0125%`, and `0.001` as `0.1%`.
pub fn percent(share: f64) -> String {
    let shortest: f64 = rounded(share * 100.0).parse().expect("it is a number");
    format!("{shortest}%")
}

/// A time in the unit that suits it.
pub fn nanos(nanos: f64) -> String {
    match nanos {
        ..1e3 => format!("{} ns", rounded(nanos)),
        ..1e6 => format!("{} µs", rounded(nanos / 1e3)),
        _ => format!("{} ms", rounded(nanos / 1e6)),
    }
}
