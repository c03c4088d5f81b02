//! Dream sleep: making fantasies, and training the network on them and on replays.

use dreamcoder_language::eval::Limits;
use dreamcoder_language::{Beam, Deadline, Example, Machine, Random, Task, Term, random};
use dreamcoder_recognition::{Lesson, Objective, Recognizer, Training};
use dreamcoder_search::{Budget, Outcome, Searcher};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::run::Session;
use crate::schedule::Purpose;
use crate::wake::Round;
use crate::{Cycle, Run};

/// Of the phase's time, at most this much goes to making fantasies.
const FANTASY_SHARE: f64 = 0.5;
const MAX_FANTASIES: usize = 5_000;
const MAX_TRAINING_STEPS: usize = 1_500;
/// A network learns all there is to learn from a few tasks in a few steps.
const STEPS_PER_REPLAY: usize = 30;
/// Where work is counted, one training step, and four fantasies, stand for this many candidates.
const CANDIDATES_PER_STEP: u64 = 10_000;

/// Samples from the prior are mostly tiny, so this share of fantasies vary a real solution instead.
const VARIATIONS: f64 = 0.7;
const MAX_LEAVES: usize = 16;
const EXAMPLES: usize = 12;
const ATTEMPTS: usize = 30;
const LIMITS: Limits = Limits { fuel: 20_000, length: 100 };
/// The candidates within which a fantasy's most probable program is looked for.
const SOLVING_STEPS: u64 = 1_500;

enum Job {
    Trained(Recognizer, Training),
    Searched((usize, Outcome)),
}

impl Run {
    pub(crate) fn dream(&mut self, session: &Session<'_>, deadline: &Deadline, cycle: &mut Cycle) {
        let (library, settings) = (self.model.library(), self.settings.network());
        let trusted = self.trusted_beams();
        let replays = self.tasks.train.iter().zip(&trusted);
        let replays: Vec<_> = replays
            .filter_map(|(task, beam)| Lesson::new(task, beam, library, settings.objective))
            .collect();
        let counted = self
            .plan
            .steps
            .map_or(usize::MAX, |steps| (steps / CANDIDATES_PER_STEP).clamp(20, 1_000) as usize);
        let steps = counted.min(STEPS_PER_REPLAY * (1 + replays.len())).min(MAX_TRAINING_STEPS);

        let (searcher, mut fantasies) = (self.model.searcher(), Vec::new());
        let budget = Budget {
            steps: Some(SOLVING_STEPS),
            patience: 0,
            ..self.budget(session, &deadline.share(FANTASY_SHARE))
        };
        let fantasy = |index| {
            self.fantasy(&trusted, &searcher, &budget, self.random(Purpose::Fantasy, index))
        };
        session
            .workers
            .run((4 * steps).min(MAX_FANTASIES), fantasy, |_, lesson| fantasies.extend(lesson));
        cycle.fantasies = fantasies.len();

        // Training takes one thread. The others search without the network, which may be mistaken
        // about just the tasks that are still open.
        let mut open = self.open_tasks();
        open.shuffle(&mut self.random(Purpose::Batch, 0));
        open.truncate(1 + self.settings.batch / 8);
        let round = Round::new(
            self,
            &open,
            false,
            session.workers.threads() - 1,
            self.budget(session, deadline),
        );
        let job = |job: usize| match job.checked_sub(1) {
            Some(job) => Job::Searched(round.search(job)),
            None => {
                let random = &mut self.random(Purpose::Training, 0);
                let recognizer = self.model.recognizer.clone();
                let mut recognizer =
                    recognizer.unwrap_or_else(|| Recognizer::new(library, settings, random));
                let training = recognizer.train(
                    &self.model.grammar,
                    [&replays, &fantasies],
                    steps,
                    deadline,
                    random,
                );
                Job::Trained(recognizer, training)
            }
        };
        let (mut found, mut trained) = (Vec::new(), None);
        session.workers.run(1 + round.len(), job, |_, job| match job {
            Job::Trained(recognizer, training) => trained = Some((recognizer, training)),
            Job::Searched(outcome) => found.push(outcome),
        });
        (self.model.recognizer, cycle.training) = trained.unzip();
        self.absorb(found, cycle);
    }

    /// A made-up task: a program from the library, run on the inputs of a real task.
    fn fantasy(
        &self,
        trusted: &[Beam],
        searcher: &Searcher,
        budget: &Budget,
        mut random: Random,
    ) -> Option<Lesson> {
        let (model, objective) = (&self.model, self.settings.network().objective);
        let mut machine =
            (!budget.deadline.has_passed()).then(|| Machine::new(model.library(), LIMITS))?;
        let is_variation = random.random_bool(VARIATIONS);
        let (task, program) =
            (0..ATTEMPTS).take_while(|_| !budget.deadline.has_passed()).find_map(|_| {
                let source = self.tasks.train.choose(&mut random)?;
                let program = match trusted.choose(&mut random)?.best().filter(|_| is_variation) {
                    Some(solution) => model.grammar.vary(
                        &solution.program,
                        &source.request,
                        MAX_LEAVES / 4,
                        &mut random,
                    )?,
                    None => model.grammar.sample(&source.request, MAX_LEAVES, &mut random)?.0,
                };
                Some((imagine(&program, source, &mut machine, &mut random)?, program))
            })?;

        let mut beam = Beam::new(task.request.clone());
        if objective == Objective::Map {
            beam = searcher.search(&task, &model.grammar, budget, model.seed).beam;
        }
        beam.offer(program, 0.0, &model.grammar);
        Lesson::new(&task, &beam, model.library(), objective)
    }

    fn random(&self, purpose: Purpose, index: usize) -> Random {
        random(self.settings.seed, &[purpose as u64, self.cycles.len() as u64, index as u64])
    }
}

/// The task that `program` makes of the inputs of `source`, unless it often fails or says nothing.
fn imagine(
    program: &Term,
    source: &Task,
    machine: &mut Machine<'_>,
    random: &mut Random,
) -> Option<Task> {
    let (mut examples, mut failures) = (Vec::new(), 0);
    for Example { inputs, .. } in source.examples.sample(random, EXAMPLES) {
        match machine.run_on_json(program, &source.request, inputs).ok()? {
            Some(output) => examples.push(Example { inputs: inputs.clone(), output }),
            None if failures < EXAMPLES / 4 => failures += 1,
            None => return None,
        }
    }
    let first = examples.first()?;
    let is_constant =
        examples.iter().all(|example| example.output == first.output) && !first.inputs.is_empty();
    let is_identity = examples.iter().all(|example| example.inputs.contains(&example.output));
    let task =
        Task { name: String::new(), request: source.request.clone(), examples, test: Vec::new() };
    (!is_constant && !is_identity).then_some(task)
}
