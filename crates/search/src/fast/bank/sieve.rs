//! Keeping useless programs out of the bank, where their columns do not show that they are.

use std::hash::BuildHasher;

use dreamcoder_language::eval::Hole;
use dreamcoder_language::{Library, Likelihood, Observation, Step, Value};
use foldhash::HashSet;

use super::{Bank, Head, Item, ProducerId, ROOT, ScopeId};
use crate::fit::Fitter;
use crate::judge::Judge;

/// Chains are searched on this many outputs, or on fewer if their states would be longer than this.
/// The judge sees all.
const OBSERVED: [usize; 3] = [24, 12, 5];
const MAX_STATE: usize = 400;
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
}

impl<'a> Sieve<'a> {
    pub fn for_task(judge: &Judge<'_>, library: &'a Library) -> Self {
        match (judge.likelihood, library.hole()) {
            (Likelihood::Generative(generator), _) => {
                let outputs: Vec<_> =
                    judge.task.examples.iter().map(|example| &example.output).collect();
                let [many, some, few] =
                    OBSERVED.map(|count| generator.observe(&outputs[..count.min(outputs.len())]));
                let observation = [many, some]
                    .into_iter()
                    .find(|observation| observation.start().len() <= MAX_STATE)
                    .unwrap_or(few);
                Self::Fragments { observation, effects: HashSet::default() }
            }
            (_, Some((_, Hole::Parameter))) => Self::Parameters(
                Fitter::new(judge.task, library, judge.limits())
                    .on_generic_inputs(&judge.task.request)
                    .into(),
            ),
            _ => Self::None,
        }
    }
}

impl Bank<'_> {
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
    pub(super) fn is_chain(&self, head: Head<'_>, arguments: &[Item], scope: ScopeId) -> bool {
        let (Sieve::Fragments { .. }, Head::Rule(rule), ROOT) = (&self.sieve, head, scope) else {
            return false;
        };
        let mut rests = rule
            .arguments
            .iter()
            .zip(arguments)
            .filter(|(argument, _)| argument.binds.is_empty() && argument.ty == rule.result);
        rests.any(|(_, item)| !matches!(self.head(item.entry), Head::Variable(_)))
    }

    /// Whether to keep a new behaviour, whose first value is `first` and which has `holes`.
    pub(super) fn passes(
        &mut self,
        producer: ProducerId,
        arguments: &[Item],
        scope: ScopeId,
        first: Value,
        holes: u8,
    ) -> bool {
        let head = self.producers[producer].head;
        match (&self.sieve, head) {
            (Sieve::Parameters(_), Head::Rule(rule))
                if holes > 1 && scope == ROOT && rule.result == self.rules.output =>
            {
                let program = self
                    .call(rule, arguments.iter().map(|item| self.term(item.entry)))
                    .under_lambdas(self.rules.inputs.len());
                let Sieve::Parameters(fitter) = &mut self.sieve else { return true };
                let (is_redundant, work) =
                    (fitter.is_redundant(&program), std::mem::take(&mut fitter.work));
                self.charge(0, work as usize);
                !is_redundant
            }
            (Sieve::Fragments { .. }, _) if !matches!(head, Head::Rule(rule) if rule.result != self.rules.output) =>
            {
                let Some(step) = self.step(first) else {
                    // What explains nothing by itself explains nothing in front of something else.
                    self.producers[producer].is_dead |= matches!(arguments, [only] if matches!(self.head(only.entry), Head::Variable(_)))
                        && matches!(head, Head::Rule(rule) if rule.arguments[0].binds.is_empty());
                    return false;
                };
                let Sieve::Fragments { observation, effects } = &mut self.sieve else {
                    return true;
                };
                let generic: Vec<_> = (0..observation.start().len())
                    .map(|position| (position as f64 + 2.0).sqrt())
                    .collect();
                let mut effect = vec![0.0; generic.len()];
                step(&generic, &mut effect);
                effects.insert((scope, state_key(&effect, holes)))
            }
            _ => true,
        }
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
