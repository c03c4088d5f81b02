//! One picture of a run: its richest drawings at several arguments, and its dreams.

use std::cmp::Reverse;

use ab_glyph::{Font, FontRef, OutlineCurve, Point};
use minijinja::context;
use minijinja::value::Serde;

use super::exhibit::Specimen;
use super::{Report, templates};

const INVENTIONS: usize = 9;
const PICTURES: usize = 4;
const DREAMS: usize = 18;

pub fn draw(report: &Report) -> Option<String> {
    let own = report.library.iter().filter(|entry| !entry.is_shown_in_use);
    let mut drawn: Vec<_> = own.map(|entry| (entry, pictures(&entry.examples, PICTURES))).collect();
    drawn.retain(|(_, pictures)| !pictures.is_empty());
    drawn.sort_by_key(|(entry, pictures)| {
        let ink: usize = entry.examples.iter().take(PICTURES).map(|call| call.interest).sum();
        Reverse((pictures.len(), ink * (1 + entry.uses).isqrt()))
    });
    drawn.truncate(INVENTIONS);
    drawn.sort_by_key(|(entry, _)| entry.layer);
    let dreams = [&report.dreams.before, &report.dreams.after]
        .map(|sample| (pictures(&sample.shown, DREAMS), sample.among));
    if drawn.is_empty() && dreams.iter().all(|(pictures, _)| pictures.is_empty()) {
        return None;
    }
    let mut templates = templates();
    templates.add_filter("outline", outline);
    let poster =
        context! { drawn => Serde(drawn), dreams => Serde(dreams), by_ink => report.dreams.by_ink };
    Some(
        templates
            .render_str(include_str!("templates/poster.svg"), poster)
            .expect("a valid template"),
    )
}

fn pictures(specimens: &[Specimen], most: usize) -> Vec<&String> {
    specimens.iter().filter_map(|specimen| specimen.exhibit.picture.as_ref()).take(most).collect()
}

/// `text` as path data, about 1,000 units high, so that the picture needs no installed font.
pub fn outline(text: &str) -> String {
    let font = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("a valid font");
    let (mut data, mut left, scale) = (String::new(), 0.0, 1000.0 / font.height_unscaled());
    for glyph in text.chars().map(|character| font.glyph_id(character)) {
        let spelled =
            |point: &Point| format!("{:.0} {:.0} ", (left + point.x) * scale, -point.y * scale);
        let mut pen = None;
        for curve in font.outline(glyph).into_iter().flat_map(|outline| outline.curves) {
            let (command, start, rest) = match curve {
                OutlineCurve::Line(a, b) => ('L', a, vec![b]),
                OutlineCurve::Quad(a, b, c) => ('Q', a, vec![b, c]),
                OutlineCurve::Cubic(a, b, c, d) => ('C', a, vec![b, c, d]),
            };
            if pen != Some(start) {
                data.extend(["M", &spelled(&start)]);
            }
            data.push(command);
            data.extend(rest.iter().map(spelled));
            pen = rest.last().copied();
        }
        left += font.h_advance_unscaled(glyph);
    }
    data
}
