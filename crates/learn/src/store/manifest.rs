//! `run.json`: all of a run but its tasks and its network.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use dreamcoder_language::{Beam, Grammar, Invention, Library, TaskSets, Term, Type};
use dreamcoder_search::Domain;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::testing::StoredTest;
use super::{FORMAT, MANIFEST, StoreError, unreadable};
use crate::{Cycle, Plan, Run, Settings, Validation};

/// Rejects damaged inventions. It is far above the verifier's limit on inlining a solution.
const MAX_INLINING_STEPS: usize = 10_000_000;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: u64,
    /// The version of dreamcoder that wrote the manifest.
    version: String,
    domain: String,
    /// Whether it is the paper's version of the domain. Before format 4 there was no other.
    paper: Option<bool>,
    settings: Settings,
    plan: Plan,
    pub tasks: TaskCounts,
    pub network: Option<String>,
    variable_log_weight: f64,
    primitives: Vec<StoredProduction>,
    library: Vec<StoredProduction>,
    cycles: Vec<Cycle>,
    beams: Vec<StoredBeam>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "quiz")]
    validation: Option<Validation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "exam")]
    test_results: Option<StoredTest>,
}

#[derive(Serialize, Deserialize)]
pub struct TaskCounts {
    pub train: usize,
    pub test: usize,
}

#[derive(Serialize, Deserialize)]
struct StoredProduction {
    name: String,
    #[serde(rename = "type")]
    ty: Type,
    /// An invention's body, which calls earlier ones by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    definition: Option<String>,
    log_weight: f64,
}

#[derive(Serialize, Deserialize)]
struct StoredBeam {
    task: String,
    /// The candidates tried.
    steps: u64,
    solutions: Vec<StoredSolution>,
}

#[derive(Serialize, Deserialize)]
struct StoredSolution {
    program: String,
    log_prior: f64,
    log_likelihood: f64,
}

impl Manifest {
    pub fn of(run: &Run, network: Option<&str>) -> Self {
        let (library, weights) = (run.model.library(), run.model.grammar.weights(Library::ROOT));
        let members = library.productions().iter().zip(weights).map(|(production, &log_weight)| {
            StoredProduction {
                name: production.name().to_owned(),
                ty: production.ty().clone(),
                definition: match production.term() {
                    Term::Invention(invention) => {
                        Some(library.readable(invention.body(), invention.ty()))
                    }
                    _ => None,
                },
                log_weight,
            }
        });
        let (primitives, inventions) = members.partition(|member| member.definition.is_none());
        let beams =
            run.tasks.train.iter().zip(&run.beams).zip(&run.tried).map(|((task, beam), &steps)| {
                let solutions = beam.solutions().iter().map(|solution| StoredSolution {
                    program: library.readable(&solution.program, beam.request()),
                    log_prior: solution.log_prior,
                    log_likelihood: solution.log_likelihood,
                });
                StoredBeam { task: task.name.clone(), steps, solutions: solutions.collect() }
            });
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            domain: run.model.domain.name().to_owned(),
            paper: Some(run.model.domain.is_paper()),
            settings: run.settings.clone(),
            plan: run.plan,
            tasks: TaskCounts { train: run.tasks.train.len(), test: run.tasks.test.len() },
            network: network.map(str::to_owned),
            variable_log_weight: weights[library.variable_head()],
            primitives,
            library: inventions,
            cycles: run.cycles.clone(),
            beams: beams.collect(),
            validation: run.validation,
            test_results: run
                .test_results()
                .map(|test_results| StoredTest::of(test_results, &run.tasks.test, library)),
        }
    }

    /// The format version of the run in `folder`, which can be read whatever the version.
    pub fn format_in(folder: &Path) -> Result<u64, StoreError> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }
        parse(folder).map(|Header { format }| format)
    }

    pub fn read(folder: &Path) -> Result<Self, StoreError> {
        let problem = match Self::format_in(folder)? {
            1..=FORMAT => return parse(folder),
            0 => "it is damaged: there is no format version 0".to_owned(),
            newer => format!(
                "its format version is {newer}, and this dreamcoder reads up to version {FORMAT}: install a newer one"
            ),
        };
        Err(unreadable(&folder.join(MANIFEST), problem))
    }

    /// The run's domain, in the version that it was learned under.
    pub fn domain_among(&self, domains: &[Arc<dyn Domain>]) -> Result<Arc<dyn Domain>, String> {
        let Some(domain) = domains.iter().find(|domain| domain.name() == self.domain) else {
            let names: Vec<_> = domains.iter().map(|domain| domain.name()).collect();
            let names = names.join(" or ");
            return Err(format!("the run is of the domain `{}`, not of {names}", self.domain));
        };
        match self.paper {
            None if self.format >= 4 => Err("it is damaged: it lacks `paper`".into()),
            None => Ok(domain.paper().unwrap_or_else(|| domain.clone())),
            Some(is_paper) if is_paper == domain.is_paper() => Ok(domain.clone()),
            Some(true) => domain
                .paper()
                .ok_or("the run is of the paper's language, and the domain is not".into()),
            Some(false) => Err("the run was not learned under the paper's language".into()),
        }
    }

    pub fn restore(&self, domain: Arc<dyn Domain>, tasks: TaskSets) -> Result<Run, String> {
        self.check_numbers().map_err(|problem| format!("it is damaged: {problem}"))?;
        let mut run =
            Run::new(domain, tasks, self.settings.clone()).map_err(|error| error.to_string())?;
        run.model.grammar = self.grammar(run.model.library().clone())?;
        (run.plan, run.cycles, run.validation) = (self.plan, self.cycles.clone(), self.validation);
        if let Some(stored) = &self.test_results {
            run.test_results = Some(stored.restore(&run.tasks.test, run.model.library())?);
        }
        if self.beams.len() != run.beams.len() {
            return Err(format!(
                "it is damaged: it has {} beams for {} tasks",
                self.beams.len(),
                run.beams.len()
            ));
        }
        if let Some(name) = &self.network
            && Path::new(name).file_name() != Some(name.as_ref())
        {
            return Err("it is damaged: its network is not a file in the folder".into());
        }
        if self.network.is_none() && self.settings.method.dreams() && !self.cycles.is_empty() {
            return Err("it is damaged: it names no network, though it has trained one".into());
        }
        run.tried = self.beams.iter().map(|stored| stored.steps).collect();
        for (stored, beam) in self.beams.iter().zip(&mut run.beams) {
            (stored.restore(beam, &run.model.grammar))
                .map_err(|problem| format!("task {:?} is damaged: {problem}", stored.task))?;
        }
        Ok(run)
    }

    /// Fails on a stored number that is out of range.
    fn check_numbers(&self) -> Result<(), String> {
        let members = self.primitives.iter().chain(&self.library);
        let weights = members.map(|member| (member.name.as_str(), member.log_weight));
        for (name, weight) in weights.chain([("a variable", self.variable_log_weight)]) {
            if weight.abs() > Grammar::MAX_LOG_WEIGHT {
                let most = Grammar::MAX_LOG_WEIGHT;
                return Err(format!("the log weight of `{name}` is {weight}, beyond ±{most}"));
            }
        }
        let is_time = |seconds: f64| Duration::try_from_secs_f64(seconds).is_ok();
        let rules = [
            (self.settings.batch > 0, "`batch` must be above 0"),
            (self.settings.abstraction.pseudo_count > 0.0, "`pseudo_count` must be above 0"),
            (self.plan.seconds.is_none_or(|seconds| seconds >= 0.0), "`seconds` is negative"),
            (self.cycles.iter().map(Cycle::seconds).all(is_time), "a cycle has an impossible time"),
        ];
        rules.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(rule.to_string()))
    }

    /// The library as it was stored, with the primitives of `base`, which may have more.
    pub fn library(&self, base: &Library) -> Result<Library, String> {
        let own = |StoredProduction { name, ty, .. }: &StoredProduction| match base
            .primitives()
            .find(|ours| ours.name() == name)
        {
            None => Err(format!("only the run has `{name} : {ty}`")),
            Some(ours) if ours.ty() == ty => Ok(ours.clone()),
            Some(ours) => {
                Err(format!("`{name}` is {ty} in the run and {} in the domain", ours.ty()))
            }
        };
        let differences: Vec<_> =
            self.primitives.iter().filter_map(|stored| own(stored).err()).collect();
        if !differences.is_empty() {
            return Err(format!("the primitives differ: {}", differences.join("; ")));
        }
        let primitives = self.primitives.iter().flat_map(own).collect();
        let library = Library::new(primitives, base.continuation().cloned());
        let mut library = library.map_err(|error| format!("it is damaged: {error}"))?;
        for member in &self.library {
            let damaged =
                |problem: String| format!("the invention `{}` is damaged: {problem}", member.name);
            let body = library.parse(member.definition.as_deref().unwrap_or_default());
            let body = body.map_err(|error| damaged(error.to_string()))?;
            if !body.inlines_within(MAX_INLINING_STEPS) {
                return Err(damaged(format!("inlining it takes over {MAX_INLINING_STEPS} steps")));
            }
            let invention = Invention::new(body).map_err(|error| damaged(error.to_string()))?;
            library
                .add(member.name.clone(), invention)
                .map_err(|error| damaged(error.to_string()))?;
        }
        Ok(library)
    }

    /// The stored inventions and weights over `library`. A new primitive gets its initial weight.
    fn grammar(&self, mut library: Library) -> Result<Grammar, String> {
        for (name, invention) in self.library(&library)?.inventions() {
            let clash =
                |_| format!("`{name}` is an invention in the run and a primitive in the domain");
            library.add(name.to_owned(), invention.clone()).map_err(clash)?;
        }
        let stored = |name| self.primitives.iter().find(|stored| stored.name == name);
        let primitives = library
            .primitives()
            .map(|ours| stored(ours.name()).map_or(ours.log_weight(), |stored| stored.log_weight));
        let inventions = self.library.iter().map(|member| member.log_weight);
        let weights = primitives.chain(inventions).chain([self.variable_log_weight]).collect();
        Ok(Grammar::new(Arc::new(library), weights))
    }
}

impl StoredBeam {
    fn restore(&self, beam: &mut Beam, grammar: &Grammar) -> Result<(), String> {
        self.solutions.iter().try_for_each(|stored| {
            let program =
                grammar.library().parse(&stored.program).map_err(|error| error.to_string())?;
            let rank = beam.offer(program, stored.log_likelihood, grammar);
            rank.map(drop).ok_or_else(|| {
                format!("`{}` is repeated or not of type {}", stored.program, beam.request())
            })
        })
    }
}

fn parse<T: DeserializeOwned>(folder: &Path) -> Result<T, StoreError> {
    let file = folder.join(MANIFEST);
    let bytes = std::fs::read(&file)
        .map_err(|error| unreadable(&file, format!("cannot read the run: {error}")))?;
    serde_json::from_slice(&bytes)
        .map_err(|error| unreadable(&file, format!("it is damaged: {error}")))
}
