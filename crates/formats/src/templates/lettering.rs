//! Text in pictures, drawn as shapes so that they need no installed font.

use ab_glyph::{Font, FontRef, OutlineCurve, Point};

/// `text` as SVG path data, about 1,000 units high.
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
