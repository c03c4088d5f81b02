//! Checking stored solutions again, since task files can be edited and primitives can change.

use dreamcoder_language::Beam;

use crate::Run;

impl Run {
    /// Drops the solutions that do not fit their tasks, and lists those in [`Self::outdated`].
    #[doc(hidden)]
    pub fn verify(&mut self) {
        let (model, trainer) = (&self.model, self.model.searcher().for_training());
        for (task, beam) in self.tasks.train.iter().zip(&mut self.beams) {
            let mut verified = Beam::new(task.request.clone());
            for stored in beam.solutions() {
                if let Some((_, now)) = trainer.finish(task, &stored.program) {
                    // The search may have filled the hole with a costlier constant; keep its score.
                    let log_likelihood = stored.log_likelihood.min(now);
                    verified.offer(stored.program.clone(), log_likelihood, &model.grammar);
                }
            }
            if verified.solutions().len() < beam.solutions().len() {
                self.outdated.push(task.name.clone());
            }
            *beam = verified;
        }

        let (tester, likelihood) = (model.searcher(), model.domain.likelihood());
        let results =
            self.test_results.iter_mut().flat_map(|test_results| &mut test_results.results);
        for (task, result) in self.tasks.test.iter().zip(results) {
            let Ok(solved) = result else { continue };
            if tester.finish(task, &solved.program).is_some() {
                let predictions = task.predictions(&solved.program, model.library());
                solved.is_correct = task.accepts(&predictions, &likelihood);
            } else {
                *result = Err("its stored program no longer fits it".to_owned());
                self.outdated.push(task.name.clone());
            }
        }
    }

    /// The names of the tasks that lost a stored solution when the run was opened.
    pub fn outdated(&self) -> &[String] {
        &self.outdated
    }
}
