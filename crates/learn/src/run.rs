//! The state of learning, and the cycle that advances it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use dreamcoder_abstraction::{Compressor, Refactoring, memorize, reestimate};
use dreamcoder_language::grammar::LibraryError;
use dreamcoder_language::task::{Evidence, Obstacle};
use dreamcoder_language::{Beam, Deadline, Grammar, Library, Solution, TaskSets, Term};
use dreamcoder_recognition::HAS_NETWORK;
use dreamcoder_search::{Domain, Failure, StoppingRule};

use crate::model::finish;
use crate::workers::Workers;
use crate::{
    Cluster, Cycle, Error, Event, Folder, Method, Model, Phase, Plan, Resources, Settings, Solved,
    TestResults, Validation, schedule,
};

/// The shares of a cycle's time for waking, for abstraction (at most), and for dreaming.
const WAKE_SHARE: f64 = 0.55;
const ABSTRACTION_SHARE: f64 = 0.3;
const DREAM_SHARE: f64 = 0.3;
/// The wake share for a sequence model, which learns nothing from waking; it only measures.
const DECODING_SHARE: f64 = 0.05;
/// With all tasks solved, this many cycles without a change to the library end a run.
const SETTLED_CYCLES: usize = 3;
/// The sleep phases use a solution only after `SHORT_LOOK * effort` candidates for its task, where
/// `effort` is what the [stopping rule](StoppingRule) asks for at its description length.
const SHORT_LOOK: f64 = 10_000.0;
/// The memory per bigram weight, over the network, its optimiser, copies and predictions.
const BYTES_PER_WEIGHT: usize = 150;

/// A model, the tasks that it learns from, and all that it has found so far.
#[derive(Clone)]
pub struct Run {
    pub(crate) model: Model,
    pub(crate) settings: Settings,
    pub(crate) plan: Plan,
    pub(crate) tasks: Arc<TaskSets>,
    pub(crate) beams: Vec<Beam>,
    /// The candidates tried for each training task.
    pub(crate) tried: Vec<u64>,
    pub(crate) cycles: Vec<Cycle>,
    pub(crate) validation: Option<Validation>,
    pub(crate) test_results: Option<TestResults>,
    /// The tasks whose stored solutions did not fit them when the run was opened.
    pub(crate) outdated: Vec<String>,
    stopping: StoppingRule,
    /// For each training task: its evidence, and why it is unsolvable, if it is.
    facts: Arc<[(Evidence, Option<Obstacle>)]>,
}

/// What the phases of a cycle work with.
pub(crate) struct Session<'a> {
    pub workers: &'a Workers,
    pub deadline: &'a Deadline,
    /// The time for the cycle, unless it is counted in steps.
    pub length: Option<Duration>,
    /// The time before the deadline that the phases leave for the validation.
    pub reserved: Duration,
    pub observe: &'a mut dyn FnMut(Event<'_>),
}

impl Session<'_> {
    /// The end of a phase that begins now and has `share` of the cycle.
    pub fn phase_end(&self, share: f64) -> Deadline {
        let left = self.deadline.remaining().map(|time| time.saturating_sub(self.reserved));
        let time = self.length.map(|length| length.mul_f64(share)).into_iter().chain(left).min();
        self.deadline.within(time.unwrap_or(Duration::MAX))
    }
}

impl Run {
    /// A run that has learned nothing yet.
    pub fn new(
        domain: Arc<dyn Domain>,
        tasks: TaskSets,
        settings: Settings,
    ) -> Result<Self, LibraryError> {
        let model = Model { strategy: settings.search, seed: settings.seed, ..Model::new(domain)? };
        Ok(Self::around(model, tasks, settings))
    }

    pub(crate) fn around(model: Model, tasks: TaskSets, settings: Settings) -> Self {
        let beams = tasks.train.iter().map(|task| Beam::new(task.request.clone())).collect();
        let likelihood = model.domain.likelihood();
        let facts = tasks
            .train
            .iter()
            .map(|task| {
                (
                    task.evidence(model.library(), &likelihood),
                    task.obstacle(model.library(), &likelihood),
                )
            })
            .collect();
        let tried = vec![0; tasks.train.len()];
        Self {
            stopping: model.domain.portfolio().stopping,
            model,
            settings,
            plan: Plan::default(),
            tasks: Arc::new(tasks),
            beams,
            tried,
            cycles: Vec::new(),
            validation: None,
            test_results: None,
            outdated: Vec::new(),
            facts,
        }
    }

    /// Starts this new run from the inventions and weights of `grammar`.
    pub fn starting_from(self, grammar: Grammar) -> Self {
        Self { model: self.model.with_grammar(grammar), ..self }
    }

    /// Runs cycles until `plan` is fulfilled, saving to `folder` at the start and after each.
    pub fn learn(
        &mut self,
        plan: Plan,
        resources: &Resources,
        folder: Option<&Folder>,
        mut observe: impl FnMut(Event<'_>),
    ) -> Result<(), Error> {
        if self.settings.method.dreams() && !HAS_NETWORK {
            return Err(Error::NoNetwork);
        }
        let library = self.model.library();
        let needed = BYTES_PER_WEIGHT * library.slots() * library.heads();
        if self.settings.method.dreams() && needed > resources.total_memory() {
            return Err(Error::Memory(needed));
        }
        self.plan = plan;
        // The wait for a first worker is not learning time.
        self.model.cluster.iter().for_each(|cluster| _ = cluster.slots());
        let time_left = plan
            .seconds
            .and_then(|total| Duration::try_from_secs_f64((total - self.seconds()).max(0.0)).ok());
        let deadline =
            Deadline::on(&resources.interrupt).within(time_left.unwrap_or(Duration::MAX));
        let workers = Workers::new(
            resources,
            &self.model,
            self.tasks.train.iter().chain(&self.tasks.test),
            plan.steps.is_some(),
        )?;
        folder.map_or(Ok(()), |folder| folder.save(self))?;

        let mut reserved = Duration::ZERO;
        while let Some(length) = schedule::next_cycle(&plan, &self.cycles, reserved)
            && (plan.iterations.is_some() || !self.has_settled())
            && deadline.remaining() != Some(Duration::ZERO)
        {
            let length = plan.steps.is_none().then_some(length);
            let mut next = self.clone();
            let (workers, deadline, observe) = (&workers, &deadline, &mut observe);
            let mut session = Session { workers, deadline, length, reserved, observe };
            next.cycle(&mut session);
            reserved = session.reserved;
            if resources.interrupt.is_raised() {
                return Err(Error::Interrupted);
            }
            *self = next;
            folder.map_or(Ok(()), |folder| folder.save(self))?;
            observe(Event::Completed(self, &self.cycles[self.cycles.len() - 1]));
        }
        Ok(())
    }

    /// What has been learned.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Sends its searches to `cluster` from now on, or to none. The sleeps stay on this computer.
    pub fn use_cluster(&mut self, cluster: Option<Arc<dyn Cluster>>) {
        self.model.cluster = cluster;
    }

    /// The run's settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The plan most recently given to `learn`.
    pub fn plan(&self) -> Plan {
        self.plan
    }

    /// The training and test tasks.
    pub fn tasks(&self) -> &TaskSets {
        &self.tasks
    }

    /// The solutions of each training task.
    #[doc(hidden)]
    pub fn beams(&self) -> &[Beam] {
        &self.beams
    }

    /// The best program of the training task at this position, with its holes filled.
    pub fn solution(&self, task: usize) -> Option<Term> {
        self.result(task).ok().map(|solved| solved.program)
    }

    /// The solution of the training task at this position, or the reason that it has none.
    pub fn result(&self, position: usize) -> Result<Solved, String> {
        let (searcher, task) = (self.model.searcher(), &self.tasks.train[position]);
        let best = self.beams[position]
            .solutions()
            .iter()
            .find_map(|solution| Some((solution, finish(&searcher, task, &solution.program)?)));
        let (best, program) = best.ok_or_else(|| match self.failure(position) {
            Some(failure) => failure.to_string(),
            None => "its stored programs do not fit it".to_owned(),
        })?;
        Ok(Solved {
            sketch: best.program.clone(),
            program,
            log_likelihood: Some(best.log_likelihood),
            is_doubtful: self.is_doubtful(position),
            is_correct: None,
        })
    }

    /// The brief test that follows each cycle, once there have been test tasks and a cycle.
    #[doc(hidden)]
    pub fn validation(&self) -> Option<Validation> {
        self.validation
    }

    /// The record of each cycle so far.
    pub fn cycles(&self) -> &[Cycle] {
        &self.cycles
    }

    /// The wall time of all cycles so far.
    pub fn seconds(&self) -> f64 {
        self.cycles.iter().map(Cycle::seconds).sum()
    }

    /// How many training tasks have a solution.
    pub fn solved(&self) -> usize {
        self.beams.iter().filter_map(Beam::best).count()
    }

    /// Why the training task at this position has no solution, if it has none.
    pub fn failure(&self, task: usize) -> Option<Failure> {
        let out_of_budget = match self.plan.steps {
            Some(_) => Failure::OutOfSteps(self.tried[task]),
            None => Failure::OutOfTime(self.tried[task]),
        };
        let failure = self.facts[task].1.clone().map_or(out_of_budget, Failure::from);
        self.beams[task].best().is_none().then_some(failure)
    }

    /// Whether the training task at this position has solutions, but only doubtful ones.
    pub fn is_doubtful(&self, task: usize) -> bool {
        let solutions = self.beams[task].solutions();
        !solutions.is_empty()
            && solutions.iter().all(|solution| solution.is_doubtful(self.facts[task].0))
    }

    /// The training tasks that could have a trusted solution and have none.
    pub(crate) fn open_tasks(&self) -> Vec<usize> {
        let is_open = |&task: &usize| self.facts[task].1.is_none() && !self.is_trusted(task);
        (0..self.beams.len()).filter(is_open).collect()
    }

    /// Whether a training task has a trusted solution.
    pub(crate) fn is_trusted(&self, task: usize) -> bool {
        self.beams[task].solutions().iter().any(|solution| self.trusts(task, solution))
    }

    /// The trusted solutions of each training task. The sleep phases use only these.
    pub(crate) fn trusted_beams(&self) -> Vec<Beam> {
        let beams = self.beams.iter().enumerate();
        beams.map(|(task, beam)| beam.filter(|solution| self.trusts(task, solution))).collect()
    }

    /// A solution is trusted if it is not doubtful and its task was searched enough. Inventions
    /// made from a needlessly long solution would make it cheap, and so entrench it.
    fn trusts(&self, task: usize, solution: &Solution) -> bool {
        let effort = self.stopping.effort_for(-solution.log_joint());
        !solution.is_doubtful(self.facts[task].0) && self.tried[task] as f64 >= SHORT_LOOK * effort
    }

    fn cycle(&mut self, session: &mut Session<'_>) {
        let (number, method) = (self.cycles.len() + 1, self.settings.method);
        let (mut cycle, mut clock) = (Cycle::default(), Instant::now());
        let mut lap = || std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64();

        (session.observe)(Event::Began(number, Phase::Wake));
        self.test_results = None;
        self.set_validation(session);
        session.reserved = self.validation_time(session);
        let setting_seconds = self.validation.map_or(0.0, |_| lap());

        let [waking, dreaming] = match method {
            Method::Robustfill => [DECODING_SHARE, 1.0 - DECODING_SHARE],
            _ if method.dreams() => [WAKE_SHARE, DREAM_SHARE],
            _ => [WAKE_SHARE + DREAM_SHARE, 0.0],
        };
        if method != Method::Robustfill || self.model.recognizer.is_some() {
            self.wake(session, &session.phase_end(waking), &mut cycle);
        }
        cycle.wake_seconds = lap();

        if method.learns_from_solutions() {
            (session.observe)(Event::Began(number, Phase::Abstraction));
            self.abstraction(session, &mut cycle);
            cycle.abstraction_seconds = lap();
        }
        if method.dreams() {
            (session.observe)(Event::Began(number, Phase::Dream));
            self.dream(session, &session.phase_end(dreaming), &mut cycle);
            cycle.dream_seconds = lap();
        }
        if let Some(validation) = &self.validation {
            cycle.validation_solved = self.score(validation, &self.model, session);
            cycle.validation_seconds = setting_seconds + lap();
        }
        (cycle.solved, cycle.depth) = (self.solved(), self.model.library().depth());
        self.cycles.push(cycle);
    }

    fn abstraction(&mut self, session: &Session<'_>, cycle: &mut Cycle) {
        let trusted = self.trusted_beams();
        let (old, settings) = (self.model.grammar.library().clone(), &self.settings.abstraction);
        let (deadline, memory) = (session.phase_end(ABSTRACTION_SHARE), session.workers.memory);
        let compress = |refactoring| {
            Compressor {
                settings: settings.clone(),
                refactoring,
                deadline,
                memory,
                ..Compressor::default()
            }
            .beams(&old, &trusted)
        };
        let result = session.workers.install(|| match self.settings.method {
            Method::Full | Method::NoRecognition => compress(Refactoring::Full),
            Method::Ec2 => compress(Refactoring::Fragments),
            Method::Ec => compress(Refactoring::None),
            Method::Memorize | Method::MemorizeNoRecognition => memorize(&old, &trusted, settings),
            Method::NoLibrary | Method::Enumerate | Method::Robustfill => {
                reestimate(&old, &trusted, settings)
            }
        });

        let new = result.grammar.library();
        (cycle.invented, cycle.removed) = (only_in(new, &old), only_in(&old, new));
        cycle.score = Some(result.score);
        if let Some(recognizer) = &mut self.model.recognizer {
            recognizer.adapt(&old, new);
        }
        // Untrusted solutions were not compressed. Rewritten, they may be short enough to trust.
        for (beam, compressed) in self.beams.iter_mut().zip(result.beams) {
            *beam = match compressed.best() {
                Some(_) => compressed,
                None => {
                    let in_primitives = beam.map(&result.grammar, |program| program.inline_all());
                    dreamcoder_abstraction::refactor(&in_primitives, &result.grammar)
                }
            };
        }
        self.model.grammar = result.grammar;
    }

    fn has_settled(&self) -> bool {
        let per_pass = schedule::cycles_per_pass(&self.settings, self.beams.len());
        let recent = self.cycles.rchunks(SETTLED_CYCLES.max(per_pass)).next().unwrap_or_default();
        recent.len() >= SETTLED_CYCLES
            && recent.iter().all(|cycle| cycle.invented.is_empty() && cycle.removed.is_empty())
            && self.open_tasks().is_empty()
    }
}

fn only_in(library: &Library, other: &Library) -> Vec<String> {
    let names = library.inventions().map(|(name, _)| name);
    names.filter(|name| other.find(name).is_none()).map(String::from).collect()
}
