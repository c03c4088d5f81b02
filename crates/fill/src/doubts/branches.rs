//! How many examples support each branch of a rule.
//!
//! A *fork* is an `if`, a `lookup`, or an edit with a fallback. Its *arms* are its outcomes.

use std::collections::{BTreeSet, HashMap};

use dreamcoder_language::{Library, Term};

use super::{Case, Doubt};
use crate::column::Column;
use crate::rule::Rule;
use crate::runner::{Programs, Runner};
use crate::table::Row;

/// The names of the two arms of an `if` or of a fallback.
const SIDES: [&str; 2] = ["yes", "no"];
/// The most words that are stored for the examples of one arm.
const MAX_WORDS: usize = 10_000;

pub struct BranchSupport {
    /// In preorder, so that a fork comes after the `if` that encloses it.
    forks: Vec<Fork>,
    /// Whether every branch of the rule returns a constant.
    has_only_literals: bool,
    examples: usize,
}

struct Fork {
    kind: BranchKind,
    /// The position of the program that says which arm is taken.
    test: usize,
    /// The enclosing `if`, and the arm of it that holds this fork.
    within: Option<(usize, &'static str)>,
    arms: HashMap<String, Arm>,
}

#[derive(Clone, Copy, PartialEq)]
enum BranchKind {
    Condition,
    Fallback,
    Table,
}

/// The examples that take one arm.
struct Arm {
    /// The rule's inputs in the first such example.
    inputs: Vec<String>,
    /// Whether another example with different inputs takes this arm too.
    is_confirmed: bool,
    /// The words that occur in all these examples (`shared`), and in any (`seen`).
    shared: BTreeSet<Word>,
    seen: BTreeSet<Word>,
}

/// The position of a column among all inputs, and a lowercase word in it.
type Word = (usize, String);

impl BranchSupport {
    pub fn of(
        rule: &Rule,
        column: &Column<'_>,
        programs: &mut Programs,
        library: &Library,
    ) -> Self {
        let body = rule.program.strip_lambdas().1;
        let (has_only_literals, examples) = (has_only_literals(body), column.examples.len());
        let mut branches = Self { forks: Vec::new(), has_only_literals, examples };
        branches.add_forks(body, None, &mut |test| programs.add(rule.part(test)));
        let mut runner = programs.runner(library);
        let examples = if branches.forks.is_empty() { &[] } else { &column.examples[..] };
        for &row in examples {
            let (inputs, words) = (column.cells(row, &rule.columns), words(row, column));
            let inputs: Vec<_> = inputs.iter().map(|cell| cell.to_string()).collect();
            for (fork, arm) in branches.path(&inputs, &mut runner) {
                let first = || Arm {
                    inputs: inputs.clone(),
                    is_confirmed: false,
                    shared: words.clone(),
                    seen: BTreeSet::new(),
                };
                let arm = branches.forks[fork].arms.entry(arm).or_insert_with(first);
                arm.is_confirmed |= arm.inputs != inputs;
                arm.shared.retain(|word| words.contains(word));
                arm.seen
                    .extend(words.iter().take(MAX_WORDS.saturating_sub(arm.seen.len())).cloned());
            }
        }
        branches
    }

    pub fn list_the_examples(&self) -> bool {
        let is_end =
            |fork, side: &str| self.forks.iter().all(|other| other.within != Some((fork, side)));
        let is_lone = |(position, fork): (usize, &Fork)| {
            fork.arms.iter().all(|(side, arm)| !arm.is_confirmed || !is_end(position, side))
        };
        self.has_only_literals
            && self.forks.iter().enumerate().all(is_lone)
            && (self.examples == 1 || !self.forks.is_empty())
    }

    pub fn doubt(
        &self,
        case: Case<'_>,
        column: &Column<'_>,
        runner: &mut Runner<'_>,
    ) -> Option<Doubt> {
        self.path(case.inputs, runner).into_iter().find_map(|(fork, side)| {
            let Fork { kind, arms, .. } = &self.forks[fork];
            let Some(arm) = arms.get(&side) else { return Some(Doubt::LoneBranch) };
            if arm.inputs == case.inputs {
                return None;
            } else if !arm.is_confirmed {
                return Some(Doubt::LoneBranch);
            }
            let (_, other) =
                arms.iter().find(|(other, _)| **other != side && *kind == BranchKind::Condition)?;
            let words = words(case.row, column);
            // A marker is a word that all examples of one arm have, and none of the other arm.
            let has_marker = |of: &Arm, beside: &Arm| {
                let markers = of.shared.difference(&beside.seen).filter(|_| of.is_confirmed);
                markers.map(|marker| words.contains(marker)).max()
            };
            (has_marker(arm, other) == Some(false) || has_marker(other, arm) == Some(true))
                .then_some(Doubt::WrongBranch)
        })
    }

    /// The forks that `inputs` reach, and the arm that they take at each.
    fn path(&self, inputs: &[impl AsRef<str>], runner: &mut Runner<'_>) -> Vec<(usize, String)> {
        let mut path: Vec<(usize, String)> = Vec::new();
        for (position, Fork { kind, test, within, .. }) in self.forks.iter().enumerate() {
            if within.is_some_and(|(fork, side)| {
                !path.iter().any(|step| step.0 == fork && step.1 == side)
            }) {
                continue;
            }
            let side = |is_first: bool| SIDES[usize::from(!is_first)].to_owned();
            let arm = match kind {
                BranchKind::Condition => runner.run(*test, inputs).map(side),
                BranchKind::Fallback => Some(side(runner.run::<String>(*test, inputs).is_some())),
                BranchKind::Table => runner.run(*test, inputs),
            };
            path.extend(arm.map(|arm| (position, arm)));
        }
        path
    }

    fn add_forks(
        &mut self,
        term: &Term,
        within: Option<(usize, &'static str)>,
        compile: &mut dyn FnMut(&Term) -> usize,
    ) {
        let (Term::Primitive(head), arguments) = term.spine() else { return };
        let fork = match (head.name(), arguments) {
            ("if", [condition, ..]) => Some((BranchKind::Condition, condition.clone())),
            ("or-empty" | "or-same", [text, edit]) => {
                Some((BranchKind::Fallback, edit.clone().apply([text.clone()])))
            }
            ("lookup", [key, _]) => Some((BranchKind::Table, key.clone())),
            _ => None,
        };
        let position = self.forks.len();
        self.forks.extend(fork.map(|(kind, test)| Fork {
            kind,
            test: compile(&test),
            within,
            arms: HashMap::new(),
        }));
        for (index, argument) in arguments.iter().enumerate() {
            let is_arm = head.is_conditional() && index > 0;
            self.add_forks(
                argument,
                if is_arm { Some((position, SIDES[index - 1])) } else { within },
                compile,
            );
        }
    }
}

fn has_only_literals(term: &Term) -> bool {
    match term.spine() {
        (Term::Primitive(head), [_, arms @ ..]) if head.is_conditional() => {
            arms.iter().all(has_only_literals)
        }
        _ => term.count_leaves(|leaf, _| matches!(leaf, Term::Variable(_))) == 0,
    }
}

fn words(row: Row, column: &Column<'_>) -> BTreeSet<Word> {
    let mut words = BTreeSet::new();
    for (position, cell) in column.cells(row, &column.inputs).iter().enumerate() {
        let own = cell.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1);
        words.extend(own.map(|word| (position, word.to_lowercase())));
    }
    words
}
