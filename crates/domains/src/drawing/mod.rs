//! What the drawing domains (LOGO and towers) share: the canvas, likelihood and synthesizer.

mod canvas;
pub(crate) mod marks;
mod search;

pub use canvas::{Canvas, Figure, Mark, Parts, Placement, Pose, Role, Target};
pub use search::DrawingSearch;

use std::sync::Arc;

use dreamcoder_language::task::Obstacle;
use dreamcoder_language::{
    Example, Json, Likelihood, OutputModel, OutputScorer, Random, Task, Type, Value,
};

/// A drawing has no inputs to scale its fuel by, so it gets `DRAWING_FUEL + FUEL_PER_MARK * marks`.
const DRAWING_FUEL: u64 = 2_000;
const FUEL_PER_MARK: u64 = 20;
const MARK_WORK: u64 = 100;

/// The all-or-nothing likelihood: a program fits if its drawing on `canvas` reproduces the output.
pub(crate) fn likelihood(canvas: &'static dyn Canvas) -> Likelihood {
    Likelihood::Custom(Arc::new(Drawn(canvas)))
}

struct Drawn(&'static dyn Canvas);

impl Drawn {
    fn marks(&self, result: &Json) -> Option<Vec<Mark>> {
        let mut commands =
            result.as_array()?.iter().map_while(|word| word.as_i64().map(Value::int));
        Some(self.0.trace(&mut commands).marks)
    }
}

impl OutputModel for Drawn {
    fn request(&self) -> Type {
        self.0.request()
    }

    fn check(&self, output: &Json) -> Result<(), String> {
        self.0.read(output).map(drop)
    }

    fn scorer(&self, output: &Json) -> OutputScorer {
        let (canvas, target) = (self.0, self.0.target_of(output).ok());
        Box::new(move |commands, heap, work| {
            let marks = canvas.trace(&mut heap.elements(commands)).marks;
            *work += MARK_WORK * marks.len() as u64;
            target.as_ref()?.is_made_by(&marks).then_some(0.0)
        })
    }

    fn sample(&self, result: &Json, _: &mut Random) -> Option<Json> {
        let marks =
            self.marks(result).filter(|marks| marks.iter().any(|mark| self.0.is_visible(mark)))?;
        self.0.write(&marks).filter(|output| self.check(output).is_ok())
    }

    /// Null if the drawing does not fit on the canvas.
    fn show(&self, result: &Json) -> Json {
        self.marks(result).and_then(|marks| self.0.write(&marks)).into()
    }

    fn obstacle(&self, task: &Task, _: &[String]) -> Option<Obstacle> {
        let (first, others) = task.examples.split_first()?;
        let target = match self.0.target_of(&first.output) {
            Ok(target) => target,
            Err(reason) => return Some(Obstacle::Impossible(reason)),
        };
        let differs = |other: &Example| {
            !self.0.read(&other.output).is_ok_and(|marks| target.is_made_by(&marks))
        };
        Some(Obstacle::Contradiction(1, others.iter().position(differs)? + 2))
    }

    fn fuel(&self, output: &Json) -> Option<u64> {
        Some(
            DRAWING_FUEL
                + FUEL_PER_MARK * self.0.read(output).map_or(0, |marks| marks.len() as u64),
        )
    }
}
