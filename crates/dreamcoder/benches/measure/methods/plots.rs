//! The plots of Figure 7, each with a panel for each domain.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::{DOMAINS, METHODS, Record};

type Panel<'a> = DrawingArea<SVGBackend<'a>, Shift>;
/// Draws the records of one domain.
type Painter = dyn Fn(&Panel<'_>, &str, &[&Record]) -> Result<()>;

pub fn draw(records: &[Record], folder: &Path) -> Result<()> {
    let plot = |name: &str, draw: &Painter| {
        let file = folder.join(name);
        let page = SVGBackend::new(&file, (1260, 760)).into_drawing_area();
        page.fill(&WHITE)?;
        let (legend, panels) = page.split_vertically(40);
        let mut left = 30;
        for (number, method) in METHODS.iter().enumerate() {
            legend.draw(&Circle::new((left, 20), 6, colour(number).filled()))?;
            legend.draw(&Text::new(*method, (left + 10, 14), ("sans-serif", 16)))?;
            left += 50 + 7 * method.len() as i32;
        }
        for (panel, domain) in panels.split_evenly((2, 3)).iter().zip(DOMAINS) {
            let own = records.iter().filter(|r| r.domain == domain && number(r).is_some());
            draw(panel, domain, &own.collect::<Vec<_>>())?;
        }
        anyhow::Ok(page.present()?)
    };
    plot("scores.svg", &|panel, domain, records| {
        scatter(panel, (domain, "method"), records, |r| number(r).unwrap_or(0) as f64 + 1.0)
    })?;
    plot("depth.svg", &|panel, domain, records| {
        scatter(panel, (domain, "layers of the library"), records, |r| r.depth as f64)
    })?;
    plot("size.svg", &|panel, domain, records| {
        scatter(panel, (domain, "inventions"), records, |r| r.inventions as f64)
    })?;
    plot("times.svg", &solve_times)
}

/// A dot for each run, at its score.
fn scatter(
    panel: &Panel<'_>,
    (domain, across): (&str, &str),
    records: &[&Record],
    place: impl Fn(&Record) -> f64,
) -> Result<()> {
    let [xs, ys] = [span(records.iter().map(|r| place(r))), span(records.iter().map(|r| r.score))];
    let mut chart = frame(panel, domain).build_cartesian_2d(xs, ys)?;
    let up = if domain == "regex" { "log likelihood per character" } else { "share of test tasks" };
    chart.configure_mesh().x_desc(across).y_desc(up).light_line_style(TRANSPARENT).draw()?;
    let dot = |record: &&Record| {
        Circle::new((place(record), record.score), 5, colour(number(record).unwrap_or(0)).filled())
    };
    chart.draw_series(records.iter().map(dot))?;
    Ok(())
}

/// For the first seed of each method, how many test tasks are solved within each time.
fn solve_times(panel: &Panel<'_>, domain: &str, records: &[&Record]) -> Result<()> {
    let most = records.iter().map(|record| record.solve_times.len()).max().unwrap_or(0);
    let mut chart =
        frame(panel, domain).build_cartesian_2d((0.1..300.0).log_scale(), 0..most + 1)?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc("milliseconds").y_desc("test tasks solved").light_line_style(TRANSPARENT).draw()?;
    for record in records.iter().filter(|record| record.seed == 0) {
        let points = record.solve_times.iter().map(|seconds| (1e3 * seconds).max(0.1)).zip(1..);
        let style = colour(number(record).unwrap_or(0)).stroke_width(2);
        chart.draw_series(LineSeries::new(points, style))?;
    }
    Ok(())
}

fn frame<'a, 'b>(panel: &'a Panel<'b>, domain: &str) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(panel);
    builder
        .caption(domain, ("sans-serif", 20))
        .margin(12)
        .x_label_area_size(36)
        .y_label_area_size(52);
    builder
}

fn span(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let (low, high) = (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
    let margin = (0.08 * (high - low)).max(0.01);
    low - margin..high + margin
}

/// The place of its method in the legend.
fn number(record: &Record) -> Option<usize> {
    METHODS.iter().position(|method| *method == record.method)
}

fn colour(number: usize) -> RGBAColor {
    Palette99::pick(number).to_rgba()
}
