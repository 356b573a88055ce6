//! A table with a column for each contender, and how many times faster ours are than a rival.

use support::markdown::{Table, nanos};
use support::target::{self, Score, Target};

use crate::checks::Unit;
use crate::contender::Contender;

pub struct Comparison {
    pub title: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Column {
    pub name: &'static str,
    /// `None` for a peer that only one section has.
    pub contender: Option<Contender>,
}

impl Column {
    pub const fn peer(name: &'static str) -> Self {
        let contender = None;
        Self { name, contender }
    }

    pub fn is_ours(&self) -> bool {
        self.contender.is_some_and(Contender::is_ours)
    }
}

impl From<Contender> for Column {
    fn from(contender: Contender) -> Self {
        Self {
            name: contender.name(),
            contender: Some(contender),
        }
    }
}

pub struct Row {
    pub label: &'static str,
    pub unit: Unit,
    /// One for each column; NaN where the contender has no such call.
    pub values: Vec<f64>,
    rival: Option<Rival>,
    target: Option<Target>,
}

/// Whose time ours are set against.
#[derive(Clone, Copy)]
pub enum Rival {
    /// The fastest peer in the row that can delete, and can be set to about this rate.
    BestPeerAt(f64),
    Only(Contender),
    /// The fastest of these in the row.
    BestOf(&'static [Column]),
}

impl Rival {
    fn admits(self, column: &Column) -> bool {
        match self {
            Self::BestPeerAt(rate) => column
                .contender
                .is_some_and(|peer| !peer.is_ours() && peer.deletes() && peer.comes_near(rate)),
            Self::Only(rival) => column.contender == Some(rival),
            Self::BestOf(rivals) => rivals.contains(column),
        }
    }
}

impl Comparison {
    pub fn new(title: String, columns: impl IntoIterator<Item: Into<Column>>) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        Self {
            title,
            columns,
            rows: Vec::new(),
        }
    }

    /// Adds a row of nanoseconds, to be set against `rival`'s.
    pub fn times(
        &mut self,
        label: &'static str,
        values: impl Iterator<Item = f64>,
        rival: Rival,
        target: impl Into<Option<Target>>,
    ) {
        self.rows.push(Row {
            label,
            unit: nanos,
            values: values.collect(),
            rival: Some(rival),
            target: target.into(),
        });
    }

    /// Adds a row that is only shown.
    pub fn facts(&mut self, label: &'static str, unit: Unit, values: impl Iterator<Item = f64>) {
        let values = values.collect();
        self.rows.push(Row {
            label,
            unit,
            values,
            rival: None,
            target: None,
        });
    }

    /// Adds a row that counts failures, if there were any.
    pub fn failures(&mut self, label: &'static str, counts: impl Iterator<Item = f64> + Clone) {
        if counts.clone().any(|count| count > 0.0) {
            self.facts(label, |count| count.to_string(), counts);
        }
    }

    pub fn print(&self, score: &mut Score) {
        let ours = self.columns.iter().filter(|column| column.is_ours());
        let header = std::iter::once(String::new())
            .chain(self.columns.iter().map(|column| column.name.to_owned()))
            .chain(["rival".to_owned(), "target".to_owned()])
            .chain(ours.map(|column| format!("{} gain", column.name)));
        let mut table = Table::new(header);
        for row in &self.rows {
            let show = |&value: &f64| {
                if value.is_nan() {
                    "-".to_owned()
                } else {
                    (row.unit)(value)
                }
            };
            let mut cells = vec![row.label.to_owned()];
            cells.extend(row.values.iter().map(show));
            cells.extend(self.verdicts(row, score).unwrap_or_default());
            table.row(cells);
        }
        print!("\n### {}\n\n{table}", self.title);
    }

    /// The cells after the figures, if the row has a rival that was timed.
    fn verdicts(&self, row: &Row, score: &mut Score) -> Option<Vec<String>> {
        let wanted = row.rival?;
        let entries = || self.columns.iter().zip(&row.values);
        let (rival, rival_time) = entries()
            .filter(|(column, _)| wanted.admits(column))
            .min_by(|(_, one), (_, other)| one.total_cmp(other))?;
        let mut cells = vec![rival.name.to_owned(), target::cell(row.target)];
        for (column, time) in entries().filter(|(column, _)| column.is_ours()) {
            let name = format!(
                "{}; {}; {} against {}",
                self.title, row.label, column.name, rival.name
            );
            cells.push(score.judge(&name, rival_time / time, row.target));
        }
        Some(cells)
    }
}
