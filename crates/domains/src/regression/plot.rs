//! Draws a task's examples as an SVG scatter plot.

use dreamcoder_language::Example;
use svg::node::element::{Path, Rectangle, Text, path::Data};

/// The distances from the origin to the end of an axis, and to the edge of the image.
const AXIS: f64 = 90.0;
const EDGE: i32 = 100;
const MOST_POINTS: usize = 400;

/// The plot; `None` unless each example shown maps one number to one number.
pub fn scatter(examples: &[Example]) -> Option<String> {
    let point = |example: &Example| match &example.inputs[..] {
        [x] => Some([x.as_f64()?, example.output.as_f64()?]),
        _ => None,
    };
    let shown = examples.iter().step_by(examples.len().div_ceil(MOST_POINTS).max(1));
    let points: Vec<_> = shown.map(point).collect::<Option<_>>()?;
    let [Some(across), Some(up)] = [0, 1].map(|axis| reach(points.iter().map(|point| point[axis])))
    else {
        return None;
    };
    let dots = points.iter().fold(Data::new(), |dots, [x, y]| {
        let [x, y] = [x / across, -y / up].map(|at| (at.clamp(-1.1, 1.1) * AXIS * 10.0).round());
        dots.move_to((x as f32 / 10.0, y as f32 / 10.0)).horizontal_line_by(0)
    });
    let label = |number: f64, x, y, anchor| {
        let is_plain = (1e-4..1e6).contains(&number);
        let text = Text::new(if is_plain { number.to_string() } else { format!("{number:e}") });
        text.set("x", x).set("y", y).set("text-anchor", anchor).set("fill", "#777")
    };
    let paper = Rectangle::new().set("x", -EDGE).set("y", -EDGE).set("fill", "#fff");
    let axes = format!("M-{AXIS} 0H{AXIS}v4M0 {AXIS}V-{AXIS}h4");
    let dots = Path::new().set("d", dots).set("stroke", "#1d2b53").set("stroke-width", 4.5);
    let document = svg::Document::new()
        .set("viewBox", (-EDGE, -EDGE, 2 * EDGE, 2 * EDGE))
        .set("style", "font:13px sans-serif")
        .add(paper.set("width", 2 * EDGE).set("height", 2 * EDGE))
        .add(Path::new().set("d", axes).set("stroke", "#bbb").set("fill", "none"))
        .add(label(across, AXIS + 4.0, 17.0, "end"))
        .add(label(up, 7.0, 5.0 - AXIS, "start"))
        .add(dots.set("stroke-linecap", "round"));
    Some(document.to_string())
}

/// A round bound on the magnitudes of `values`, ignoring outliers such as those near a pole.
fn reach(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut sizes: Vec<_> = values.map(f64::abs).collect();
    sizes.sort_by(f64::total_cmp);
    let bound = sizes.last()?.min(5.0 * sizes[sizes.len() * 9 / 10]).max(1e-9);
    let power = bound.log10().floor();
    let round = [1, 2, 5, 10].map(|digit| format!("{digit}e{power}").parse().ok());
    round.into_iter().flatten().find(|&round| round >= bound)
}
