//! The parts that synthesizers share, each against a plain version.

use dreamcoder_domains::List;
use dreamcoder_language::{Deadline, Grammar, Invention, Library, Primitive, random};
use dreamcoder_search::decision_list::{CoverPolicy, DecisionList, Learner, PricedSets};
use dreamcoder_search::{Costs, Domain};
use rand::RngExt;

#[test]
fn the_costs_of_a_first_order_program_are_its_log_probability() {
    let primitives = [
        Primitive::constant("1", 1i64),
        Primitive::function("+", |a: i64, b: i64| a + b),
        Primitive::function("even?", |a: i64| a % 2 == 0),
        Primitive::function("count", |truth: bool| i64::from(truth)),
    ];
    let (library, request) =
        (Library::new(primitives.into(), None).unwrap(), "int -> int -> int".parse().unwrap());
    let random = &mut random(0, &[]);
    let weights = (0..library.heads()).map(|_| random.random_range(-1.0..1.0)).collect();
    let grammar = Grammar::new(library.into(), weights);
    let costs = Costs::new(&grammar, &request);
    for (program, log_probability) in (0..200).filter_map(|_| grammar.sample(&request, 30, random))
    {
        assert!((costs.code(&program).cost + log_probability).abs() < 1e-9, "{program}");
    }
}

#[test]
fn a_call_is_priced_as_the_invention_that_it_completes() {
    let mut library = List.library().unwrap();
    let square = Invention::new(library.parse("(λ (x) (+ 1 (* x x)))").unwrap()).unwrap();
    library.add("f".into(), square).unwrap();
    let grammar = Grammar::uniform(library.into());
    let costs = Costs::new(&grammar, &"int -> int -> int".parse().unwrap());
    let cost = |body: &str| {
        costs.code(&grammar.library().parse(&format!("(λ (x y) {body})")).unwrap()).cost
    };
    let (variable, call) = (cost("x"), costs.of("f"));
    assert!((cost("(+ 1 (* x x))") - (call + variable)).abs() < 1e-9);
    assert!((cost("(+ 1 (* (f y) (+ 1 (* y y))))") - (2.0 * call + variable)).abs() < 1e-9);
    assert!((cost("(+ 1 (* x y))") - (3.0 * call + 2.0 * variable)).abs() < 1e-9);
}

#[test]
fn a_decision_list_has_the_errors_that_it_claims_and_a_short_one_is_found() {
    for seed in 0..20 {
        let random = &mut random(seed, &[]);
        let (mut conditions, mut actions) = (PricedSets::default(), PricedSets::default());
        (0..30).for_each(|_| conditions.push([random.random(), random.random()], 3.0));
        // The right action for an item is 0 if conditions 0 and 1 hold, else 1 unless 2 holds, else 2.
        let holds =
            |condition, item: usize| conditions.get(condition)[item / 64] >> (item % 64) & 1 == 1;
        let truth = |item| {
            if holds(0, item) && holds(1, item) { 0 } else { 1 + usize::from(holds(2, item)) }
        };
        for action in 0..3 {
            let word = |word: usize| {
                (0..64).map(|bit| u64::from(truth(64 * word + bit) == action) << bit).sum()
            };
            actions.push([word(0), word(1)], 2.0);
        }
        let learner = Learner {
            items: &[u64::MAX; 2],
            conditions: &conditions,
            actions: &actions,
            negation: 0.5,
            conjunction: 0.5,
            examples: &[],
            hints: &|_| Vec::new(),
            rank: &DecisionList::loss,
            deadline: &Deadline::default(),
        };
        let (policy, mut fewest) =
            (CoverPolicy { guards: 2, breadth: 4, width: 4, ..CoverPolicy::default() }, usize::MAX);
        learner.learn((0..3).map(|action| (action, 2.0)), &policy, |list| {
            let decide = |item| {
                let mut clauses = list.clauses.iter();
                let taking = clauses
                    .find(|clause| clause.guards.iter().all(|&(at, side)| holds(at, item) == side));
                taking.map_or(list.default, |clause| clause.action)
            };
            assert_eq!(
                (0..128).filter(|&item| decide(item) != truth(item)).count(),
                list.errors() as usize
            );
            fewest = if list.errors() == 0 { fewest.min(list.clauses.len()) } else { fewest };
        });
        assert!((2..=3).contains(&fewest), "{seed}: {fewest}");
    }
}
