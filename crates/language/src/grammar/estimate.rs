//! Re-estimating a unigram grammar from beams: one step of inside-outside.

use std::ops::Range;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Derivation, Library, log_sum_exp};
use crate::Beam;

/// The programs of all tasks, reduced to what their probabilities depend on.
pub struct Estimate<'a> {
    library: &'a Library,
    /// The distinct sets of candidates among which choices were made.
    menus: Vec<Vec<usize>>,
    /// For each choice of each program: its index in `menus`, and the chosen head.
    choices: Vec<[u32; 2]>,
    /// The programs of all tasks, in task order.
    programs: Vec<ProgramChoices>,
}

struct ProgramChoices {
    task: usize,
    /// The log likelihood, less what choosing among variables costs.
    constant: f64,
    choices: Range<usize>,
}

impl<'a> Estimate<'a> {
    /// Takes, for each task, the derivation and log likelihood of each of its programs.
    pub fn new<'d>(
        library: &'a Library,
        tasks: impl Iterator<Item = impl Iterator<Item = (&'d Derivation, f64)>>,
    ) -> Self {
        let (mut menus, mut known) = (Vec::new(), HashMap::default());
        let (mut choices, mut programs) = (Vec::new(), Vec::new());
        for (task, derivations) in tasks.enumerate() {
            for (derivation, mut constant) in derivations {
                let start = choices.len();
                choices.extend(derivation.choices.iter().map(|choice| {
                    constant -= choice.log_alternatives();
                    let menu = *known
                        .entry((&choice.request, choice.variables > 0))
                        .or_insert_with(|| {
                            menus.push(library.candidates(choice).collect());
                            menus.len() - 1
                        });
                    [menu as u32, choice.head(library) as u32]
                }));
                programs.push(ProgramChoices { task, constant, choices: start..choices.len() });
            }
        }
        Self { library, menus, choices, programs }
    }

    /// New log weights, ln(used + c) - ln(possible + c) for the pseudo-count c, counting each
    /// program by its posterior under the log weights `current`.
    pub fn reestimate(&self, current: &[f64], pseudo_count: f64) -> Vec<f64> {
        let mut used = vec![pseudo_count; self.library.heads()];
        let mut possible = used.clone();
        let mut visits = vec![0.0; self.menus.len()];
        for (programs, joints) in self.tasks().zip(self.joints(current)) {
            let total = log_sum_exp(joints.iter().copied());
            for (program, joint) in programs.iter().zip(joints) {
                let posterior = (joint - total).exp();
                for [menu, head] in self.choices(program) {
                    used[head] += posterior;
                    visits[menu] += posterior;
                }
            }
        }
        for (menu, visits) in self.menus.iter().zip(visits) {
            menu.iter().for_each(|&head| possible[head] += visits);
        }
        used.iter().zip(possible).map(|(used, possible)| used.ln() - possible.ln()).collect()
    }

    /// Σ over tasks of ln Σ over programs of prior × likelihood, under the log `weights`.
    pub fn log_evidence(&self, weights: &[f64]) -> f64 {
        self.joints(weights).map(|joints| log_sum_exp(joints.into_iter())).sum()
    }

    /// For each task that has programs, ln(prior × likelihood) of each, under the log `weights`.
    pub fn joints(&self, weights: &[f64]) -> impl Iterator<Item = SmallVec<[f64; Beam::WIDTH]>> {
        let total = |menu: &Vec<usize>| log_sum_exp(menu.iter().map(|&head| weights[head]));
        let totals: Vec<f64> = self.menus.iter().map(total).collect();
        self.tasks().map(move |programs| {
            let joint = |program: &ProgramChoices| {
                let choices =
                    self.choices(program).map(|[menu, head]| weights[head] - totals[menu]);
                program.constant + choices.sum::<f64>()
            };
            programs.iter().map(joint).collect()
        })
    }

    fn tasks(&self) -> impl Iterator<Item = &[ProgramChoices]> {
        self.programs.chunk_by(|a, b| a.task == b.task)
    }

    fn choices(&self, program: &ProgramChoices) -> impl Iterator<Item = [usize; 2]> {
        self.choices[program.choices.clone()].iter().map(|choice| choice.map(|at| at as usize))
    }
}
