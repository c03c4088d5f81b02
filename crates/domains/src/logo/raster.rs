//! Drawings as pixels: the exact share of each that the strokes cover together.
//!
//! A renderer that samples can change a pixel by many grey levels when a stroke moves by a rounding
//! error. Exact areas change by as little as the stroke does, so the tolerance can be tiny.

use ab_glyph_rasterizer::{Rasterizer, point};
use dreamcoder_language::Picture;
use dreamcoder_language::canvas::{Canvas, Mark};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;

use super::{Logo, SIDE};

const PIXELS: usize = 28;
const STROKE_WIDTH: f64 = 0.225;
/// Half a grey level, which is what rounding a target's ends to 5 decimals needs.
const TOLERANCE: f32 = 0.5 / 255.0;

/// By rows from the top.
pub struct Raster(Vec<f32>);

impl Raster {
    /// Of `segments` that are on the canvas.
    pub fn of(segments: &[Mark]) -> Self {
        Self(coverage(segments, PIXELS))
    }

    pub fn is_blank(&self) -> bool {
        self.0.iter().all(|&pixel| pixel <= TOLERANCE)
    }

    /// Whether `segments`, which are on the canvas, give these pixels.
    pub fn shows(&self, segments: &[Mark]) -> bool {
        self.may_show(segments)
            && Self::of(segments).0.iter().zip(&self.0).all(|(a, b)| (a - b).abs() <= TOLERANCE)
    }

    /// Rules out most drawings without rendering them: they have too little ink, or some in the
    /// middle of a stroke where there should be none.
    fn may_show(&self, segments: &[Mark]) -> bool {
        let scale = PIXELS as f64 / SIDE;
        let pixel = |x: f64| ((x * scale) as usize).min(PIXELS - 1);
        let mut area = 0.0;
        for &[x1, y1, x2, y2] in segments {
            let length = (x2 - x1).hypot(y2 - y1);
            let middle = pixel(SIDE - (y1 + y2) / 2.0) * PIXELS + pixel((x1 + x2) / 2.0);
            if length > 0.04 && self.0[middle] <= TOLERANCE {
                return false;
            }
            area += length * STROKE_WIDTH * scale * scale;
        }
        area as f32 >= self.0.iter().map(|pixel| (pixel - TOLERANCE).max(0.0)).sum::<f32>()
    }
}

/// What the network sees of `segments`; nothing of those that leave the canvas.
pub fn picture(segments: &[Mark]) -> Picture {
    let mut picture = Picture::default();
    if super::is_on_canvas(segments) {
        picture.0.as_flattened_mut().copy_from_slice(&coverage(segments, Picture::SIDE));
    }
    picture
}

fn coverage(segments: &[Mark], pixels: usize) -> Vec<f32> {
    let stroke = |&[x1, y1, x2, y2]: &Mark| {
        let half = STROKE_WIDTH / 2.0 / (x2 - x1).hypot(y2 - y1);
        let [dx, dy] = [(y1 - y2) * half, (x2 - x1) * half];
        vec![[x1 - dx, y1 - dy], [x2 - dx, y2 - dy], [x2 + dx, y2 + dy], [x1 + dx, y1 + dy]]
    };
    let strokes: Vec<_> =
        segments.iter().filter(|mark| Logo.is_visible(mark)).map(stroke).collect();
    // The rasterizer does not clip, so there is a pixel to spare on each side.
    let (mut rasterizer, scale) = (Rasterizer::new(pixels + 2, pixels + 2), pixels as f64 / SIDE);
    let place =
        |[x, y]: [f64; 2]| point((1.0 + x * scale) as f32, (1.0 + (SIDE - y) * scale) as f32);
    for outline in strokes.simplify_shape(FillRule::NonZero).iter().flatten() {
        for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            rasterizer.draw_line(place(from), place(to));
        }
    }
    let mut inside = Vec::with_capacity(pixels * pixels);
    rasterizer.for_each_pixel_2d(|x, y, share| {
        if [x, y].iter().all(|&at| (1..=pixels).contains(&(at as usize))) {
            inside.push(share.min(1.0));
        }
    });
    inside
}
