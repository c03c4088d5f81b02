//! Inverse β-reduction against β-reduction itself, on all small terms.

use dreamcoder_language::Deadline;

use super::invert::{Inverter, Reach};
use super::table::{Space, SpaceKind, VersionTable};
use super::{Refactorings, kind_of};
use crate::arena::{Arena, Id, NodeShape};
use crate::view::{CorpusView, Root};

/// For each number of nodes, all terms over one primitive and three variables.
fn terms(arena: &mut Arena, most: usize) -> Vec<Vec<Id>> {
    let leaves = [
        NodeShape::Leaf(0),
        NodeShape::Variable(0),
        NodeShape::Variable(1),
        NodeShape::Variable(2),
    ];
    let mut by_nodes = vec![Vec::new(), leaves.map(|leaf| arena.node(leaf)).to_vec()];
    for nodes in 2..=most {
        let mut level: Vec<_> =
            by_nodes[nodes - 1].iter().map(|&body| arena.under_lambdas(body, 1)).collect();
        for left in 1..nodes - 1 {
            for &f in &by_nodes[left] {
                level.extend(by_nodes[nodes - 1 - left].iter().map(|&x| arena.apply(f, &[x])));
            }
        }
        by_nodes.push(level);
    }
    by_nodes
}

/// Substitutes `value` for the variable `depth` of `body`, without reducing.
fn substituted(body: Id, depth: u32, value: Id, arena: &mut Arena) -> Id {
    let shape = match arena[body].shape {
        NodeShape::Variable(index) if index == depth => return arena.shift(value, depth),
        NodeShape::Variable(index) if index > depth => NodeShape::Variable(index - 1),
        NodeShape::Lambda(inner) => NodeShape::Lambda(substituted(inner, depth + 1, value, arena)),
        NodeShape::Apply(f, x) => NodeShape::Apply(
            substituted(f, depth, value, arena),
            substituted(x, depth, value, arena),
        ),
        leaf => leaf,
    };
    arena.node(shape)
}

/// All that `id` reduces to in one step.
fn reducts(id: Id, arena: &mut Arena) -> Vec<Id> {
    match arena[id].shape {
        NodeShape::Lambda(body) => {
            reducts(body, arena).into_iter().map(|body| arena.under_lambdas(body, 1)).collect()
        }
        NodeShape::Apply(f, x) => {
            let mut all: Vec<_> =
                reducts(f, arena).into_iter().map(|f| arena.apply(f, &[x])).collect();
            all.extend(reducts(x, arena).into_iter().map(|x| arena.apply(f, &[x])));
            if let NodeShape::Lambda(body) = arena[f].shape {
                all.push(substituted(body, 0, x, arena));
            }
            all
        }
        _ => Vec::new(),
    }
}

fn holds(table: &VersionTable, space: Space, id: Id, arena: &Arena) -> bool {
    match (table.kind(space), arena[id].shape) {
        (SpaceKind::Any, _) => true,
        (SpaceKind::Union(_), _) => {
            table.parts(space).into_iter().any(|member| holds(table, member, id, arena))
        }
        (SpaceKind::Lambda(space), NodeShape::Lambda(body)) => holds(table, space, body, arena),
        (SpaceKind::Apply(a, b), NodeShape::Apply(f, x)) => {
            holds(table, a, f, arena) && holds(table, b, x, arena)
        }
        (SpaceKind::Leaf(a), NodeShape::Leaf(b))
        | (SpaceKind::Variable(a), NodeShape::Variable(b)) => a == b,
        _ => false,
    }
}

#[test]
fn one_step_is_consistent_and_complete() {
    let (mut arena, deadline) = (Arena::default(), Deadline::default());
    let (terms, mut inverter) = (terms(&mut arena, 8), Inverter::new(true, usize::MAX, &deadline));
    let mut singles = Vec::new();
    (0..arena.len() as Id)
        .for_each(|id| singles.push(inverter.table.node(kind_of(arena[id].shape, &singles))));
    // Sets of one term and of two.
    let small = terms[..5].concat();
    let sets = small.iter().zip(small.iter().rev()).flat_map(|(&a, &b)| [[a, a], [a, b]]);
    let inverted: Vec<_> = sets
        .map(|set| {
            let space = inverter.table.union(&set.map(|id| singles[id as usize]));
            (set, inverter.invert(space, Reach::Anywhere))
        })
        .collect();

    let mut members = 0;
    for term in terms.concat() {
        let reducts = reducts(term, &mut arena);
        for &(set, space) in &inverted {
            let belongs = set.iter().any(|id| reducts.contains(id));
            assert_eq!(holds(&inverter.table, space, term, &arena), belongs);
            members += usize::from(belongs);
        }
    }
    assert!(members > 5_000, "{members}");
}

#[test]
fn all_refactorings_reduce_to_their_program_under_any_cap() {
    let mut arena = Arena::default();
    let terms = terms(&mut arena, 10);
    let programs: Vec<_> = terms[5]
        .iter()
        .copied()
        .step_by(7)
        .filter(|&id| reducts(id, &mut arena).is_empty())
        .collect();
    let roots = programs.iter().map(|&id| Root { id, weight: 1.0, task: 0 }).collect();
    let mut view = CorpusView { arena: arena.clone(), roots, ..CorpusView::default() };
    let mut counts = Vec::new();
    for max_nodes in [200, 2_000, usize::MAX] {
        let Refactorings { table, spaces, .. } =
            Refactorings::of(&mut view, 3, max_nodes, &Deadline::default());
        counts.push(0);
        for (&program, &space) in programs.iter().zip(&spaces) {
            for mut term in
                terms.concat().into_iter().filter(|&term| holds(&table, space, term, &view.arena))
            {
                while let Some(&reduct) = reducts(term, &mut arena).first() {
                    term = reduct;
                }
                assert_eq!(term, program);
                *counts.last_mut().unwrap() += 1;
            }
        }
    }
    assert!(counts[0] >= programs.len() && counts[2] > counts[0], "{counts:?}");
}

#[test]
fn parts_are_refactored_independently() {
    // In one step, (* (+ a a) (+ b b)) holds (* (double a) (double b)).
    let mut view = CorpusView::default();
    let arena = &mut view.arena;
    let [times, plus, a, b] = [0, 1, 2, 3].map(|leaf| arena.node(NodeShape::Leaf(leaf)));
    let variable = arena.variable(0);
    let [twice_a, twice_b, twice] = [a, b, variable].map(|x| arena.apply(plus, &[x, x]));
    let double = arena.under_lambdas(twice, 1);
    let calls = [a, b].map(|x| arena.apply(double, &[x]));
    let (program, refactored) =
        (arena.apply(times, &[twice_a, twice_b]), arena.apply(times, &calls));
    view.roots.push(Root { id: program, weight: 1.0, task: 0 });
    let all = Refactorings::of(&mut view, 1, usize::MAX, &Deadline::default());
    assert!(holds(&all.table, all.spaces[0], refactored, &view.arena));

    // With `double` as an invention, the space of a call contains the inlined call.
    let invention = view.arena.node(NodeShape::Leaf(4));
    view.bodies.insert(4, double);
    view.roots[0].id = view.arena.apply(invention, &[a]);
    let all = Refactorings::of(&mut view, 1, usize::MAX, &Deadline::default());
    assert!(holds(&all.table, all.spaces[0], twice_a, &view.arena));
}
