//! Towers: blocks that a hand drops as it moves to and fro.

mod building;
mod hand;
mod tasks;

use std::sync::Arc;

use dreamcoder_language::{Example, Json, Likelihood, Primitive, Task, TaskSets, Type, Value};
use dreamcoder_search::{Domain, Picture, Portfolio};
use serde_json::json;
use svg::node::element::{Group, Rectangle};

use crate::drawing::marks::{self, span};
use crate::drawing::{self, Canvas, DrawingSearch, Figure, Mark, Role, Target};
use crate::paper::Paper;
use building::Building;
use hand::{SIZES, Skyline};

pub use hand::absolute_moves;

const MAX_BLOCKS: usize = 1_000;
/// No coordinate or size is beyond this.
const MAX_EXTENT: f64 = 100_000.0;
/// The width and height that a picture shows at least.
const WINDOW: f64 = 32.0;

/// The domain of block towers.
pub struct Tower;

impl Domain for Tower {
    fn name(&self) -> &str {
        "tower"
    }

    fn primitives(&self) -> Vec<Primitive> {
        hand::primitives()
    }

    fn likelihood(&self) -> Likelihood {
        drawing::likelihood(&Self)
    }

    fn portfolio(&self) -> Portfolio {
        DrawingSearch::new(&Self).portfolio()
    }

    fn continuation(&self) -> Option<Type> {
        Some(Type::named("tower", Vec::new()))
    }

    fn painter(&self) -> Option<fn(&Task) -> Picture> {
        Some(paint)
    }

    fn draw(&self, examples: &[Example]) -> Option<String> {
        let blocks = self.read(&examples.first()?.output).ok()?;
        let ([left, bottom], side) = frame(&blocks, WINDOW);
        let (margin, side) = ((side / 16.0).ceil(), side + 2.0 * (side / 16.0).ceil());
        let rectangle = |[x, y, width, height]: Mark, colour| {
            let corner = Rectangle::new().set("x", x).set("y", y);
            corner.set("width", width).set("height", height).set("fill", colour)
        };
        let floor = side - margin + bottom;
        let wall = blocks.iter().fold(Group::new(), |wall, &[x, y, width, height]| {
            let corner = [x - width / 2.0 - left + margin, floor - y - height / 2.0];
            let colour = if width > height { "#e07a4f" } else { "#3f7cac" };
            wall.add(rectangle([corner[0], corner[1], width, height], colour))
        });
        let document = svg::Document::new()
            .set("viewBox", (0, 0, side, side))
            .add(rectangle([0.0, 0.0, side, side], "#fff"))
            .add(rectangle([0.0, floor, side, side - floor], "#e4e0d8"))
            .add(wall.set("stroke", "#fff").set("stroke-width", 0.25));
        Some(document.to_string())
    }

    fn bundled_tasks(&self) -> TaskSets {
        marks::tasks(self, tasks::programs())
    }

    fn paper(&self) -> Option<Arc<dyn Domain>> {
        Some(Arc::new(Paper::of(Self)))
    }
}

impl Canvas for Tower {
    fn request(&self) -> Type {
        "tower -> tower".parse().expect("a type")
    }

    fn trace(&self, commands: &mut dyn Iterator<Item = Value>) -> Figure {
        hand::trace(commands)
    }

    fn role(&self, primitive: &str) -> Option<Role> {
        match primitive {
            "tower_loopM" => Some(Role::Repeat),
            "tower_embed" => Some(Role::Restore),
            _ => None,
        }
    }

    fn write(&self, marks: &[Mark]) -> Option<Json> {
        Some(json!({"blocks": building::standard(marks)}))
    }

    fn read(&self, output: &Json) -> Result<Vec<Mark>, String> {
        let blocks = match output.get("plan").filter(|_| output.get("blocks").is_none()) {
            Some(plan) => dropped(plan)?,
            None => marks::read(output, "blocks", "[x, y, width, height]", MAX_BLOCKS)?,
        };
        let is_wrong = |block: &Mark| {
            block.iter().any(|x| x.abs() > MAX_EXTENT) || block[2..].iter().any(|&size| size <= 0.0)
        };
        match blocks.iter().position(is_wrong) {
            Some(wrong) => Err(format!(
                "block {} needs a size above 0, and no number beyond {MAX_EXTENT}",
                wrong + 1
            )),
            None => Ok(blocks),
        }
    }

    fn target(&self, marks: &[Mark]) -> Result<Box<dyn Target>, String> {
        Ok(Box::new(Building::of(marks)?))
    }
}

/// Drops the blocks of a plan in the original's format, and returns where they land.
fn dropped(plan: &Json) -> Result<Vec<Mark>, String> {
    if plan.as_array().is_some_and(|blocks| blocks.len() > MAX_BLOCKS) {
        return Err(format!("it has more than {MAX_BLOCKS} blocks"));
    }
    let plan: Vec<[f64; 3]> = serde_json::from_value(plan.clone())
        .map_err(|_| "expected {\"plan\": [[x, width, height], ...]}")?;
    let mut skyline = Skyline::default();
    let drop = |[x, width, height]: [f64; 3]| match SIZES.contains(&[width, height]) {
        true => skyline.drop(x, [width, height]),
        // No program can build a block of this size, so its position does not matter.
        false => [x, height / 2.0, width, height],
    };
    Ok(plan.into_iter().map(drop).collect())
}

/// The lower left corner and the side of a square around `blocks` and the floor.
fn frame(blocks: &[Mark], least: f64) -> ([f64; 2], f64) {
    let [across, up] = [0, 1].map(|axis| {
        let edges =
            blocks.iter().flat_map(|b| [-0.5, 0.5].map(|half| b[axis] + half * b[axis + 2]));
        span(edges.chain((axis == 1 || blocks.is_empty()).then_some(0.0)))
    });
    let side = least.max(across[1] - across[0]).max(up[1] - up[0]);
    ([((across[0] + across[1] - side) / 2.0).floor(), up[0]], side)
}

/// The network's input: two units per pixel, or more if needed to fit. Flat blocks are darker.
fn paint(task: &Task) -> Picture {
    let blocks = task.examples.first().and_then(|example| Tower.read(&example.output).ok());
    let (blocks, mut picture) = (blocks.unwrap_or_default(), Picture::default());
    let (corner, side) = frame(&blocks, 2.0 * Picture::SIDE as f64);
    for block in &blocks {
        let [across, up] = [0, 1].map(|axis| {
            let [low, high] = [-0.5, 0.5].map(|half| {
                (block[axis] + half * block[axis + 2] - corner[axis]) / side * Picture::SIDE as f64
            });
            let pixels = low as usize..(high.ceil() as usize).min(Picture::SIDE);
            pixels.map(move |at| (at, high.min(at as f64 + 1.0) - low.max(at as f64)))
        });
        let shade = if block[2] > block[3] { 1.0 } else { 0.5 };
        for (row, height) in up {
            for (column, width) in across.clone() {
                let pixel = &mut picture.0[Picture::SIDE - 1 - row][column];
                *pixel = (*pixel + (shade * width * height) as f32).min(1.0);
            }
        }
    }
    picture
}
