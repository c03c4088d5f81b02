//! Programs sampled from the grammar, before learning and after.

use std::cmp::Reverse;
use std::collections::HashSet;

use dreamcoder_language::random;
use dreamcoder_learn::Imagination;
use rand::seq::IndexedRandom;
use serde::Serialize;

use super::affordable;
use super::calls::note;
use super::exhibit::{Exhibit, Look, Specimen};
use super::source::SourceText;
use crate::{Model, Run, Task};

const MAX_LEAVES: usize = 24;
const ATTEMPTS: usize = 25_000;
/// How many distinct dreams are sampled and how many are shown: as pictures, and as examples.
const PICTURED: [usize; 2] = [200, 24];
const LISTED: [usize; 2] = [30, 5];

#[derive(Serialize)]
pub struct Dreams {
    pub before: DreamSample,
    pub after: DreamSample,
    /// Whether dreams are ranked by inked pixels per leaf, rather than by distinct outputs.
    pub by_ink: bool,
}

#[derive(Serialize)]
pub struct DreamSample {
    pub shown: Vec<Specimen>,
    /// How many dreams the shown ones were chosen from.
    pub among: usize,
}

impl Dreams {
    pub fn of(run: &Run) -> Self {
        let by_ink = run.model().domain().painter().is_some();
        let [most, shown] = if by_ink { PICTURED } else { LISTED };
        let counts = [ATTEMPTS, most, shown].map(|count| affordable(count, run));
        let [before, after] = [&run.model().unlearned(), run.model()]
            .map(|model| DreamSample::of(model, &run.tasks().train, counts));
        Self { before, after, by_ink }
    }
}

impl DreamSample {
    fn of(model: &Model, tasks: &[Task], [attempts, most, shown]: [usize; 3]) -> Self {
        let (random, domain) = (&mut random(model.seed, &[]), model.domain());
        let (mut imagination, mut tried, mut seen) =
            (Imagination::new(model), HashSet::new(), HashSet::new());
        let dream = |_| {
            let source = tasks.choose(random)?;
            let (sketch, _) = model.grammar().sample(&source.request, MAX_LEAVES, random)?;
            tried.insert(sketch.clone()).then_some(())?;
            let (program, _) = imagination.fill(&sketch, source, random)?;
            let task = imagination.task(&program, source, random)?;
            let look = Look::of(&task, domain).filter(|look| seen.insert(look.key))?;
            let variety =
                || task.examples.iter().map(|case| &case.output).collect::<HashSet<_>>().len();
            Some(Specimen {
                source: SourceText::of(&sketch, &task.request, model.library()),
                note: note(&program, Some(&task.request), model),
                exhibit: Exhibit::of(&task.examples, domain),
                interest: look.ink.map_or_else(variety, |ink| 100 * ink / sketch.size()),
            })
        };
        let mut best = Vec::new();
        for dream in (0..attempts).filter_map(dream).take(most) {
            best.push(dream);
            best.sort_by_key(|dream: &Specimen| Reverse(dream.interest));
            best.truncate(shown);
        }
        Self { shown: best, among: seen.len() }
    }
}
