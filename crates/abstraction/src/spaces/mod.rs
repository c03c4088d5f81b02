//! Proposing inventions with version spaces, as in section 3 of DreamCoder (Ellis et al., 2021).
//!
//! Each subterm gets the version space of its n-step inverse β-reductions, in which inlining an
//! invention may be the first step. As in an E-graph, a term's space also holds every combination
//! of its parts' spaces. A beam over those finds the subterms that shrink the corpus most.

mod beam;
mod invert;
mod table;
#[cfg(test)]
mod tests;

use dreamcoder_language::Deadline;

use crate::arena::{Id, NodeShape};
use crate::view::CorpusView;
use invert::{Inverter, Reach};
use table::{Space, SpaceKind, VOID, VersionTable};

/// How much a version space holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpaceSize {
    /// The number of nodes in the version table.
    pub nodes: usize,
    /// The refactorings of all programs. One that can be reached in two ways counts twice.
    pub refactorings: f64,
    /// The steps of inverse β-reduction that every subterm got.
    pub steps: usize,
}

/// The refactorings of a view's roots.
pub struct Refactorings {
    table: VersionTable,
    /// The version space of each root.
    spaces: Vec<Space>,
    steps: usize,
}

impl Refactorings {
    /// Applies up to `steps` inverse β steps, each to all subterms, until `max_nodes` is reached.
    pub fn of(view: &mut CorpusView, steps: usize, max_nodes: usize, deadline: &Deadline) -> Self {
        let mut inverter = Inverter::new(false, max_nodes, deadline);
        let terms = subterms(view);
        let mut singles = Vec::new();
        let inlined = inlinings(view, &terms, &mut inverter.table, &mut singles);

        let mut latest: Vec<_> = terms.iter().map(|&id| singles[id as usize]).collect();
        let mut inverted = vec![Vec::new(); singles.len()];
        let mut whole_steps = 0;
        for step in 1..=steps {
            for (&id, latest) in terms.iter().zip(&mut latest) {
                inverted[id as usize].push(inverter.invert(*latest, Reach::Head));
            }
            if inverter.is_full() {
                break;
            }
            whole_steps = step;
            for (&id, latest) in terms.iter().zip(&mut latest).filter(|_| step < steps) {
                let next = [
                    inverter.invert(*latest, Reach::Anywhere),
                    if step == 1 { inlined[id as usize] } else { VOID },
                ];
                *latest = inverter.table.union(&next);
            }
        }

        let (mut table, mut classes) = (inverter.table, vec![VOID; singles.len()]);
        for &id in &terms {
            let combined = table.node(kind_of(view.arena[id].shape, &classes));
            inverted[id as usize].extend([combined, inlined[id as usize]]);
            classes[id as usize] = table.union(&inverted[id as usize]);
        }
        Self {
            table,
            spaces: view.roots.iter().map(|root| classes[root.id as usize]).collect(),
            steps: whole_steps,
        }
    }

    pub fn size(&self) -> SpaceSize {
        let mut counts: Vec<f64> = Vec::with_capacity(self.table.len());
        for space in 0..self.table.len() as Space {
            let parts = self.table.parts(space).into_iter().map(|part| counts[part as usize]);
            counts.push(match self.table.kind(space) {
                SpaceKind::Void | SpaceKind::Union(_) => parts.sum(),
                _ => parts.product(),
            });
        }
        SpaceSize {
            nodes: self.table.len(),
            refactorings: self.spaces.iter().map(|&space| counts[space as usize]).sum(),
            steps: self.steps,
        }
    }
}

/// The subterms of the roots, each after its parts.
fn subterms(view: &CorpusView) -> Vec<Id> {
    let mut is_used = vec![false; view.arena.len()];
    view.roots.iter().for_each(|root| is_used[root.id as usize] = true);
    for id in (0..is_used.len()).rev() {
        for child in view.arena[id as Id].shape.children() {
            is_used[child as usize] |= is_used[id];
        }
    }
    (0..is_used.len() as Id).filter(|&id| is_used[id as usize]).collect()
}

/// For each of `terms`, the space of the results of inlining one call in it. Also fills `singles`
/// with each term's singleton space.
fn inlinings(
    view: &mut CorpusView,
    terms: &[Id],
    table: &mut VersionTable,
    singles: &mut Vec<Space>,
) -> Vec<Space> {
    let mut unfolded = vec![None; view.arena.len()];
    for &id in terms {
        if let NodeShape::Leaf(leaf) = view.arena[view.arena.head(id)].shape
            && let Some(&body) = view.bodies.get(&leaf)
            && let (_, arguments) = view.arena.spine(id)
            && arguments.len() >= view.arena.strip_lambdas(body).0 as usize
        {
            unfolded[id as usize] = view.arena.reduce(body, &arguments);
        }
    }
    for id in 0..view.arena.len() as Id {
        singles.push(table.node(kind_of(view.arena[id].shape, singles)));
    }
    let mut inlined = vec![VOID; unfolded.len()];
    for &id in terms {
        let (single, inner) = (|id: Id| singles[id as usize], |id: Id| inlined[id as usize]);
        let parts = match view.arena[id].shape {
            NodeShape::Lambda(body) => [table.node(SpaceKind::Lambda(inner(body))), VOID],
            NodeShape::Apply(f, x) => [
                table.node(SpaceKind::Apply(inner(f), single(x))),
                table.node(SpaceKind::Apply(single(f), inner(x))),
            ],
            _ => [VOID; 2],
        };
        inlined[id as usize] =
            table.union(&[parts[0], parts[1], unfolded[id as usize].map_or(VOID, single)]);
    }
    inlined
}

/// `shape` over the `spaces` of its children.
fn kind_of(shape: NodeShape, spaces: &[Space]) -> SpaceKind {
    match shape {
        NodeShape::Leaf(leaf) => SpaceKind::Leaf(leaf),
        NodeShape::Variable(index) => SpaceKind::Variable(index),
        NodeShape::Lambda(body) => SpaceKind::Lambda(spaces[body as usize]),
        NodeShape::Apply(f, x) => SpaceKind::Apply(spaces[f as usize], spaces[x as usize]),
    }
}
