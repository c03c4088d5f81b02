//! Dream sleep: training the network on replays and fantasies.

use dreamcoder_language::{Deadline, Random, random};
use dreamcoder_recognition::{Recognizer, Training, TrainingExample};
use dreamcoder_search::{Budget, Outcome};
use rand::seq::SliceRandom;

use crate::run::Session;
use crate::schedule::Purpose;
use crate::wake::Round;
use crate::{Cycle, Run};

/// Of the phase's time, at most this much goes to making fantasies.
const FANTASY_SHARE: f64 = 0.5;
const MAX_FANTASIES: usize = 5_000;
const MAX_TRAINING_STEPS: usize = 1_500;
/// Training steps are capped at this many per replay, since few tasks need few steps.
const STEPS_PER_REPLAY: usize = 30;
/// With a budget in steps, each this many candidates buy one training step and four fantasies.
const CANDIDATES_PER_STEP: u64 = 10_000;

enum DreamResult {
    Trained(Recognizer, Training),
    Searched((usize, Outcome)),
}

impl Run {
    pub(crate) fn dream(&mut self, session: &Session<'_>, deadline: &Deadline, cycle: &mut Cycle) {
        let (library, settings) = (self.model.library(), self.settings.network());
        let learns_from_solutions = self.settings.method.learns_from_solutions();
        let trusted = self.trusted_beams();
        let trusted: Vec<_> =
            trusted.iter().map(|beam| beam.filter(|_| learns_from_solutions)).collect();
        let replays = self.tasks.train.iter().zip(&trusted);
        let replays: Vec<_> = replays
            .filter_map(|(task, beam)| {
                TrainingExample::new(task, self.model.domain(), beam, library, settings.objective)
            })
            .collect();
        let counted = self
            .plan
            .steps
            .map_or(usize::MAX, |steps| (steps / CANDIDATES_PER_STEP).clamp(20, 1_000) as usize);
        let steps = match learns_from_solutions {
            true => counted.min(STEPS_PER_REPLAY * (1 + replays.len())).min(MAX_TRAINING_STEPS),
            false => counted.min(MAX_TRAINING_STEPS),
        };

        let (searcher, mut fantasies) = (self.model.searcher().following_guide(), Vec::new());
        let budget = Budget {
            steps: Some(self.model.domain().portfolio().dream_steps),
            min_work: 0,
            ..self.budget(session, &deadline.share(FANTASY_SHARE))
        };
        let fantasy = |index| {
            self.fantasy(&trusted, &searcher, &budget, self.random(Purpose::Fantasy, index))
        };
        session
            .workers
            .run((4 * steps).min(MAX_FANTASIES), fantasy, |_, example| fantasies.extend(example));
        cycle.fantasies = fantasies.len();

        // Training takes one thread. The others search open tasks under the prior alone, since
        // those may be the very tasks on which the network is wrong.
        let mut open = self.open_tasks();
        open.shuffle(&mut self.random(Purpose::Batch, 0));
        open.truncate(if learns_from_solutions { 1 + self.settings.batch / 8 } else { 0 });
        let workers = session.workers.for_searches(session.length.is_some());
        let round =
            Round::new(self, &open, false, workers.threads() - 1, self.budget(session, deadline));
        let job = |job: usize| match job.checked_sub(1) {
            Some(job) => DreamResult::Searched(round.search(job)),
            None => {
                let random = &mut self.random(Purpose::Training, 0);
                let recognizer = self.model.recognizer.clone();
                let mut recognizer = recognizer.unwrap_or_else(|| {
                    Recognizer::new(self.model.domain(), library, settings, random)
                });
                let training = recognizer.train(
                    &self.model.grammar,
                    [&replays, &fantasies],
                    steps,
                    deadline,
                    random,
                );
                DreamResult::Trained(recognizer, training)
            }
        };
        let (mut found, mut trained) = (Vec::new(), None);
        workers.run(1 + round.len(), job, |_, job| match job {
            DreamResult::Trained(recognizer, training) => trained = Some((recognizer, training)),
            DreamResult::Searched(outcome) => found.push(outcome),
        });
        (self.model.recognizer, cycle.training) = trained.unzip();
        self.absorb(found, cycle);
    }

    fn random(&self, purpose: Purpose, index: usize) -> Random {
        random(self.settings.seed, &[purpose as u64, self.cycles.len() as u64, index as u64])
    }
}
