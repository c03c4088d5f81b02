//! Symbolic regression: formulas in one variable whose numbers are fitted.

mod plot;
mod tasks;

use std::sync::Arc;

use dreamcoder_language::eval::Hole;
use dreamcoder_language::{Example, Likelihood, Primitive, Task, TaskSets, Term, Type};
use dreamcoder_search::{Domain, Picture, Tuning};

use crate::paper::Paper;

/// The largest |x| and |y| that a graph shows.
const WINDOW: [f64; 2] = [5.0, 10.0];

/// The domain of polynomials and rational functions.
pub struct Regression;

impl Domain for Regression {
    fn name(&self) -> &str {
        "regression"
    }

    fn primitives(&self) -> Vec<Primitive> {
        let mut primitives = crate::named("+. *. /.", &crate::arithmetic::primitives());
        primitives
            .push(Primitive::with_hole("REAL", "real", Hole::Parameter, |_, [number]| number));
        primitives
    }

    fn likelihood(&self) -> Likelihood {
        crate::arithmetic::CLOSE_FIT
    }

    fn tuning(&self) -> Tuning {
        Tuning { structure_penalty: 1.0, ..Tuning::default() }
    }

    fn painter(&self) -> Option<fn(&Task) -> Picture> {
        Some(graph)
    }

    fn draw(&self, examples: &[Example]) -> Option<String> {
        plot::scatter(examples)
    }

    fn describe(&self, program: &Term, request: &Type) -> Option<String> {
        Some(crate::formula::of(program, request))
    }

    fn bundled_tasks(&self) -> TaskSets {
        tasks::generate()
    }

    fn paper(&self) -> Option<Arc<dyn Domain>> {
        Some(Arc::new(Paper::of(Self).within(0.05)))
    }
}

/// The network's input: a scatter plot, with each point spread over the four nearest pixels.
fn graph(task: &Task) -> Picture {
    let mut picture = Picture::default();
    let points = task
        .examples
        .iter()
        .filter_map(|example| Some([example.inputs.first()?.as_f64()?, -example.output.as_f64()?]));
    for point in points.filter(|point| (0..2).all(|axis| point[axis].abs() < WINDOW[axis])) {
        let [x, y] = [0, 1]
            .map(|axis| (point[axis] / WINDOW[axis] + 1.0) / 2.0 * (Picture::SIDE - 1) as f64);
        for (column, across) in [(x.floor(), 1.0 - x.fract()), (x.ceil(), x.fract())] {
            for (row, down) in [(y.floor(), 1.0 - y.fract()), (y.ceil(), y.fract())] {
                let pixel = &mut picture.0[row as usize][column as usize];
                *pixel = (*pixel + (across * down) as f32).min(1.0);
            }
        }
    }
    picture
}
