//! A library with the programs written in it, and the value of the objective.

mod change;

use std::sync::Arc;

use dreamcoder_language::grammar::{Derivation, Estimate};
use dreamcoder_language::{Invention, Library, Primitive, Term, Type};

use crate::arena::{Id, Leaf};
use crate::objective::{CompressionObjective, charged_leaves, contracted, posterior};
use crate::problem::Problem;
use crate::rewrite::Rewriter;
use change::Change;

#[derive(Clone)]
pub struct IndexedCorpus<'a> {
    pub problem: &'a Problem<'a>,
    pub rewriter: Rewriter,
    pub members: Vec<CorpusInvention>,
    /// The programs of all tasks, in task order.
    pub programs: Vec<CorpusProgram>,
    /// The base library plus the inventions that are not fixed; `None` for untyped programs.
    library: Option<Library>,
    weights: Vec<f64>,
    pub score: f64,
}

/// A term in its current `form`, and with all inventions inlined (`plain`).
#[derive(Clone)]
pub struct Written {
    pub form: Term,
    size: usize,
    plain: Id,
}

/// An invention. Programs call it by `stand_in`, which stays the same when its body is rewritten.
#[derive(Clone)]
pub struct CorpusInvention {
    pub stand_in: Term,
    pub leaf: Leaf,
    pub body: Written,
    pub is_fixed: bool,
    pub is_new: bool,
    charged: usize,
}

#[derive(Clone)]
pub struct CorpusProgram {
    pub task: usize,
    pub text: Written,
    log_likelihood: f64,
    derivation: Option<Arc<Derivation>>,
}

impl<'a> IndexedCorpus<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let mut rewriter = Rewriter::new(problem.base.is_some());
        let members = problem.given.iter().map(|given| CorpusInvention {
            is_fixed: given.is_fixed,
            is_new: false,
            ..CorpusInvention::new(&given.leaf, &given.body, &mut rewriter)
        });
        let members = members.collect();
        let mut corpus = Self {
            problem,
            rewriter,
            members,
            programs: Vec::new(),
            library: None,
            weights: Vec::new(),
            score: 0.0,
        };
        corpus.list_members();
        for (task, entry) in problem.tasks.iter().enumerate() {
            for &(ref term, log_likelihood) in &entry.programs {
                let derivation = corpus
                    .library
                    .as_ref()
                    .and_then(|library| library.derive(term, &entry.request))
                    .map(Arc::new);
                corpus.programs.push(CorpusProgram {
                    task,
                    text: Written::new(term, &mut corpus.rewriter),
                    log_likelihood,
                    derivation,
                });
            }
        }
        corpus.scored()
    }

    /// The objective, rounded so that the order of a sum cannot break a tie.
    pub fn rank(&self) -> i64 {
        (self.score * 1e6).round() as i64
    }

    /// The leaves of all programs, and of the inventions that are not fixed.
    pub fn size(&self) -> usize {
        self.texts().map(|text| text.size).sum()
    }

    /// The programs, and the bodies of the inventions that are not fixed.
    pub fn texts(&self) -> impl Iterator<Item = &Written> {
        self.free_members()
            .map(|member| &member.body)
            .chain(self.programs.iter().map(|program| &program.text))
    }

    pub fn free_members(&self) -> impl Iterator<Item = &CorpusInvention> {
        self.members.iter().filter(|member| !member.is_fixed)
    }

    /// The corpus with each invention and each program rewritten to its smallest form.
    pub fn tidied(&self) -> Option<Self> {
        self.clone().rewritten(Change::Any)
    }

    /// The size that [`Self::with`] would give if no rewrite were ill typed, computed without
    /// building terms: `leaves of programs + price * leaves of inventions`.
    pub fn size_with(&self, body: &Term, price: f64) -> f64 {
        let mut rewriter = self.rewriter.clone();
        let new = CorpusInvention::new(&untyped_stand_in(body), body, &mut rewriter);
        let mut extraction = rewriter.extraction();
        let members = self.free_members().chain([&new]);
        let bodies: usize = members
            .map(|member| {
                extraction.body_size(member.body.plain, member.leaf).min(member.body.size)
            })
            .sum();
        let programs = self
            .programs
            .iter()
            .map(|program| extraction.size(program.text.plain).min(program.text.size));
        programs.sum::<usize>() as f64 + price * bodies as f64
    }

    /// Adds the closed term `body` as an invention, and uses it wherever that makes a term smaller.
    pub fn with(&self, body: &Term) -> Option<Self> {
        let mut next = self.clone();
        let stand_in = match &mut next.library {
            None => untyped_stand_in(body),
            Some(library) => {
                let invention = Invention::new(body.clone()).ok()?;
                let is_third_order =
                    invention.ty().parameters().flat_map(Type::parameters).any(Type::has_arrow);
                (self.problem.allows_third_order || !is_third_order).then_some(())?;
                library.add(unused_name(library), invention.clone()).ok()?;
                Term::Invention(invention)
            }
        };
        let new = CorpusInvention::new(&stand_in, body, &mut next.rewriter);
        // Inventions that differ only in the order of their parameters are the same.
        let arena = &mut next.rewriter.arena;
        let mut key =
            |member: &CorpusInvention| arena.close(arena.strip_lambdas(member.body.plain).1);
        let own = key(&new);
        if self.members.iter().any(|other| other.leaf == new.leaf || key(other) == own) {
            return None;
        }
        next.members.push(new);
        next.rewritten(Change::Added(&stand_in))
    }

    /// Removes the invention `unwanted`, and rewrites the programs and inventions that call it.
    pub fn without(&self, unwanted: Leaf) -> Option<Self> {
        let member = self.free_members().find(|member| member.leaf == unwanted)?;
        let mut next = self.clone();
        next.members.retain(|member| member.leaf != unwanted);
        next.rewriter.forget(unwanted);
        next.list_members();
        next.rewritten(Change::Removed(&member.stand_in))
    }

    /// For each task, its distinct programs that have a prior, with ln(prior × likelihood).
    pub fn joints(&self) -> Vec<Vec<(&CorpusProgram, f64)>> {
        let Some(library) = &self.library else { return Vec::new() };
        let (estimate, tasks) = (self.estimate(library), self.counted());
        let tasks = tasks.map(Vec::from_iter).filter(|programs| !programs.is_empty());
        tasks
            .zip(estimate.joints(&self.weights))
            .map(|(programs, joints)| programs.into_iter().zip(joints).collect())
            .collect()
    }

    /// The programs of each task, without those that have become equal or have no prior.
    fn counted(&self) -> impl Iterator<Item = impl Iterator<Item = &CorpusProgram>> {
        self.programs.chunk_by(|a, b| a.task == b.task).map(|programs| {
            let is_first = move |&(position, CorpusProgram { text, derivation, .. }): &(
                usize,
                &CorpusProgram,
            )| {
                let is_same = |earlier: &CorpusProgram| {
                    earlier.text.plain == text.plain && earlier.text.form == text.form
                };
                derivation.is_some() && !programs[..position].iter().any(is_same)
            };
            programs.iter().enumerate().filter(is_first).map(|(_, program)| program)
        })
    }

    fn estimate<'l>(&self, library: &'l Library) -> Estimate<'l> {
        let tasks = self.counted().map(|programs| {
            programs.filter_map(|p| Some((p.derivation.as_deref()?, p.log_likelihood)))
        });
        Estimate::new(library, tasks)
    }

    fn list_members(&mut self) {
        self.library = self.problem.base.clone().map(|mut library| {
            for member in self.free_members() {
                if let Term::Invention(invention) = &member.stand_in {
                    library
                        .add(unused_name(&library), invention.clone())
                        .expect("members are distinct");
                }
            }
            library
        });
    }

    fn scored(mut self) -> Self {
        (self.score, self.weights) = match (self.problem.objective, &self.library) {
            (CompressionObjective::Posterior(settings), Some(library)) => {
                let kept = self
                    .problem
                    .base
                    .iter()
                    .flat_map(Library::inventions)
                    .map(|(_, invention)| charged_leaves(invention.body()));
                posterior(
                    library,
                    &self.estimate(library),
                    kept.chain(self.free_members().map(|member| member.charged)).sum(),
                    settings,
                )
            }
            (CompressionObjective::Size(price), _) => {
                let bodies: usize = self.free_members().map(|member| member.body.size).sum();
                (-((self.size() - bodies) as f64 + price * bodies as f64), Vec::new())
            }
            (CompressionObjective::Posterior(_), None) => {
                unreachable!("only typed programs have a prior")
            }
        };
        self
    }
}

impl Written {
    fn new(form: &Term, rewriter: &mut Rewriter) -> Self {
        Self { form: form.clone(), size: form.size(), plain: rewriter.plain(form) }
    }
}

impl CorpusInvention {
    fn new(stand_in: &Term, body: &Term, rewriter: &mut Rewriter) -> Self {
        let (charged, body) = (charged_leaves(&contracted(body)), Written::new(body, rewriter));
        Self {
            stand_in: stand_in.clone(),
            leaf: rewriter.define(stand_in, body.plain),
            body,
            is_fixed: false,
            is_new: true,
            charged,
        }
    }
}

/// A symbol for an untyped invention. Its name has a space, so it cannot clash with a parsed name.
fn untyped_stand_in(body: &Term) -> Term {
    let key = std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), body);
    Term::Primitive(Primitive::symbol(&format!("invention {key}"), Type::Variable(0)))
}

fn unused_name(library: &Library) -> String {
    let mut names = (library.productions().len()..).map(|number| format!("?{number}"));
    names.find(|name| library.find(name).is_none()).unwrap_or_default()
}
