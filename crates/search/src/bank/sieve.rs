//! Keeping useless programs out of the bank, where their columns do not show that they are.

use std::hash::BuildHasher;

use dreamcoder_language::assembly::{Assembler, Assembly};
use dreamcoder_language::eval::{Heap, Hole};
use dreamcoder_language::{Grammar, Library, Likelihood, Observation, Step, Task, Term, Value};
use foldhash::HashSet;

use super::{Bank, BankHead, Item, ProducerId, ROOT, ScopeId, ScopeRow};
use crate::bank::rules::GroundRule;
use crate::fit::Fitter;
use crate::verifier::Verifier;

/// The most parts in a fragment's result.
const MAX_PARTS: usize = 400;

pub enum Sieve<'a> {
    None,
    /// A formula with a redundant parameter has a shorter equal.
    Parameters(Box<Fitter<'a>>),
    /// A fragment must explain something, and not just as an earlier one does.
    Fragments {
        observation: Box<dyn Observation>,
        effects: HashSet<(ScopeId, u64)>,
    },
    /// The assembly says which pieces it can use. Some productions it applies alone.
    Pieces {
        assembly: Box<dyn Assembly + 'a>,
        reserved: Vec<bool>,
    },
}

impl<'a> Sieve<'a> {
    /// Whether the bank is to make nothing with `head`.
    pub fn reserves(&self, head: BankHead<'_>) -> bool {
        matches!((self, head), (Self::Pieces { reserved, .. }, BankHead::Rule(rule)) if reserved[rule.production])
    }

    /// Fragments must explain something of these `examples`.
    pub fn for_task(verifier: &Verifier<'_>, examples: &[usize], library: &'a Library) -> Self {
        match (verifier.likelihood, library.hole()) {
            (Likelihood::Generative(generator), _) => {
                let outputs: Vec<_> = examples
                    .iter()
                    .map(|&example| &verifier.task.examples[example].output)
                    .collect();
                Self::Fragments {
                    observation: generator.observe(&outputs),
                    effects: HashSet::default(),
                }
            }
            (_, Some((_, Hole::Parameter))) => Self::Parameters(
                Fitter::new(verifier.task, library, verifier.limits())
                    .on_generic_inputs(&verifier.task.request)
                    .into(),
            ),
            _ => Self::None,
        }
    }
}

impl<'a> Bank<'a> {
    /// From now on it makes pieces for `task`, also on the inputs of its tests. Call it first.
    pub fn assemble_with(&mut self, assembler: &dyn Assembler, task: &Task, prior: &'a Grammar) {
        let (rows, library) = (self.scopes[ROOT].rows.len(), prior.library());
        let shown = Task {
            examples: task.examples[..rows].to_vec(),
            ..Task::unchecked(task.request.clone(), Vec::new())
        };
        for case in task.test.iter().take(crate::bidirectional::assemble::ROWS) {
            if let Ok(inputs) = self.machine.read_inputs(&case.inputs, &task.request) {
                self.scopes[ROOT].rows.push(ScopeRow::root(
                    &inputs,
                    Value::ERROR,
                    &mut self.machine,
                ));
            }
        }
        let is_reserved = |leaf: &Term, _| match leaf {
            Term::Primitive(primitive) => assembler.reserves(primitive.name()),
            _ => false,
        };
        // An invention with such a primitive is a piece only if it leaves nothing to work out.
        let reserved = library.productions().iter().map(|production| {
            let term = production.term();
            let is_finished = matches!(term, Term::Invention(_))
                && !term.has_hole()
                && *production.ty() == task.request;
            !is_finished && term.inline_all().count_leaves(is_reserved) > 0
        });
        self.sieve = Sieve::Pieces {
            assembly: assembler.start(&shown, prior),
            reserved: reserved.collect(),
        };
    }

    pub fn assembly(&mut self) -> Option<(&mut (dyn Assembly + 'a), &Heap)> {
        let Sieve::Pieces { assembly, .. } = &mut self.sieve else { return None };
        Some((&mut **assembly, &self.machine.heap))
    }

    /// The outputs that fragments explain, in a generative domain.
    pub fn observation(&self) -> Option<&dyn Observation> {
        if let Sieve::Fragments { observation, .. } = &self.sieve {
            Some(&**observation)
        } else {
            None
        }
    }

    /// What the fragment with this `result` does.
    pub fn step(&mut self, result: Value) -> Option<Step> {
        let result =
            self.machine.heap.write(result, &self.rules.types[self.rules.output], MAX_PARTS)?;
        self.charge(0, 10_000);
        self.observation()?.step(&result)
    }

    /// Whether a candidate is a chain of whole programs, which are put together outside the bank.
    #[inline]
    pub(super) fn is_chain(&self, head: BankHead<'_>, arguments: &[Item], scope: ScopeId) -> bool {
        let (Sieve::Fragments { .. }, BankHead::Rule(rule), ROOT) = (&self.sieve, head, scope)
        else {
            return false;
        };
        let mut rests = rule
            .arguments
            .iter()
            .zip(arguments)
            .filter(|(argument, _)| argument.binds.is_empty() && argument.ty == rule.result);
        rests.any(|(_, item)| !matches!(self.head(item.entry), BankHead::Variable(_)))
    }

    /// Whether to keep a new behaviour, which has this `column` and `holes`.
    pub(super) fn passes(
        &mut self,
        producer: ProducerId,
        arguments: &[Item],
        scope: ScopeId,
        column: &[Value],
        holes: u8,
    ) -> bool {
        if let Sieve::Pieces { assembly, .. } = &self.sieve {
            let ty = match self.producers[producer].head {
                BankHead::Rule(rule) => rule.result,
                BankHead::Variable(_) => return true,
            };
            let column = &column[..self.scopes[scope].rows.len()];
            return self.scopes[scope].depth > 0
                || assembly.admits(&self.rules.types[ty], column, &self.machine.heap);
        }
        let rule = match self.producers[producer].head {
            BankHead::Rule(rule) if rule.result != self.rules.output => return true,
            BankHead::Rule(rule) => Some(rule),
            BankHead::Variable(_) => None,
        };
        match (&self.sieve, rule) {
            (Sieve::Parameters(_), Some(rule)) if holes > 1 && scope == ROOT => {
                !self.is_redundant(rule, arguments)
            }
            (Sieve::Fragments { .. }, _) => {
                let Some(step) = self.step(column[0]) else {
                    // What explains nothing by itself explains nothing in front of something else.
                    let takes_only_the_rest = rule.is_some_and(
                        |rule| matches!(&rule.arguments[..], [rest] if rest.binds.is_empty()),
                    );
                    self.producers[producer].is_dead |= takes_only_the_rest
                        && matches!(self.head(arguments[0].entry), BankHead::Variable(_));
                    return false;
                };
                self.has_new_effect(&step, scope, holes)
            }
            _ => true,
        }
    }

    fn is_redundant(&mut self, rule: &GroundRule, arguments: &[Item]) -> bool {
        let body = self.call(rule, arguments.iter().map(|item| self.term(item.entry)));
        let Sieve::Parameters(fitter) = &mut self.sieve else { return false };
        let is_redundant = fitter.is_redundant(&body.under_lambdas(self.rules.inputs.len()));
        let work = std::mem::take(&mut fitter.work);
        self.charge(0, work as usize);
        is_redundant
    }

    /// Steps that do the same to a state of unrelated numbers are the same.
    fn has_new_effect(&mut self, step: &Step, scope: ScopeId, holes: u8) -> bool {
        let Sieve::Fragments { observation, effects } = &mut self.sieve else { return true };
        let generic: Vec<_> =
            (0..observation.start().len()).map(|position| (position as f64 + 2.0).sqrt()).collect();
        let mut effect = vec![0.0; generic.len()];
        step(&generic, &mut effect);
        effects.insert((scope, state_key(&effect, holes)))
    }
}

/// A hash that is the same for states that agree up to rounding errors.
pub fn state_key(state: &[f64], holes: u8) -> u64 {
    let folded = state.iter().fold(u64::from(holes), |key, &weight| {
        (key ^ u64::from((weight as f32).to_bits()))
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(29)
    });
    foldhash::quality::FixedState::default().hash_one(folded)
}
