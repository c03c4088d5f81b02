//! A library with the beams written in it, and the value of the objective.

use std::sync::Arc;

use dreamcoder_language::grammar::{Derivation, Estimate};
use dreamcoder_language::{Beam, Grammar, Invention, Library, Term, Type};

use crate::arena::{Arena, Id};
use crate::rewrite::Rewriter;
use crate::{Compressed, Settings};

pub struct Corpus<'a> {
    pub settings: &'a Settings,
    pub arena: Arena,
    pub tasks: Vec<Entry<'a>>,
    library: Library,
    weights: Vec<f64>,
    score: f64,
}

/// One task's beam.
pub struct Entry<'a> {
    request: &'a Type,
    pub programs: Vec<Program>,
}

#[derive(Clone)]
pub struct Program {
    pub id: Id,
    derivation: Arc<Derivation>,
    log_likelihood: f64,
}

impl<'a> Corpus<'a> {
    /// Programs that `library` cannot generate are left out.
    pub fn new(library: &Library, beams: &'a [Beam], settings: &'a Settings) -> Self {
        let mut arena = Arena::default();
        let entry = |beam: &'a Beam| {
            let programs = beam.solutions().iter().filter_map(|solution| {
                Program::new(
                    &solution.program,
                    solution.log_likelihood,
                    beam.request(),
                    library,
                    &mut arena,
                )
            });
            Entry { request: beam.request(), programs: programs.collect() }
        };
        let tasks = beams.iter().map(entry).collect();
        Self::scored(library.clone(), arena, tasks, settings)
    }

    pub fn library(&self) -> &Library {
        &self.library
    }

    /// The objective, rounded so that the order of a sum cannot break a tie.
    pub fn rank(&self) -> i64 {
        (self.score * 1e6).round() as i64
    }

    /// For each task that has programs, ln(prior × likelihood) of each.
    pub fn joints(&self) -> Vec<Vec<f64>> {
        estimate(&self.library, &self.tasks).joints(&self.weights).collect()
    }

    /// With `invention` added and used wherever it makes a program smaller.
    pub fn with(&self, invention: &Invention) -> Option<Self> {
        let numbers = self
            .library
            .inventions()
            .filter_map(|(name, _)| name.strip_prefix('f')?.parse::<u64>().ok());
        let mut names =
            (numbers.max().map_or(0, |last| last + 1)..).map(|number| format!("f{number}"));
        let (mut library, mut arena) = (self.library.clone(), self.arena.clone());
        library
            .add(names.find(|name| self.library.find(name).is_none())?, invention.clone())
            .ok()?;

        let mut rewriter = Rewriter::new([invention].into_iter(), &mut arena);
        let tasks = self.map(|program, request| {
            let id = rewriter.rewrite(program.id, &mut arena);
            let changed = (id != program.id).then(|| arena.term(id));
            // A match can be ill typed: one parameter may stand for equal terms of different types.
            let derivation = changed.and_then(|term| library.derive(&term, request));
            Some(derivation.map_or(program.clone(), |derivation| Program {
                id,
                derivation: derivation.into(),
                ..*program
            }))
        })?;
        Some(Self::scored(library, arena, tasks, self.settings))
    }

    /// With `unwanted` inlined everywhere, in other inventions too.
    pub fn without(&self, unwanted: &str) -> Option<Self> {
        self.library.find(unwanted)?;
        self.rebuilt(|name| name != unwanted)
    }

    /// With each invention and each program in its smallest form, if that raises the objective.
    pub fn tidied(self) -> Self {
        self.rebuilt(|_| true).filter(|tidy| tidy.rank() > self.rank()).unwrap_or(self)
    }

    pub fn finish(self) -> Compressed {
        let grammar = Grammar::new(Arc::new(self.library), self.weights);
        let beam = |entry: &Entry<'_>| {
            let mut beam = Beam::new(entry.request.clone());
            for program in &entry.programs {
                beam.offer(self.arena.term(program.id), program.log_likelihood, &grammar);
            }
            beam
        };
        Compressed { beams: self.tasks.iter().map(beam).collect(), grammar, score: self.score }
    }

    /// Writes everything anew with the inventions that `keep` accepts. Smaller ones come first, so
    /// that a larger one can call them even if it is older.
    fn rebuilt(&self, keep: impl Fn(&str) -> bool) -> Option<Self> {
        let mut kept: Vec<_> = self.library.inventions().filter(|(name, _)| keep(name)).collect();
        kept.sort_by_cached_key(|(_, invention)| invention.body().inline_all().size());
        let (mut library, mut arena) = (self.library.base(), Arena::default());
        let (mut rewriter, mut successors) = (Rewriter::default(), Vec::new());
        for (name, old) in kept {
            let plain = translate(old.body(), &successors);
            let forms = [rewriter.refactor(&plain, &mut arena), plain].into_iter();
            let new = forms
                .filter_map(|body| Invention::new(body).ok())
                .find(|new| new.ty() == old.ty())?;
            library.add(name.to_owned(), new.clone()).ok()?;
            rewriter.add(&new, &mut arena);
            successors.push((old, new));
        }
        let tasks = self.map(|program, request| {
            let plain = translate(&self.arena.term(program.id), &successors);
            let mut forms = [rewriter.refactor(&plain, &mut arena), plain].into_iter();
            forms.find_map(|term| {
                Program::new(&term, program.log_likelihood, request, &library, &mut arena)
            })
        })?;
        Some(Self::scored(library, arena, tasks, self.settings))
    }

    /// Changes every program, merging those that become equal, unless `change` fails on one.
    fn map(
        &self,
        mut change: impl FnMut(&Program, &Type) -> Option<Program>,
    ) -> Option<Vec<Entry<'a>>> {
        let entry = |&Entry { request, ref programs }: &Entry<'a>| {
            let mut changed: Vec<Program> = Vec::new();
            for program in programs {
                let program = change(program, request)?;
                if changed.iter().all(|earlier| earlier.id != program.id) {
                    changed.push(program);
                }
            }
            Some(Entry { request, programs: changed })
        };
        self.tasks.iter().map(entry).collect()
    }

    fn scored(
        library: Library,
        arena: Arena,
        tasks: Vec<Entry<'a>>,
        settings: &'a Settings,
    ) -> Self {
        // As in the original, estimation starts from equal productions and half for variables.
        let productions = library.productions().len() as f64;
        let mut start = vec![-productions.ln(); library.heads()];
        start[library.variable_head()] = 0.5f64.ln();
        let estimate = estimate(&library, &tasks);
        let weights = estimate.reestimate(&start, settings.pseudo_count);

        let invented: usize =
            library.inventions().map(|(_, invention)| invention.body().size()).sum();
        let size = (library.primitives().count() + invented) as f64;
        let score = estimate.log_evidence(&weights)
            - settings.aic * productions
            - settings.structure_penalty * size;
        Self { settings, arena, tasks, library, weights, score }
    }
}

impl Program {
    fn new(
        term: &Term,
        log_likelihood: f64,
        request: &Type,
        library: &Library,
        arena: &mut Arena,
    ) -> Option<Self> {
        let derivation = library.derive(term, request)?.into();
        Some(Self { id: arena.add(term), derivation, log_likelihood })
    }
}

/// Replaces each invention by its successor, or inlines it if it has none.
fn translate(term: &Term, successors: &[(&Invention, Invention)]) -> Term {
    term.map_leaves(&|leaf, _| {
        let Term::Invention(old) = leaf else { return leaf.clone() };
        match successors.iter().find(|(other, _)| *other == old) {
            Some((_, new)) => Term::Invention(new.clone()),
            None => translate(old.body(), successors),
        }
    })
}

fn estimate<'l>(library: &'l Library, tasks: &[Entry<'_>]) -> Estimate<'l> {
    let programs =
        tasks.iter().map(|entry| entry.programs.iter().map(|p| (&*p.derivation, p.log_likelihood)));
    Estimate::new(library, programs)
}
