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
    pub fn without(&self, unwanted: &Invention) -> Option<Self> {
        self.library.position(&Term::Invention(unwanted.clone()))?;
        let mut replacements = vec![(unwanted.clone(), unwanted.body().clone())];
        let replace = |term: &Term, replacements: &[(Invention, Term)]| {
            term.map_leaves(&|leaf, _| {
                let found = replacements
                    .iter()
                    .find(|(old, _)| matches!(leaf, Term::Invention(i) if i == old));
                found.map_or(leaf, |(_, new)| new).clone()
            })
        };
        let mut library = self.library.base();
        for (name, old) in self.library.inventions().filter(|(_, old)| *old != unwanted) {
            let new = Invention::new(replace(old.body(), &replacements)).ok()?;
            library.add(name.to_owned(), new.clone()).ok()?;
            if new != *old {
                replacements.push((old.clone(), Term::Invention(new)));
            }
        }
        self.rewritten_in(library, |term| replace(&term, &replacements))
    }

    /// With each program in its smallest form, whichever search wrote it.
    pub fn refactored(&self) -> Self {
        self.rewritten_in(self.library.clone(), |term| term)
            .expect("every program is in the library already")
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

    fn rewritten_in(&self, library: Library, translate: impl Fn(Term) -> Term) -> Option<Self> {
        let mut arena = Arena::default();
        let mut rewriter = Rewriter::new(library.inventions().map(|(_, i)| i), &mut arena);
        let tasks = self.map(|program, request| {
            let plain = translate(self.arena.term(program.id));
            let smallest = rewriter.refactor(&plain, &mut arena);
            let mut forms = [smallest, plain].into_iter();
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

fn estimate<'l>(library: &'l Library, tasks: &[Entry<'_>]) -> Estimate<'l> {
    let programs =
        tasks.iter().map(|entry| entry.programs.iter().map(|p| (&*p.derivation, p.log_likelihood)));
    Estimate::new(library, programs)
}
