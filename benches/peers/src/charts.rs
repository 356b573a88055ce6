//! SVG charts of the results.

use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use support::cli::Fallible;
use support::markdown::percent;

use crate::comparison::{Column, Comparison, Row};
use crate::contender::Contender;

const WIDTH: i32 = 900;
const MARGIN: i32 = 16;
const TITLE_HEIGHT: i32 = 44;
const LINE: i32 = 22;
/// Room for the contenders' names, left of the bars.
const NAMES_WIDTH: i32 = 110;
/// Room for a figure, right of the longest bar.
const FIGURE_WIDTH: i32 = 72;
const INK: RGBColor = RGBColor(36, 41, 47);

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Bits per key by rate.
pub struct Curve {
    pub name: &'static str,
    /// Decides the colour.
    pub contender: Contender,
    pub points: Vec<(f64, f64)>,
}

/// Draws a band for each table, with a panel of bars for each of the rows named in `labels`.
pub fn bars(path: &Path, title: &str, tables: &[Comparison], labels: &[&str]) -> Fallible {
    let band_height = |table: &Comparison| (table.columns.len() as i32 + 3) * LINE;
    let canvas = canvas(
        path,
        title,
        TITLE_HEIGHT + tables.iter().map(band_height).sum::<i32>(),
    )?;
    let left = MARGIN + NAMES_WIDTH;
    let panel_width = (WIDTH - left) / labels.len() as i32;
    let mut top = TITLE_HEIGHT + LINE / 2;
    for table in tables {
        canvas.draw_text(&table.title, &bold(17), (MARGIN, top))?;
        for (line, column) in (2..).zip(&table.columns) {
            canvas.draw_text(
                column.name,
                &text(HPos::Right),
                (left - 8, top + line * LINE),
            )?;
        }
        let rows = labels
            .iter()
            .filter_map(|&label| table.rows.iter().find(|row| row.label == label));
        for (index, row) in (0..).zip(rows) {
            let corner = (left + index * panel_width, top + LINE);
            draw_panel(
                &canvas,
                corner,
                panel_width - FIGURE_WIDTH,
                &table.columns,
                row,
            )?;
        }
        top += band_height(table);
    }
    Ok(canvas.present()?)
}

fn draw_panel(
    canvas: &Canvas<'_>,
    (left, top): (i32, i32),
    width: i32,
    columns: &[Column],
    row: &Row,
) -> Fallible {
    canvas.draw_text(row.label, &bold(15), (left, top))?;
    let largest = row.values.iter().copied().fold(0.0, f64::max);
    for (line, (column, &value)) in (1..).zip(columns.iter().zip(&row.values)) {
        let middle = top + line * LINE;
        if value.is_nan() {
            canvas.draw_text("no such call", &text(HPos::Left), (left, middle))?;
            continue;
        }
        let right = left + (f64::from(width) * value / largest).ceil() as i32;
        let corners = [(left, middle - LINE / 3), (right, middle + LINE / 3)];
        canvas.draw(&Rectangle::new(corners, colour(column.contender).filled()))?;
        canvas.draw_text(&(row.unit)(value), &text(HPos::Left), (right + 5, middle))?;
    }
    Ok(())
}

/// Draws the curves over a logarithmic axis of rates, which fall from left to right.
pub fn memory(path: &Path, curves: &[Curve]) -> Fallible {
    let canvas = canvas(
        path,
        "Bits per key by false-positive rate (lower is better)",
        460,
    )?;
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let nines = |rate: f64| -rate.log10();
    let most_nines = points().map(|&(rate, _)| nines(rate)).fold(0.0, f64::max);
    let most_bits = points().map(|&(_, bits)| bits).fold(0.0, f64::max);
    let mut chart = ChartBuilder::on(&canvas)
        .margin(2 * MARGIN)
        .margin_top(TITLE_HEIGHT + LINE / 2)
        .margin_bottom(0)
        .x_label_area_size(40)
        .y_label_area_size(30)
        .build_cartesian_2d(1.0..most_nines + 0.2, 0.0..most_bits * 1.05)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(INK.mix(0.1))
        .label_style(font(15))
        .x_labels(8)
        .x_label_formatter(&|&nines| percent(10_f64.powf(-nines)))
        .y_label_formatter(&|bits| format!("{bits:.0}"))
        .draw()?;
    for curve in curves {
        let style = colour(Some(curve.contender)).stroke_width(2);
        let line = curve.points.iter().map(|&(rate, bits)| (nines(rate), bits));
        chart
            .draw_series(LineSeries::new(line, style))?
            .label(curve.name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font(font(16))
        .draw()?;
    Ok(canvas.present()?)
}

fn canvas<'a>(path: &'a Path, title: &str, height: i32) -> Fallible<Canvas<'a>> {
    let canvas = SVGBackend::new(path, (WIDTH as u32, height as u32)).into_drawing_area();
    canvas.fill(&WHITE)?;
    canvas.draw_text(title, &bold(21), (MARGIN, TITLE_HEIGHT / 2))?;
    Ok(canvas)
}

fn colour(contender: Option<Contender>) -> RGBColor {
    match contender {
        Some(Contender::Cuculus) => RGBColor(9, 84, 178),
        Some(Contender::PreferSpeed) => RGBColor(96, 170, 240),
        Some(Contender::Fastbloom) => RGBColor(224, 150, 50),
        _ => RGBColor(150, 158, 166),
    }
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

fn text(side: HPos) -> TextStyle<'static> {
    font(15).pos(Pos::new(side, VPos::Center))
}

fn bold(size: u32) -> TextStyle<'static> {
    let font = ("sans-serif", size, FontStyle::Bold).into_font();
    font.color(&INK).pos(Pos::new(HPos::Left, VPos::Center))
}
