//! Each invention: what it is, where it is used, and what it does.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::calls::{InventionCaller, Site};
use super::exhibit::{Exhibit, Specimen};
use super::source::SourceText;
use super::tasks::Results;
use crate::language::Invention;
use crate::{Cycle, Model, Task, Term, Type};

/// Attempts at example calls: per invention, and in total so that a huge library stays quick.
const ATTEMPTS: usize = 120;
const ALL_ATTEMPTS: usize = 8_000;
const LEAST_ATTEMPTS: usize = 4;
const NAMED_TASKS: usize = 4;

#[derive(Serialize)]
pub struct InventionCard {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
    pub layer: usize,
    /// The cycle that added it.
    cycle: Option<usize>,
    source: SourceText,
    /// The positions of the inventions in its definition.
    pub parts: Vec<usize>,
    /// The inventions that call it.
    callers: Vec<String>,
    /// How many tasks' programs name it, and the numbers and names of the first few.
    pub uses: usize,
    tasks: Vec<(usize, String)>,
    pub examples: Vec<Specimen>,
    /// Whether the examples are tasks that use it, because no direct call gave anything to show.
    pub is_shown_in_use: bool,
}

#[derive(Default)]
struct Uses<'a> {
    sites: Vec<Site<'a>>,
    tasks: BTreeSet<usize>,
    callers: BTreeSet<usize>,
}

pub fn entries(results: &Results) -> Vec<InventionCard> {
    let (run, model) = (&results.run, results.run.model());
    let inventions: Vec<_> = model.library().inventions().collect();
    let uses = uses(results, &inventions);
    let attempts = (ALL_ATTEMPTS / inventions.len().max(1)).clamp(LEAST_ATTEMPTS, ATTEMPTS);
    let mut caller = InventionCaller::new(model, super::affordable(attempts, run));
    let entry = |(position, &(name, invention)): (usize, &(&str, &Invention))| {
        let Uses { sites, tasks, callers } = &uses[position];
        let any = run.tasks().train.iter().map(|task| Site { arguments: &[], task });
        let sites = if sites.is_empty() { &any.collect() } else { sites };
        let mut examples = caller.examples(invention, sites);
        let is_shown_in_use = examples.is_empty();
        if is_shown_in_use {
            examples.extend(
                tasks.iter().take(NAMED_TASKS).map(|&task| in_use(results.task(task), model)),
            );
        }
        let is_its_cycle = |cycle: &Cycle| cycle.invented.iter().any(|new| new == name);
        let named = tasks.iter().take(NAMED_TASKS);
        InventionCard {
            name: name.to_owned(),
            ty: invention.ty().clone(),
            layer: invention.depth(),
            cycle: run.cycles().iter().rposition(is_its_cycle).map(|index| index + 1),
            source: SourceText::of(invention.body(), invention.ty(), model.library()),
            parts: (0..position).filter(|&part| uses[part].callers.contains(&position)).collect(),
            callers: callers.iter().map(|&caller| inventions[caller].0.to_owned()).collect(),
            uses: tasks.len(),
            tasks: named.map(|&task| (task, results.task(task).name.clone())).collect(),
            examples,
            is_shown_in_use,
        }
    };
    inventions.iter().enumerate().map(entry).collect()
}

fn in_use(task: &Task, model: &Model) -> Specimen {
    let exhibit = Exhibit::of(&task.examples, model.domain());
    Specimen { source: SourceText::default(), note: Some(task.name.clone()), exhibit, interest: 0 }
}

/// The call sites, tasks and callers of each of `inventions`.
fn uses<'a>(results: &'a Results, inventions: &[(&str, &'a Invention)]) -> Vec<Uses<'a>> {
    let positions: HashMap<_, _> = inventions.iter().map(|entry| entry.1).zip(0usize..).collect();
    let mut uses: Vec<Uses<'_>> = inventions.iter().map(|_| Uses::default()).collect();
    let calls_in = |term: &'a Term| {
        let known = |(invention, arguments)| Some((*positions.get(invention)?, arguments));
        calls(term).into_iter().filter_map(known)
    };
    for (number, sketch) in results.sketches() {
        for (position, arguments) in calls_in(sketch) {
            uses[position].sites.push(Site { arguments, task: results.task(number) });
            uses[position].tasks.insert(number);
        }
    }
    // Callers follow their callees, so in reverse order a caller has its task before passing it on.
    for (caller, (_, invention)) in inventions.iter().enumerate().rev() {
        let task = uses[caller].sites.first().map(|site| site.task);
        for (position, arguments) in calls_in(invention.body()) {
            uses[position].sites.extend(task.map(|task| Site { arguments, task }));
            uses[position].callers.insert(caller);
        }
    }
    uses
}

fn calls(term: &Term) -> Vec<(&Invention, &[Term])> {
    let (head, arguments) = term.spine();
    let own = match head {
        Term::Invention(invention) => vec![(invention, arguments)],
        Term::Lambda(body) => calls(body),
        _ => Vec::new(),
    };
    own.into_iter().chain(arguments.iter().flat_map(calls)).collect()
}
