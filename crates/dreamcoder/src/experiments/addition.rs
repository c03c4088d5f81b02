//! Figure 6 of *DreamCoder* (Ellis et al., 2021): only a bigram network trained on the MAP
//! objective learns to break symmetries, and so writes each number as one canonical sum.

use std::sync::Arc;

use dreamcoder_language::eval::Limits;
use dreamcoder_language::{Beam, Deadline, Random, random};
use dreamcoder_recognition::{Recognizer, TrainingExample};
use dreamcoder_search::{Budget, Searcher};
use rand::seq::IndexedRandom;
use serde::Serialize;

use super::Setup;
use crate::domains::List;
use crate::language::{Grammar, Machine};
use crate::recognition::{self, Objective, Output};
use crate::{Domain, Error, Example, Likelihood, Primitive, Strategy, Task, Term, Type};

/// The tasks are the numbers below this.
const NUMBERS: usize = 8;
const MAX_LEAVES: usize = 41;
/// Samples from the prior. Many are needed, since few evaluate to a large number.
const DRAWS: usize = 200_000;
const FANTASIES: usize = 2_000;
const TRAINING_STEPS: usize = 600;
const SAMPLES: usize = 500;

/// Statistics of the programs that four networks sample, after training on fantasies alone.
#[derive(Clone, Debug, Serialize)]
pub struct Addition {
    /// One for each kind of grammar and each objective.
    pub regimes: Vec<Regime>,
}

/// Statistics of one network's samples, spread evenly over the target numbers.
#[derive(Clone, Debug, Serialize)]
pub struct Regime {
    /// How it was trained.
    #[serde(flatten)]
    pub settings: recognition::Settings,
    /// The share of nested sums that are on the more common side, left or right.
    pub leaning: f64,
    /// The share of all sums that add 0.
    pub adding_zero: f64,
    /// The share of samples for the number 0 that are just `0`.
    pub saying_zero: f64,
    /// The first few samples.
    pub samples: Vec<String>,
}

struct AdditionDomain;

impl Domain for AdditionDomain {
    fn name(&self) -> &str {
        "sums"
    }

    fn primitives(&self) -> Vec<Primitive> {
        List.primitives().into_iter().filter(|p| ["+", "0", "1"].contains(&p.name())).collect()
    }
}

impl Addition {
    /// Runs the experiment. Here `setup.steps` counts training steps.
    pub fn run(setup: &Setup<'_>) -> Result<Self, Error> {
        let prior =
            Grammar::uniform(Arc::new(AdditionDomain.library().expect("its names are distinct")));
        let (random, mut regimes) = (&mut random(setup.seed, &[]), Vec::new());
        let steps = setup.steps.map_or(TRAINING_STEPS, |steps| steps as usize);
        let deadline = Deadline::on(&setup.resources.interrupt);
        for objective in [Objective::Posterior, Objective::Map] {
            let fantasies = fantasies(&prior, objective, random);
            for output in [Output::Unigram, Output::Bigram] {
                let settings = recognition::Settings { output, objective };
                let mut network =
                    Recognizer::new(&AdditionDomain, prior.library(), settings, random);
                network.train(&prior, [&[], &fantasies], steps, &deadline, random);
                regimes.push(Regime::of(&network, &prior, random));
            }
        }
        if deadline.has_passed() { Err(Error::Interrupted) } else { Ok(Self { regimes }) }
    }
}

impl Regime {
    fn of(network: &Recognizer, prior: &Grammar, random: &mut Random) -> Self {
        let guides: Vec<_> =
            (0..NUMBERS).map(|n| network.predict(&task(n), &AdditionDomain, prior)).collect();
        let mut sample = |guide: &Grammar| {
            (0..100).find_map(|_| Some(guide.sample(&Type::int(), MAX_LEAVES, random)?.0))
        };
        let samples: Vec<_> = guides.iter().cycle().take(SAMPLES).filter_map(&mut sample).collect();
        let zeros = (0..SAMPLES).filter(|_| sample(&guides[0]).is_some_and(|term| is_zero(&term)));

        let mut sums = Vec::new();
        samples.iter().for_each(|sample| collect_sums(sample, &mut sums));
        let count = |holds: &dyn Fn(&[Term]) -> bool| sums.iter().filter(|sum| holds(sum)).count();
        let [left, right] = [0, 1].map(|side| count(&|sum| sum[side].size() > 1));
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        Self {
            settings: network.settings(),
            leaning: share(left.max(right), left + right),
            adding_zero: share(count(&|sum| sum.iter().any(is_zero)), sums.len()),
            saying_zero: share(zeros.count(), SAMPLES),
            samples: samples.iter().step_by(2).take(3).map(Term::to_string).collect(),
        }
    }
}

fn task(number: usize) -> Task {
    Task::unchecked(Type::int(), vec![Example { inputs: Vec::new(), output: number.into() }])
}

/// A sample from the prior that evaluates to n is a sample from the posterior for the task n.
fn fantasies(prior: &Grammar, objective: Objective, random: &mut Random) -> Vec<TrainingExample> {
    let (library, mut giving) = (prior.library(), vec![Vec::new(); NUMBERS]);
    let mut machine = Machine::new(library, Limits::GENEROUS);
    for (program, _) in (0..DRAWS).filter_map(|_| prior.sample(&Type::int(), MAX_LEAVES, random)) {
        let number = machine.with_compiled(&program, |machine, node| machine.run(node, &[]));
        giving
            .get_mut(number.as_int() as usize)
            .into_iter()
            .for_each(|all| all.push(program.clone()));
    }
    let searcher = Searcher::new(prior.clone(), Likelihood::Exact, Strategy::TopDown);
    let budget = Budget { min_work: 0, ..Budget::default() };
    let best = |number| searcher.search(&task(number), prior, &budget, 0).beam;
    let best: Vec<_> = (0..NUMBERS).filter(|_| objective == Objective::Map).map(best).collect();
    let fantasy = |number: usize| {
        let mut beam = best.get(number).cloned().unwrap_or_else(|| Beam::new(Type::int()));
        beam.offer(giving[number].choose(random)?.clone(), 0.0, prior);
        TrainingExample::new(&task(number), &AdditionDomain, &beam, library, objective)
    };
    (0..NUMBERS).cycle().take(FANTASIES).filter_map(fantasy).collect()
}

fn collect_sums<'a>(term: &'a Term, sums: &mut Vec<&'a [Term]>) {
    if let (_, operands @ [_, _]) = term.spine() {
        sums.push(operands);
        operands.iter().for_each(|operand| collect_sums(operand, sums));
    }
}

fn is_zero(term: &Term) -> bool {
    matches!(term, Term::Primitive(primitive) if primitive.name() == "0")
}
