//! Starting a bank for a task, once for each of its constants and again for each counterexample.

use dreamcoder_language::eval::Hole;
use dreamcoder_language::{Grammar, Json, Machine, Task, Value, random};
use foldhash::HashMap;
use rand::seq::SliceRandom;

use super::scope::BankScope;
use super::{Bank, ROOT, STORED_SHARE, ScopeRow};
use crate::verifier::load;
use crate::{Meter, SearchContext, Verifier};

/// The value of every fitted parameter in the bank, chosen to be unlikely to equal anything else.
const GENERIC_NUMBER: f64 = 1.327_413_59;
/// With more examples than this, the first rows are a random sample of them.
const UNSHUFFLED: usize = 24;

impl<'a> Bank<'a> {
    /// Calls `work` with the verifier and a new bank whose root rows are these `examples` of the
    /// context's task. `work` must return the bank's meter.
    pub fn search<'v>(
        context: &'a mut SearchContext<'v>,
        examples: &[usize],
        work: impl FnOnce(Self, &'a mut Verifier<'v>) -> Meter,
    ) {
        let SearchContext { verifier, meter, guide, searcher, rules, budget, seed, .. } = context;
        let rules =
            rules.get_or_init(|| searcher.rules_for(&verifier.task.request, &budget.deadline));
        let (guide, memory): (&Grammar, _) = (guide, budget.memory);
        let filling = |hole| match hole {
            Hole::Constant { .. } => verifier.constant().into(),
            Hole::Parameter => GENERIC_NUMBER.into(),
            _ => Json::Null,
        };
        let mut machine =
            Machine::remembering(guide.library(), verifier.limits(), memory / 128, &filling);
        machine.heap.limit(memory);
        machine.deadline = meter.deadline().clone();
        let rows = examples.iter().map(|&example| {
            let (inputs, output) = load(verifier.task, example, &mut machine);
            ScopeRow::root(&inputs, output, &mut machine)
        });
        let root = BankScope::new(rules.inputs.clone(), rows.collect());
        let bank = Self {
            machine,
            meter: meter.clone(),
            rules,
            overhead: 0,
            guide,
            filter: None,
            closed_scope: None,
            random: random(*seed, &[1]),
            capacity: (memory as f64 * STORED_SHARE) as usize,
            is_full: false,
            charged_fuel: 0,
            scopes: vec![root],
            nonterminals: Vec::new(),
            producers: Vec::new(),
            views: Vec::new(),
            entries: Vec::new(),
            children: Vec::new(),
            behaviours: Vec::new(),
            columns: Vec::new(),
            scratch: Vec::new(),
            closures: Vec::new(),
            known_costs: HashMap::default(),
            constant_functions: HashMap::default(),
        };
        *meter = work(bank, verifier);
    }

    /// Adds the first `count` test inputs of `task` to the root rows, before anything is made.
    pub fn add_test_inputs(&mut self, task: &Task, count: usize) {
        for case in task.test.iter().take(count) {
            if let Ok(inputs) = self.machine.read_inputs(&case.inputs, &task.request) {
                let row = ScopeRow::root(&inputs, Value::ERROR, &mut self.machine);
                self.scopes[ROOT].rows.push(row);
            }
        }
    }
}

/// Runs `attempt` for each of the task's constants, since a bank has one value in its holes.
///
/// `attempt` first gets at most `rows` examples. If it returns a counterexample, it is restarted
/// with that added (CEGIS: Solar-Lezama et al., 2006), since the rows that let a wrong program
/// through may have pruned the right one as observationally equivalent.
pub fn attempts<'v>(
    context: &mut SearchContext<'v>,
    rows: usize,
    mut attempt: impl FnMut(&mut SearchContext<'v>, &[usize]) -> Option<usize>,
) {
    let (task, constants) = (context.task(), std::mem::take(&mut context.verifier.constants));
    let mut fillings: Vec<_> =
        constants.iter().map(|text| (Some(text), promise(text, task))).collect();
    fillings.sort_by(|a, b| b.1.total_cmp(&a.1));
    if fillings.is_empty() {
        fillings.push((None, 1.0));
    }
    let mut first = Vec::from_iter(0..task.examples.len());
    if first.len() > UNSHUFFLED {
        first.shuffle(&mut random(context.seed, &[]));
    }
    first.truncate(rows);
    // Nearly any program gives a generative task's outputs, so one solution says little.
    let ends_when_solved = !context.verifier.likelihood.is_generative();
    context.divide(&fillings, ends_when_solved, |context, filling| {
        context.verifier.constants = Vec::from_iter(filling.cloned());
        let mut rows = first.clone();
        while let Some(example) = attempt(context, &rows) {
            rows.push(example);
        }
    });
    context.verifier.constants = constants;
}

/// A constant's weight: 0.1 plus the share of examples that have it in the output but in no input.
fn promise(constant: &str, task: &Task) -> f64 {
    let has = |json: &Json| json.as_str().is_some_and(|text| text.contains(constant));
    let needing = task
        .examples
        .iter()
        .filter(|example| has(&example.output) && !example.inputs.iter().any(has));
    0.1 + needing.count() as f64 / task.examples.len() as f64
}
