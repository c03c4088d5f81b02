//! A run: learning, solving, and the folder.

use std::path::PathBuf;
use std::sync::Arc;

use dreamcoder::language::Invention;
use dreamcoder::learn::Solved;
use dreamcoder::{
    Answer, Folder, Json, Report, Settings, StoreError, Task, TaskSets, Term, Type, defaults,
};
use pyo3::prelude::*;

use crate::context::{Context, SearchLimit};
use crate::language::Language;
use crate::program::Program;
use crate::supervisor::supervise;
use crate::tasks::GivenTask;
use crate::{duration, engine_error, store_error, value_error};

#[pyclass]
pub struct Run {
    run: dreamcoder::Run,
    language: Py<Language>,
    is_lenient: bool,
    /// The run folder, held from `claim` or `resume` until learning ends.
    folder: Option<Folder>,
}

/// The result of one task. Python receives it as a dictionary.
#[derive(IntoPyObject)]
pub struct TaskResult {
    name: String,
    program: Option<Program>,
    reason: Option<String>,
    log_likelihood: Option<f64>,
    is_doubtful: bool,
    is_correct: Option<bool>,
    steps: Option<u64>,
    seconds: Option<f64>,
}

#[pymethods]
impl Run {
    /// `changes` is JSON that lists the settings which differ from the domain's defaults.
    #[new]
    fn new(
        language: Bound<'_, Language>,
        train: Vec<GivenTask>,
        test: Vec<GivenTask>,
        changes: &str,
    ) -> PyResult<Self> {
        let (py, own) = (language.py(), language.get());
        let tasks = TaskSets { train: own.check(py, train)?, test: own.check(py, test)? };
        let is_lenient = own.needs_leniency(py, tasks.train.iter().chain(&tasks.test))?;
        let domain = own.with_leniency(py, is_lenient)?;
        let settings = changed(&Settings::for_domain(&*domain), changes)?;
        let run =
            py.detach(|| dreamcoder::Run::new(domain, tasks, settings)).map_err(value_error)?;
        Ok(Self { run, language: language.unbind(), is_lenient, folder: None })
    }

    #[staticmethod]
    fn open(language: Bound<'_, Language>, path: PathBuf) -> PyResult<Self> {
        let domain = language.get().with_leniency(language.py(), false)?;
        let run = language.py().detach(|| dreamcoder::Run::open_unverified(&path, &[domain]));
        let run = run.map_err(store_error)?;
        Ok(Self { run, language: language.unbind(), is_lenient: false, folder: None })
    }

    /// Drops the stored solutions that do not fit their tasks.
    fn verify(&mut self, py: Python<'_>) -> PyResult<()> {
        supervise(py, self.language.get().bridge(), None, |_| self.run.verify())
    }

    /// The names of the tasks whose stored solutions were dropped because they no longer fit.
    fn outdated(&self) -> Vec<String> {
        self.run.outdated().to_vec()
    }

    /// Creates the run folder at `path`, to learn in.
    fn claim(&mut self, path: PathBuf, overwrite: bool) -> PyResult<()> {
        self.folder = Some(Folder::create(&path, overwrite).map_err(store_error)?);
        Ok(())
    }

    /// Replaces this run by the one at `path`, which must have the same tasks and fit `changes`.
    fn resume(&mut self, py: Python<'_>, path: PathBuf, changes: &str) -> PyResult<()> {
        let domain = self.language.get().with_leniency(py, self.is_lenient)?;
        let resume = |_: &_| Folder::resume(&path, &[domain]);
        let (folder, stored) =
            supervise(py, self.language.get().bridge(), None, resume)?.map_err(store_error)?;
        let (ours, theirs) = (self.run.tasks(), stored.tasks());
        let differing = match () {
            _ if ours.train != theirs.train || ours.test != theirs.test => "tasks",
            _ if changed(stored.settings(), changes)? != *stored.settings() => "settings",
            _ => {
                (self.run, self.folder) = (stored, Some(folder));
                return Ok(());
            }
        };
        Err(value_error(format!("{}: a resumed run keeps its {differing}", path.display())))
    }

    /// Learns, tries the test tasks, and saves the run with a report if it has a folder.
    fn learn(
        &mut self,
        py: Python<'_>,
        seconds: Option<f64>,
        iterations: Option<usize>,
        steps: Option<u64>,
        test_seconds: Option<f64>,
        context: Context,
    ) -> PyResult<()> {
        let (run, folder) = (&mut self.run, self.folder.take());
        let plan = defaults::plan(run, seconds.map(duration), iterations, steps);
        let effort = defaults::test_effort(test_seconds.map(duration), plan);
        let learned = context.run(py, self.language.get(), self.is_lenient, |session| {
            let resources = &session.resources;
            run.use_cluster(session.cluster.clone());
            run.learn(plan, resources, folder.as_ref(), |event| session.observe(event))?;
            let tests = run.tasks().test.len();
            run.test(effort, resources, |done| session.solved(done, tests))?;
            Ok(folder.map_or(Ok(()), |folder| save(run, &folder))?)
        });
        run.use_cluster(None);
        learned?.map_err(engine_error)
    }

    fn solve(
        &self,
        py: Python<'_>,
        tasks: Vec<GivenTask>,
        limit: SearchLimit,
        changes: &str,
        context: Context,
    ) -> PyResult<Vec<TaskResult>> {
        let language = self.language.get();
        let tasks = language.check(py, tasks)?;
        let is_lenient = language.needs_leniency(py, &tasks)?;
        let mut model = self.run.model().with_domain(language.with_leniency(py, is_lenient)?);
        let settings = changed(self.run.settings(), changes)?;
        (model.strategy, model.seed) = (settings.search, settings.seed);
        let mut answers = Vec::new();
        let finished = context.run(py, language, is_lenient, |session| {
            model.cluster = session.cluster.clone();
            model.solve_all(&tasks, limit.effort(), &session.resources, |_, answer| {
                answers.push(answer);
                session.solved(answers.len(), tasks.len());
            })
        });
        finished?.map_err(engine_error)?;
        let attempt = |(task, answer): (&Task, Answer)| {
            let (steps, seconds) = (Some(answer.steps), Some(answer.time.as_secs_f64()));
            TaskResult { steps, seconds, ..self.attempt(task, answer.result()) }
        };
        Ok(tasks.iter().zip(answers).map(attempt).collect())
    }

    /// The results of the training tasks, and of the test tasks if they were tried.
    fn results(&self, py: Python<'_>) -> [Vec<TaskResult>; 2] {
        let TaskSets { train, test } = self.run.tasks();
        py.detach(|| {
            let train =
                train.iter().enumerate().map(|(at, task)| self.attempt(task, self.run.result(at)));
            let results = self.run.test_results().map_or(Vec::new(), |test| test.results.clone());
            let test = test.iter().zip(results).map(|(task, result)| self.attempt(task, result));
            [train.collect(), test.collect()]
        })
    }

    /// The name, the definition and the layer of each invention.
    fn inventions(&self) -> Vec<(String, Program, usize)> {
        let inventions = self.run.model().library().inventions();
        let entry = |(name, invention): (&str, &Invention)| {
            let body = invention.body().clone();
            (name.to_owned(), self.program(body.clone(), body, invention.ty()), invention.depth())
        };
        inventions.map(entry).collect()
    }

    /// The record of each cycle, as JSON.
    fn cycles(&self) -> PyResult<String> {
        serde_json::to_string(self.run.cycles()).map_err(value_error)
    }

    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        overwrite: bool,
        has_report: bool,
    ) -> PyResult<()> {
        let work = |_: &_| {
            let folder = Folder::create(&path, overwrite)?;
            if has_report { save(&self.run, &folder) } else { folder.save(&self.run) }
        };
        supervise(py, self.language.get().bridge(), None, work)?.map_err(store_error)
    }

    /// The page, as HTML.
    fn report(&self, py: Python<'_>) -> PyResult<String> {
        let mut page = Vec::new();
        let work = |_: &_| Report::of(&self.run).write_html(&mut page);
        supervise(py, self.language.get().bridge(), None, work)??;
        String::from_utf8(page).map_err(value_error)
    }
}

impl Run {
    pub fn model(&self) -> &dreamcoder::Model {
        self.run.model()
    }

    fn program(&self, term: Term, sketch: Term, ty: &Type) -> Program {
        let domain = Arc::new(self.language.get().domain.clone());
        let grammar = self.model().grammar().clone();
        Program { term, sketch, ty: ty.clone(), examples: Vec::new(), grammar, domain }
    }

    fn attempt(&self, task: &Task, result: Result<Solved, String>) -> TaskResult {
        TaskResult {
            name: task.name.clone(),
            log_likelihood: result.as_ref().ok().and_then(|solved| solved.log_likelihood),
            is_doubtful: result.as_ref().is_ok_and(|solved| solved.is_doubtful),
            is_correct: result.as_ref().ok().and_then(|solved| solved.is_correct),
            reason: result.as_ref().err().cloned(),
            program: result.ok().map(|solved| Program {
                examples: task.examples.clone(),
                ..self.program(solved.program, solved.sketch, &task.request)
            }),
            steps: None,
            seconds: None,
        }
    }
}

fn save(run: &dreamcoder::Run, folder: &Folder) -> Result<(), StoreError> {
    folder.save(run)?;
    Report::of(run).save(folder.path()).map(drop)
}

/// `changes` has JSON pointers into the settings as `run.json` spells them, and their new values.
fn changed(settings: &Settings, changes: &str) -> PyResult<Settings> {
    let mut json = serde_json::to_value(settings).map_err(value_error)?;
    let changes: Vec<(String, Json)> = serde_json::from_str(changes).map_err(value_error)?;
    for (pointer, value) in changes {
        *json.pointer_mut(&pointer).ok_or_else(|| value_error("no such setting"))? = value;
    }
    serde_json::from_value(json).map_err(value_error)
}
