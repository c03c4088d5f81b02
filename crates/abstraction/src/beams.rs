//! Abstraction sleep in the learning loop: from beams to a grammar.

use std::sync::Arc;

use dreamcoder_language::{Beam, Grammar, Invention, Library, Term};

use crate::frontiers::estimate_charging;
use crate::improve::is_wrapper;
use crate::objective::{CompressionObjective, contracted};
use crate::problem::{Given, Problem};
use crate::rewrite::Rewriter;
use crate::{Compressor, Frontier, Refactoring, Settings};

/// The result of a sleep.
#[derive(Clone, Debug)]
pub struct Compressed {
    /// The new library with its re-estimated weights.
    pub grammar: Grammar,
    /// The beams, rewritten in it.
    pub beams: Vec<Beam>,
    /// The value of the objective.
    pub score: f64,
}

impl Compressor {
    /// Rewrites `beams` with the inventions of `library`, adds inventions while that raises
    /// Equation 4, and inlines those that no longer raise it.
    #[doc(hidden)]
    pub fn beams(&self, library: &Library, beams: &[Beam]) -> Compressed {
        let (base, given) = match self.refactoring {
            Refactoring::Full => (library.base(), Given::all_of(library, false)),
            _ => (library.clone(), Vec::new()),
        };
        let tasks = beams.iter().map(Frontier::of).collect();
        let problem = Problem {
            objective: CompressionObjective::Posterior(&self.settings),
            base: Some(base.clone()),
            given,
            tasks,
            allows_third_order: false,
        };
        let (library, programs) = self.solve(problem, false).linked(base, |body| body);
        let frontier = |(beam, programs): (&Beam, Vec<Term>)| {
            let fits = beam.solutions().iter().map(|solution| solution.log_likelihood);
            let programs = programs.into_iter().zip(fits).collect();
            Frontier { request: beam.request().clone(), programs }
        };
        Compressed::of(library, beams.iter().zip(programs).map(frontier).collect(), &self.settings)
    }
}

/// Only re-estimates the weights of `library` on `beams`.
pub fn reestimate(library: &Library, beams: &[Beam], settings: &Settings) -> Compressed {
    Compressed::of(library.clone(), beams.iter().map(Frontier::of).collect(), settings)
}

/// The paper's baseline without compression: each task's best program joins the library whole.
pub fn memorize(library: &Library, beams: &[Beam], settings: &Settings) -> Compressed {
    let mut library = library.clone();
    for best in beams.iter().filter_map(Beam::best) {
        let name = (library.inventions().count()..)
            .map(|number| format!("f{number}"))
            .find(|name| library.find(name).is_none());
        if let (false, Some(name), Ok(invention)) =
            (is_wrapper(&best.program), name, Invention::new(best.program.clone()))
        {
            // Two tasks may have one solution, which then joins once.
            let _ = library.add(name, invention);
        }
    }
    let grammar = Grammar::uniform(Arc::new(library));
    let recall = |program: &Term| match Invention::new(program.clone()).map(Term::Invention) {
        Ok(leaf) if grammar.library().position(&leaf).is_some() => {
            let count = program.strip_lambdas().0;
            leaf.on_variables(count).under_lambdas(count)
        }
        _ => program.clone(),
    };
    let beams: Vec<_> = beams.iter().map(|beam| beam.map(&grammar, recall)).collect();
    reestimate(grammar.library(), &beams, settings)
}

/// Rewrites `beam` to use the inventions of `grammar` wherever that makes a program more probable.
pub fn refactor(beam: &Beam, grammar: &Grammar) -> Beam {
    if beam.best().is_none() {
        return beam.clone();
    }
    let mut rewriter = Rewriter::with(grammar.library());
    beam.map(grammar, |program| {
        let smallest = rewriter.smallest(program);
        let [new, old] =
            [&smallest, program].map(|form| grammar.log_probability(form, beam.request()));
        if new > old { smallest } else { program.clone() }
    })
}

impl Frontier {
    fn of(beam: &Beam) -> Self {
        let programs = beam
            .solutions()
            .iter()
            .map(|solution| (solution.program.clone(), solution.log_likelihood));
        Self { request: beam.request().clone(), programs: programs.collect() }
    }
}

impl Compressed {
    fn of(library: Library, mut frontiers: Vec<Frontier>, settings: &Settings) -> Self {
        for Frontier { programs, .. } in &mut frontiers {
            let mut seen = foldhash::HashSet::default();
            programs.retain(|(program, _)| seen.insert(program.clone()));
        }
        let (grammar, score) = estimate_charging(library, &frontiers, settings, contracted);
        let beam = |frontier: Frontier| {
            let mut beam = Beam::new(frontier.request);
            for (program, log_likelihood) in frontier.programs {
                beam.offer(program, log_likelihood, &grammar);
            }
            beam
        };
        Self { beams: frontiers.into_iter().map(beam).collect(), grammar, score }
    }
}
