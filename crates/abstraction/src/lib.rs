//! Abstraction sleep: growing the library that best compresses a corpus of programs.
//!
//! For solutions of tasks the objective is Equation 4 of DreamCoder (Ellis et al., 2021):
//!
//! Σ over tasks of ln Σ over the beam of P[task | ρ] P[ρ | D, θ] − λ Σ size of productions − |θ|
//!
//! For plain programs it is their total size, library included. A pattern search and version spaces
//! propose inventions, and the best proposals are scored on the rewritten corpus.

mod arena;
mod beams;
mod corpus;
mod frontiers;
mod improve;
mod matching;
mod objective;
mod outcome;
mod patterns;
mod problem;
mod propose;
mod rewrite;
mod scorer;
mod spaces;
mod view;

pub use beams::{Compressed, memorize, reestimate, refactor};
pub use frontiers::{Frontier, estimate};
pub use outcome::{Compression, Definition, Limit};
pub use spaces::SpaceSize;

use std::time::{Duration, Instant};

use dreamcoder_language::{Deadline, Library, Primitive, Term, Type};
use serde::{Deserialize, Serialize};

use corpus::IndexedCorpus;
use improve::Improver;
use objective::CompressionObjective;
use problem::{Given, Problem};

/// The constants of Equation 4, and the limits on inventions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// λ: the nats that each leaf of an invention costs.
    pub structure_penalty: f64,
    /// The nats that each weight costs.
    pub aic: f64,
    /// The strength of the prior on weights.
    pub pseudo_count: f64,
    /// The most parameters of an invention.
    pub max_arity: usize,
    /// The most inventions that one sleep adds.
    pub max_inventions: usize,
    /// How many proposals are scored by the objective in each round.
    pub proposals: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            structure_penalty: 1.5,
            aic: 1.0,
            pseudo_count: 30.0,
            max_arity: 3,
            max_inventions: 20,
            proposals: 64,
        }
    }
}

/// How far an invention may differ from the text that it replaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Refactoring {
    /// An invention is a subterm, whose free variables are its parameters, as in EC.
    None,
    /// An invention is a subterm with holes, as in EC².
    Fragments,
    /// A call of the invention β-reduces to the replaced text, with older inventions inlined.
    #[default]
    Full,
}

/// A compressor and its resource limits. It runs on the current `rayon` threads. Unless a limit
/// cuts it short, its result depends neither on their number nor on the order of the tasks.
#[derive(Clone, Debug)]
pub struct Compressor {
    /// The objective's constants and the limits on inventions.
    pub settings: Settings,
    /// For [plain programs](Self::programs): the cost of an invention's leaf, where a program's
    /// leaf costs 1. Below 1, naming any whole program would pay, so an invention must then be used
    /// by two programs, as in DreamCoder.
    pub leaf_price: f64,
    /// What counts as an invention.
    pub refactoring: Refactoring,
    /// The matches that a pattern search may visit for each distinct subterm; with 0, only version
    /// spaces propose.
    pub pattern_work: usize,
    /// The steps of inverse β-reduction in a version space; with 0, only patterns propose.
    pub steps: usize,
    /// The cap on the nodes of a version space.
    pub max_nodes: usize,
    /// When the deadline passes, the best result so far is returned.
    pub deadline: Deadline,
    /// The limit on working memory in bytes, not counting the given programs.
    pub memory: usize,
}

impl Default for Compressor {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            leaf_price: 1.0,
            refactoring: Refactoring::default(),
            pattern_work: 300,
            steps: 3,
            max_nodes: 50_000,
            deadline: Deadline::default(),
            memory: usize::MAX,
        }
    }
}

impl Compressor {
    /// Makes closed `programs` as small as it can, library included. They may also use the `known`
    /// inventions, which are symbols with bodies. With a `language`, which has those symbols too,
    /// each program keeps its type, and stays η-long if it was.
    #[doc(hidden)]
    pub fn programs(
        &self,
        programs: Vec<Term>,
        known: &[(Primitive, Term)],
        language: Option<Library>,
    ) -> Compression {
        let given = |(symbol, body): &(Primitive, Term)| Given {
            name: symbol.name().to_owned(),
            leaf: Term::Primitive(symbol.clone()),
            body: body.clone(),
            is_fixed: true,
        };
        let task = |program: Term| {
            let request =
                language.as_ref().and_then(|_| program.infer().ok()).unwrap_or(Type::Variable(0));
            Frontier { request, programs: vec![(program, 0.0)] }
        };
        let tasks = programs.into_iter().map(task).collect();
        self.solve(
            Problem {
                objective: CompressionObjective::Size(self.leaf_price),
                allows_third_order: true,
                base: language,
                given: known.iter().map(given).collect(),
                tasks,
            },
            true,
        )
    }

    /// With `has_savings`, 5% of the time is reserved to compute each invention's saving.
    fn solve(&self, mut problem: Problem<'_>, has_savings: bool) -> Compression {
        let start = Instant::now();
        let origins = problem.sort();
        let before = IndexedCorpus::new(&problem);
        // Ending a round and writing the result out take a few times as long as reading did.
        let reading = start.elapsed();
        let time_for = |share: f64, readings: u32| {
            self.deadline
                .share(share)
                .remaining()
                .map_or(Duration::MAX, |time| time.saturating_sub(readings * reading))
        };
        let deadline = self.deadline.within(time_for(if has_savings { 0.95 } else { 1.0 }, 4));
        let searcher = Self { deadline, ..self.clone() };
        let (size, score) = (before.size(), before.score);
        let (after, limit, spaces) = Improver::run(&searcher, before);
        let (inventions, rewritten) =
            after.named(has_savings.then(|| self.deadline.within(time_for(1.0, 2))).as_ref());
        let mut programs = vec![Vec::new(); origins.len()];
        for (program, term) in after.programs.iter().zip(rewritten) {
            programs[origins[program.task]].push(term);
        }
        Compression {
            inventions,
            programs,
            sizes: [size, after.size()],
            scores: [score, after.score],
            limit,
            spaces,
        }
    }
}
