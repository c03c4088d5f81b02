//! Enumeration with its bounds and threads, against a plain one without either.

use std::sync::{Arc, Mutex};

use dreamcoder_domains::{List, Logo, Origami, Physics, Text};
use dreamcoder_language::grammar::{Head, Slot, log_sum_exp};
use dreamcoder_language::syntax::{Instance, Unifier};
use dreamcoder_language::{Deadline, Grammar, Invention, Library, Type, random};
use dreamcoder_search::{Domain, Sweep};
use rand::RngExt;

const BOUND: f64 = 10.0;

type Hole<'a> = (Instance<'a>, Slot, Vec<Instance<'a>>);

/// The cost of each way to fill `holes`, the last one first, that stays below the bound.
fn costs<'a>(
    grammar: &'a Grammar,
    mut holes: Vec<Hole<'a>>,
    spent: f64,
    unifier: &mut Unifier<'a>,
) -> Vec<f64> {
    let Some((mut request, slot, mut scope)) = holes.pop() else { return vec![spent] };
    let (library, weights) = (grammar.library(), grammar.weights(slot));
    while let Some((from, to)) = unifier.as_arrow(request) {
        scope.push(from);
        request = to;
    }
    let variables = library.variables_for(request, &scope, unifier);
    let shared = weights[library.variable_head()] - (variables.len() as f64).ln();
    let productions = library.productions_for(request, unifier).into_iter();
    let mut heads: Vec<_> = productions.map(|i| (Head::Production(i), weights[i])).collect();
    heads.extend(variables.iter().map(|&index| (Head::Variable(index), shared)));
    let (total, mut all) = (spent + log_sum_exp(heads.iter().map(|head| head.1)), Vec::new());
    for (head, weight) in heads.into_iter().filter(|head| total - head.1 < BOUND) {
        let (mark, mut holes) = (unifier.mark(), holes.clone());
        let arguments = library.choose(head, request, &scope, unifier).unwrap().into_iter();
        holes.extend(arguments.rev().map(|(request, slot)| (request, slot, scope.clone())));
        all.extend(costs(grammar, holes, total - weight, unifier));
        unifier.undo(mark);
    }
    all
}

#[test]
fn a_window_holds_each_of_its_programs_once() {
    let cases: [(&dyn Domain, &str, &str); 6] = [
        (&List, "list(t0) -> list(int)", "(λ (f x) (f (f x)))"),
        (&List, "((int -> bool) -> int) -> bool", "(+ 1 1)"),
        (&Text, "str -> char", "(λ (xs) (map (λ (x) (cons x empty)) xs))"),
        (&Origami, "list(int) -> int", "(λ (f) (f (λ (x) x)))"),
        (&Physics, "real -> list(real)", "(*. pi)"),
        (&Logo, "turtle -> turtle", "(λ (f k) (f logo_UL k))"),
    ];
    let (random, mut total) = (&mut random(0, &[]), 0);
    for (round, (domain, request, body)) in cases.iter().cycle().take(48).enumerate() {
        let (mut library, request) = (domain.library().unwrap(), request.parse::<Type>().unwrap());
        if round >= 24 {
            let invention = Invention::new(library.parse(body).unwrap()).unwrap();
            library.add("f".into(), invention).unwrap();
        }
        let rows = if round % 12 < 6 { 1 } else { library.slots() };
        let weights = (0..rows * library.heads()).map(|_| random.random_range(-1.0..1.0)).collect();
        let grammar = Grammar::new(Arc::new(library), weights);

        let (sweep, found) = (Sweep::new(&grammar, &request, 0.0..BOUND), Mutex::new(Vec::new()));
        let work =
            || sweep.work(&Deadline::default(), |_, prior| found.lock().unwrap().push(-prior));
        std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(work)));

        let mut unifier = Unifier::default();
        let root = (unifier.instantiate(&request), Library::ROOT, Vec::new());
        let mut lists =
            [found.into_inner().unwrap(), costs(&grammar, vec![root], 0.0, &mut unifier)];
        lists.iter_mut().for_each(|list| list.sort_by(f64::total_cmp));
        let [found, expected] = lists;
        assert_eq!(found.len(), expected.len(), "round {round}");
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "round {round}");
        total += found.len();
    }
    assert!(total > 2_000, "{total}");
}
