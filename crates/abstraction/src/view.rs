//! The corpus as proposers see it: its current terms, with an estimated cost per leaf.

use dreamcoder_language::Term;
use dreamcoder_language::grammar::log_sum_exp;
use foldhash::HashMap;

use crate::arena::{Arena, Id, Leaf, Leaves};
use crate::corpus::IndexedCorpus;
use crate::objective::CompressionObjective;

/// An optimistic gain under Equation 4 per leaf saved; about twice the typical one. An invention
/// that is never proposed is lost, whereas the scorer rejects those that were overrated.
const NATS_PER_LEAF: f64 = 5.0;
/// Divides log posteriors within a beam, since an invention can make a runner-up the best program.
const TEMPERATURE: f64 = 4.0;

#[derive(Clone, Default)]
pub struct CorpusView {
    pub arena: Arena,
    pub leaves: Leaves,
    /// The programs, and the bodies of the inventions that may change.
    pub roots: Vec<Root>,
    /// The body of each invention.
    pub bodies: HashMap<Leaf, Id>,
    /// An invention costs `entry_price + leaf_price * leaves`.
    pub leaf_price: f64,
    pub entry_price: f64,
    pub is_typed: bool,
    /// Whether an invention must serve two tasks.
    pub needs_sharing: bool,
}

#[derive(Clone, Copy)]
pub struct Root {
    pub id: Id,
    /// The gain in the objective per leaf saved in this term.
    pub weight: f64,
    pub task: u32,
}

/// Every `stride`th program. Samples with different numbers start at different ones.
#[derive(Clone, Copy)]
pub struct Sample {
    pub stride: usize,
    pub number: usize,
}

impl Sample {
    pub const ALL: Self = Self { stride: 1, number: 0 };
}

/// The first and the last task in which something occurs.
#[derive(Clone, Copy, PartialEq)]
pub struct Span(u32, u32);

impl Span {
    pub const NONE: Self = Self(u32::MAX, 0);

    pub fn of(task: u32) -> Self {
        Self(task, task)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn is_shared(self) -> bool {
        self.0 < self.1
    }
}

impl CorpusView {
    pub fn of(corpus: &IndexedCorpus<'_>, sample: Sample) -> Self {
        let mut view = Self { is_typed: corpus.problem.base.is_some(), ..Self::default() };
        let mut programs = Vec::new();
        match corpus.problem.objective {
            CompressionObjective::Size(price) => {
                (view.leaf_price, view.needs_sharing) = (price, price < 1.0 || sample.stride > 1);
                programs.extend(
                    corpus
                        .programs
                        .iter()
                        .skip(sample.number % sample.stride)
                        .step_by(sample.stride)
                        .map(|program| (program, sample.stride as f64)),
                );
            }
            CompressionObjective::Posterior(settings) => {
                (view.leaf_price, view.entry_price, view.needs_sharing) =
                    (settings.structure_penalty, settings.aic, true);
                for joints in corpus.joints() {
                    let total = log_sum_exp(joints.iter().map(|(_, joint)| joint / TEMPERATURE));
                    programs.extend(joints.into_iter().map(|(program, joint)| {
                        (program, NATS_PER_LEAF * (joint / TEMPERATURE - total).exp())
                    }));
                }
            }
        }
        for (program, weight) in programs {
            let id = view.arena.add(&program.text.form, &mut view.leaves);
            view.roots.push(Root { id, weight, task: program.task as u32 });
        }
        for (task, member) in (corpus.problem.tasks.len() as u32..).zip(&corpus.members) {
            let id = view.arena.add(&member.body.form, &mut view.leaves);
            view.bodies.insert(view.leaves.add(&member.stand_in), id);
            view.roots.extend((!member.is_fixed).then_some(Root {
                id,
                weight: view.leaf_price,
                task,
            }));
        }
        view
    }

    /// The invention whose parameters are the free variables of `body`.
    pub fn invention(&mut self, body: Id) -> Term {
        let closed = self.arena.close(body);
        self.arena.term(closed, &self.leaves)
    }

    /// What an invention of `size` leaves costs.
    pub fn price(&self, size: u32) -> f64 {
        self.entry_price + self.leaf_price * f64::from(size)
    }
}
