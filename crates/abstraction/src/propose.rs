//! Pattern search: growing patterns hole by hole over the corpus, pruned by a bound on the saving.
//!
//! The method is that of Stitch (Bowers et al., POPL 2023), except that a hole may use the pattern's
//! own variables. It then becomes a function parameter, which is how `map` and `filter` are found.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use dreamcoder_language::grammar::log_sum_exp;
use dreamcoder_language::{Deadline, Invention};
use smallvec::smallvec;

use crate::arena::{Arena, Children, Head, Id, Variables, innermost};
use crate::corpus::Corpus;
use crate::pattern::{Match, Pattern, Refinements, Token, outermost_first};

/// About what one leaf of a program costs.
const NATS_PER_LEAF: f64 = 2.5;
/// An invention can make a runner-up the best of its beam, so posteriors are flattened by this.
const TEMPERATURE: f64 = 4.0;
/// How many proposals may have the same matches.
const VARIANTS: usize = 3;
/// How many matches one search may visit.
const MAX_WORK: usize = 2_000_000;
/// Patterns stay within the variables that a bit set tells apart, and within the stack.
const MAX_DEPTH: u32 = 16;
const MAX_TOKENS: usize = 200;

/// The inventions that promise the most, best first.
pub fn inventions(corpus: &Corpus<'_>, deadline: &Deadline) -> Vec<Invention> {
    let mut search = PatternSearch {
        corpus,
        deadline,
        arena: corpus.arena.clone(),
        uses: uses(corpus),
        best: Vec::new(),
        work: 0,
    };
    let roots = (0..corpus.arena.len() as Id).filter(|&id| {
        search.uses[id as usize].weight > 0.0 && matches!(corpus.arena[id].head, Head::Leaf(_))
    });
    let matches =
        roots.map(|root| Match { root, holes: smallvec![root], arguments: Children::new() });
    let matches: Vec<_> = matches.collect();
    if !matches.is_empty() {
        search.grow(Pattern { tokens: Vec::new(), holes: smallvec![0], matches });
    }
    search.best.into_iter().map(|proposal| proposal.invention).collect()
}

/// How often a subterm occurs, and in which tasks: the first and the last.
#[derive(Clone, Copy)]
struct Uses {
    weight: f64,
    tasks: (usize, usize),
}

struct Proposal {
    gain: f64,
    /// A hash of its matches.
    family: u64,
    invention: Invention,
}

struct PatternSearch<'a> {
    corpus: &'a Corpus<'a>,
    deadline: &'a Deadline,
    arena: Arena,
    uses: Vec<Uses>,
    best: Vec<Proposal>,
    work: usize,
}

impl Uses {
    const NONE: Self = Self { weight: 0.0, tasks: (usize::MAX, 0) };

    fn and(self, other: Self) -> Self {
        let tasks = (self.tasks.0.min(other.tasks.0), self.tasks.1.max(other.tasks.1));
        Self { weight: self.weight + other.weight, tasks }
    }
}

fn uses(corpus: &Corpus<'_>) -> Vec<Uses> {
    let mut uses = vec![Uses::NONE; corpus.arena.len()];
    let solved = corpus.tasks.iter().filter(|entry| !entry.programs.is_empty());
    for (task, (entry, joints)) in solved.zip(corpus.joints()).enumerate() {
        let total = log_sum_exp(joints.iter().map(|joint| joint / TEMPERATURE));
        for (program, joint) in entry.programs.iter().zip(joints) {
            let root = &mut uses[program.id as usize];
            *root =
                root.and(Uses { weight: (joint / TEMPERATURE - total).exp(), tasks: (task, task) });
        }
    }
    for parent in (0..uses.len()).rev() {
        for &child in &corpus.arena[parent as Id].children {
            uses[child as usize] = uses[child as usize].and(uses[parent]);
        }
    }
    uses
}

impl PatternSearch<'_> {
    fn grow(&mut self, mut pattern: Pattern) {
        self.work += pattern.matches.len();
        let Some(depth) = pattern.holes.pop() else { return self.finish(pattern) };
        let mut options = self.fixed_heads(&pattern, depth);
        if !pattern.tokens.is_empty() {
            options.extend(self.parameters(&pattern, depth));
        }
        options.retain(|option| self.is_shared(option) && !option.is_dominated(&self.arena));
        let mut options: Vec<_> =
            options.into_iter().map(|option| (self.gain(&option), option)).collect();
        options.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (bound, option) in options {
            let has_room = option.tokens.len() < MAX_TOKENS && self.work < MAX_WORK;
            if bound > self.threshold() && has_room && !self.deadline.has_passed() {
                self.grow(option);
            }
        }
    }

    /// The patterns that write out the head in the next hole.
    fn fixed_heads(&self, pattern: &Pattern, depth: u32) -> Vec<Pattern> {
        let mut groups: BTreeMap<(Head, usize), Vec<Match>> = BTreeMap::new();
        for mut found in pattern.matches.iter().cloned() {
            let node = &self.arena[found.holes.pop().expect("a term per hole")];
            let is_foreign = matches!(node.head, Head::Variable(index) if index >= depth);
            if !is_foreign && depth < MAX_DEPTH {
                found.holes.extend(node.children.iter().rev().copied());
                groups.entry((node.head, node.children.len())).or_default().push(found);
            }
        }
        let extended = |((head, count), matches)| {
            let mut holes = pattern.holes.clone();
            holes.extend(std::iter::repeat_n(depth + u32::from(head == Head::Lambda), count));
            Pattern {
                tokens: [&pattern.tokens[..], &[Token::Fixed(head, count)]].concat(),
                holes,
                matches,
            }
        };
        groups.into_iter().map(extended).collect()
    }

    /// The patterns that put a new or an earlier parameter in the next hole.
    fn parameters(&mut self, pattern: &Pattern, depth: u32) -> Vec<Pattern> {
        let hole = |found: &Match| found.holes[found.holes.len() - 1];
        let used = |found: &Match, arena: &Arena| arena[hole(found)].free & innermost(depth);
        let mut sets: Vec<Variables> =
            pattern.matches.iter().map(|found| used(found, &self.arena)).collect();
        sets.push(sets.iter().fold(0, |all, set| all | set));
        sets.sort_unstable();
        sets.dedup();

        let mut options = Vec::new();
        for variables in sets {
            let passed: Children =
                outermost_first(variables).map(|index| self.arena.variable(index)).collect();
            let mut by_parameter =
                vec![Vec::new(); self.corpus.settings.max_arity.min(pattern.arity() + 1)];
            for found in &pattern.matches {
                // A lambda is always written out, so that the invention is η-long.
                if self.arena[hole(found)].head == Head::Lambda
                    || used(found, &self.arena) & !variables != 0
                {
                    continue;
                }
                let Some(argument) = self.arena.abstract_over(hole(found), depth, &passed) else {
                    continue;
                };
                for (parameter, matches) in by_parameter.iter_mut().enumerate() {
                    if found.arguments.get(parameter).is_none_or(|&earlier| earlier == argument) {
                        let mut found = found.clone();
                        found.holes.pop();
                        found.arguments.extend((parameter == pattern.arity()).then_some(argument));
                        matches.push(found);
                    }
                }
            }
            options.extend(by_parameter.into_iter().enumerate().map(|(parameter, matches)| {
                let tokens =
                    [&pattern.tokens[..], &[Token::Parameter(parameter, variables)]].concat();
                Pattern { tokens, holes: pattern.holes.clone(), matches }
            }));
        }
        options
    }

    fn finish(&mut self, mut pattern: Pattern) {
        self.offer(&pattern, None);
        if let Some(refinements) = pattern.refine(&mut self.arena) {
            self.offer(&pattern, Some(&refinements));
        }
    }

    fn offer(&mut self, pattern: &Pattern, refinements: Option<&Refinements>) {
        let gain = self.gain(pattern);
        let roots: Vec<_> = pattern.matches.iter().map(|found| found.root).collect();
        let family = foldhash::quality::FixedState::default().hash_one(roots);
        let last_variant =
            (0..self.best.len()).filter(|&i| self.best[i].family == family).nth(VARIANTS - 1);
        if gain <= last_variant.map_or(self.threshold(), |last| self.best[last].gain) {
            return;
        }
        let body = pattern.body(refinements, &mut self.arena);
        let Ok(invention) = Invention::new(self.arena.term(body)) else { return };
        if let Some(last) = last_variant {
            self.best.remove(last);
        }
        let rank = self.best.partition_point(|proposal| proposal.gain >= gain);
        self.best.insert(rank, Proposal { gain, family, invention });
        self.best.truncate(self.corpus.settings.proposals);
    }

    /// About the nats that `pattern` gains, and a bound on what filling its holes can.
    fn gain(&self, pattern: &Pattern) -> f64 {
        let saving =
            |found: &Match| self.uses[found.root as usize].weight * found.saving(&self.arena);
        let settings = self.corpus.settings;
        NATS_PER_LEAF * pattern.matches.iter().map(saving).sum::<f64>()
            - settings.structure_penalty * pattern.size() as f64
            - settings.aic
    }

    fn threshold(&self) -> f64 {
        let is_full = self.best.len() == self.corpus.settings.proposals;
        self.best.last().filter(|_| is_full).map_or(0.0, |worst| worst.gain)
    }

    /// Whether at least two tasks would use it.
    fn is_shared(&self, pattern: &Pattern) -> bool {
        let uses = pattern.matches.iter().map(|found| self.uses[found.root as usize]);
        let (first, last) = uses.fold(Uses::NONE, Uses::and).tasks;
        first < last
    }
}
