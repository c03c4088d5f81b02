//! LOGO: drawings made with a turtle.

mod cairo;
mod facts;
mod lines;
mod raster;
mod tasks;
mod turtle;

use std::cell::OnceCell;
use std::sync::Arc;

use dreamcoder_language::{Example, Json, Likelihood, Primitive, Task, TaskSets, Type, Value};
use dreamcoder_search::{Domain, Picture, Portfolio};
use serde_json::json;
use svg::node::element::path::Data;
use svg::node::element::{Path, Rectangle};

use crate::drawing::{self, Canvas, DrawingSearch, Figure, Mark, Placement, Role, Target, marks};
use crate::paper::Paper;
use lines::Lines;
use raster::Raster;

pub use cairo::{Pixels, Strokes};

/// The width and height of the canvas.
const SIDE: f64 = 9.0;
/// Task files round to 5 decimals.
const DECIMALS: f64 = 1e5;
const MAX_SEGMENTS: usize = 2_000;

/// The domain of turtle graphics.
pub struct Logo;

impl Domain for Logo {
    fn name(&self) -> &str {
        "logo"
    }

    fn primitives(&self) -> Vec<Primitive> {
        turtle::primitives()
    }

    fn likelihood(&self) -> Likelihood {
        drawing::likelihood(&Self)
    }

    fn portfolio(&self) -> Portfolio {
        DrawingSearch::new(&Self).portfolio()
    }

    fn continuation(&self) -> Option<Type> {
        Some(Type::named("turtle", Vec::new()))
    }

    fn painter(&self) -> Option<fn(&Task) -> Picture> {
        Some(|task| raster::picture(&segments_of(&task.examples).unwrap_or_default()))
    }

    fn facts(&self, example: &Example) -> Vec<(&'static str, i64)> {
        let segments = segments_of(std::slice::from_ref(example));
        segments.filter(|segments| is_on_canvas(segments)).map_or_else(Vec::new, |s| facts::of(&s))
    }

    fn draw(&self, examples: &[Example]) -> Option<String> {
        let segments = segments_of(examples)?;
        // Small drawings are enlarged part of the way, so that they show and still look small.
        let reach = segments.as_flattened().iter().map(|x| (x - SIDE / 2.0).abs());
        let extent = 2.0 * reach.fold(0.25, f64::max).min(1e6);
        let side = (110.0 * extent.max((extent * SIDE).sqrt())).round() / 100.0;
        let corner = ((SIDE - side) / 2.0) as f32;
        let (mut data, mut pen) = (Data::new(), None);
        for [x1, y1, x2, y2] in segments.into_iter().filter(|segment| self.is_visible(segment)) {
            let [from, to] = [[x1, y1], [x2, y2]]
                .map(|[x, y]| [x, SIDE - y].map(|x| (x * 1e3).round() as f32 / 1e3))
                .map(<(f32, f32)>::from);
            data =
                if pen.replace(to) == Some(from) { data } else { data.move_to(from) }.line_to(to);
        }
        let paper = Rectangle::new().set("x", corner).set("y", corner).set("fill", "#fff");
        let ink = Path::new().set("d", data).set("fill", "none").set("stroke", "#1d2b53");
        let ink = ink.set("stroke-linecap", "round").set("stroke-linejoin", "round");
        let side = side as f32;
        let document = svg::Document::new().set("viewBox", (corner, corner, side, side));
        let document = document.add(paper.set("width", side).set("height", side));
        Some(document.add(ink.set("stroke-width", side / 80.0)).to_string())
    }

    fn bundled_tasks(&self) -> TaskSets {
        marks::tasks(self, tasks::programs())
    }

    fn paper(&self) -> Option<Arc<dyn Domain>> {
        Some(Arc::new(Paper::of(Self)))
    }
}

impl Canvas for Logo {
    fn request(&self) -> Type {
        "turtle -> turtle".parse().expect("a type")
    }

    fn trace(&self, commands: &mut dyn Iterator<Item = Value>) -> Figure {
        turtle::trace(commands)
    }

    fn is_visible(&self, [x1, y1, x2, y2]: &Mark) -> bool {
        !((x2 - x1).abs() < 1e-9 && (y2 - y1).abs() < 1e-9)
    }

    fn role(&self, primitive: &str) -> Option<Role> {
        match primitive {
            "logo_forLoop" => Some(Role::Repeat),
            "logo_GETSET" => Some(Role::Restore),
            "logo_PT" => Some(Role::Hide),
            _ => None,
        }
    }

    fn write(&self, marks: &[Mark]) -> Option<Json> {
        let rounded = |segment: Mark| segment.map(|x| (x * DECIMALS).round() / DECIMALS + 0.0);
        let segments = Some(centred(marks)).filter(|segments| is_on_canvas(segments))?;
        Some(json!({"segments": segments.into_iter().map(rounded).collect::<Vec<_>>()}))
    }

    fn read(&self, output: &Json) -> Result<Vec<Mark>, String> {
        marks::read(output, "segments", "[x1, y1, x2, y2]", MAX_SEGMENTS)
    }

    fn target(&self, marks: &[Mark]) -> Result<Box<dyn Target>, String> {
        if !is_on_canvas(marks) {
            return Err(format!(
                "the drawing is off the canvas, where x and y go from 0 to {SIDE}"
            ));
        }
        if raster::is_blank(marks) {
            return Err("the drawing is blank".into());
        }
        Ok(Box::new(Drawing { segments: centred(marks), ..Drawing::default() }))
    }
}

/// A target. Its pixels decide what matches, and its lines guide the search. Both are built lazily.
#[derive(Default)]
struct Drawing {
    segments: Vec<Mark>,
    raster: OnceCell<Raster>,
    lines: OnceCell<Lines>,
}

impl Drawing {
    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.segments))
    }
}

impl Target for Drawing {
    fn parts(&self) -> usize {
        self.lines().parts
    }

    fn place(&self, marks: &[Mark]) -> Vec<Placement> {
        self.lines().place(marks)
    }

    fn is_made_by(&self, marks: &[Mark]) -> bool {
        let segments = centred(marks);
        is_on_canvas(&segments)
            && self.raster.get_or_init(|| Raster::of(&self.segments)).shows(&segments)
    }
}

fn segments_of(examples: &[Example]) -> Option<Vec<Mark>> {
    Some(centred(&Logo.read(&examples.first()?.output).ok()?))
}

/// Translates `segments` so that their bounding box is centred on the canvas.
fn centred(segments: &[Mark]) -> Vec<Mark> {
    let shift = [0, 1].map(|axis| {
        let ends = segments.iter().flat_map(|segment| [segment[axis], segment[axis + 2]]);
        (SIDE - marks::span(ends).iter().sum::<f64>()) / 2.0
    });
    segments.iter().map(|segment| std::array::from_fn(|i| segment[i] + shift[i % 2])).collect()
}

fn is_on_canvas(segments: &[Mark]) -> bool {
    segments.as_flattened().iter().all(|x| (-1e-9..=SIDE + 1e-9).contains(x))
}
