//! The pruned search against brute force, and its predictions against real rewriting.

use dreamcoder_language::{Deadline, Primitive, Random, Term, Type, random};
use rand::RngExt;

use super::{PatternOptions, propose};
use crate::arena::{Arena, Id, Ids, NodeShape};
use crate::corpus::IndexedCorpus;
use crate::matching::InventionPattern;
use crate::objective::CompressionObjective;
use crate::problem::Problem;
use crate::view::{CorpusView, Sample};
use crate::{Frontier, Refactoring};

const ARITY: usize = 2;

/// With two symbols, matches nest and overlap all the time.
fn term(leaves: u32, random: &mut Random) -> Term {
    if leaves == 1 {
        return Term::Primitive(Primitive::symbol(
            ["a", "a", "b"][random.random_range(0..3)],
            Type::Variable(0),
        ));
    }
    let right = if random.random_bool(0.6) { 1 } else { random.random_range(1..leaves) };
    term(leaves - right, random).apply([term(right, random)])
}

/// Every way to put parameters in `id`, with what each parameter stands for.
fn generalisations(id: Id, bound: &Ids, arena: &mut Arena) -> Vec<(Id, Ids)> {
    let mut all = match arena[id].shape {
        NodeShape::Apply(f, x) => {
            let mut all = Vec::new();
            for (f, bound) in generalisations(f, bound, arena) {
                for (x, bound) in generalisations(x, &bound, arena) {
                    all.push((arena.apply(f, &[x]), bound));
                }
            }
            all
        }
        _ => vec![(id, bound.clone())],
    };
    let longer: Ids = bound.iter().copied().chain([id]).take(ARITY).collect();
    for index in (0..longer.len()).filter(|&index| longer[index] == id) {
        all.push((
            arena.variable(index as u32),
            if index < bound.len() { bound.clone() } else { longer.clone() },
        ));
    }
    all
}

#[test]
fn the_search_finds_the_best_pattern_and_predicts_its_saving() {
    let mut paying = 0;
    for seed in 0..60 {
        let mut random = random(seed, &[]);
        let task = |_| Frontier {
            request: Type::Variable(0),
            programs: vec![(term(random.random_range(6..12), &mut random), 0.0)],
        };
        let problem = Problem {
            objective: CompressionObjective::Size(1.0),
            allows_third_order: true,
            base: None,
            given: Vec::new(),
            tasks: (0..5).map(task).collect(),
        };
        let corpus = IndexedCorpus::new(&problem);
        let mut view = CorpusView::of(&corpus, Sample::ALL);
        let subterms = view.arena.len() as Id;
        let measure = |body: Id, view: &mut CorpusView| {
            corpus.size() as f64 - corpus.size_with(&view.invention(body), 1.0)
        };

        let options = PatternOptions {
            max_arity: ARITY,
            refactoring: Refactoring::Full,
            count: 4,
            floor: 0.0,
            share_of_best: 0.0,
            work: usize::MAX,
            memory: usize::MAX,
        };
        let proposals = propose(&mut view, options, &Deadline::default());
        for proposal in &proposals {
            let invention = view.invention(proposal.body);
            let written = corpus.with(&invention).unwrap();
            assert_eq!(
                [measure(proposal.body, &mut view), written.score - corpus.score],
                [proposal.gain; 2],
                "{invention}"
            );
        }

        let mut patterns: Vec<_> = (0..subterms)
            .flat_map(|id| generalisations(id, &Ids::new(), &mut view.arena))
            .map(|(body, bound)| (body, bound.len()))
            .collect();
        patterns.sort_unstable();
        patterns.dedup();
        let mut best = 0.0f64;
        for (body, arity) in patterns {
            let pattern = InventionPattern { arity: arity as u32, body };
            let matches: Vec<_> = (0..subterms)
                .filter_map(|id| pattern.arguments_for(id, false, &mut view.arena))
                .collect();
            // A parameter must vary, and differ from the other.
            let varies = |i: usize| {
                matches.iter().any(|found| found[i] != matches[0][i])
                    && (i == 0 || matches.iter().any(|found| found[0] != found[i]))
            };
            if !matches.is_empty() && (0..arity).all(varies) {
                best = best.max(measure(body, &mut view));
            }
        }
        assert_eq!(proposals.first().map_or(0.0, |proposal| proposal.gain), best, "seed {seed}");
        paying += usize::from(best > 0.0);
    }
    assert!(paying > 50, "{paying}");
}
