//! The bank against a plain enumeration of the same rules, which merges nothing.

use std::collections::HashMap;
use std::sync::Arc;

use dreamcoder_domains::List;
use dreamcoder_language::{Grammar, Invention, Json, Likelihood, Machine, Task, Term, random};
use dreamcoder_search::bank::rules::Argument;
use dreamcoder_search::bank::{Bank, BankHead, Cost, ROOT, ViewId, nats};
use dreamcoder_search::{
    Budget, Domain, Portfolio, SearchContext, Searcher, Strategy, Synthesizer,
};
use rand::RngExt;

type Listed = HashMap<(ViewId, Cost), Vec<Term>>;

/// Every program without lambdas that can fill `view` at exactly `cost`.
fn programs(bank: &mut Bank<'_>, view: ViewId, cost: Cost, listed: &mut Listed) -> Vec<Term> {
    if let Some(known) = listed.get(&(view, cost)) {
        return known.clone();
    }
    let mut found = Vec::new();
    for (producer, head, own) in bank.heads(view) {
        match head {
            BankHead::Variable(index) => {
                found.extend((own == cost).then_some(Term::Variable(index)))
            }
            BankHead::Rule(rule)
                if rule.arguments.iter().any(|argument| !argument.binds.is_empty()) => {}
            BankHead::Rule(rule) => {
                let Some(left) = cost.checked_sub(own + rule.surcharge) else { continue };
                let views = bank.arguments(producer).unwrap();
                let tuples = tuples(bank, &views, left, listed);
                found.extend(
                    tuples.into_iter().map(|arguments| bank.call(rule, arguments.into_iter())),
                );
            }
        }
    }
    listed.insert((view, cost), found.clone());
    found
}

fn tuples(
    bank: &mut Bank<'_>,
    views: &[ViewId],
    cost: Cost,
    listed: &mut Listed,
) -> Vec<Vec<Term>> {
    let Some((&last, others)) = views.split_last() else {
        return vec![vec![]; usize::from(cost == 0)];
    };
    let mut found = Vec::new();
    for own in 1..=cost {
        let starts = tuples(bank, others, cost - own, listed);
        for program in if starts.is_empty() { vec![] } else { programs(bank, last, own, listed) } {
            found.extend(
                starts.iter().map(|start| [&start[..], std::slice::from_ref(&program)].concat()),
            );
        }
    }
    found
}

#[test]
fn the_bank_has_every_behaviour_at_its_least_cost() {
    let mut library = List.library().unwrap();
    for body in [
        "(λ (xs x) (if (empty? xs) x (+ (car xs) (car xs))))",
        "(λ (xs) (fold xs 0 (λ (x y) (+ x y))))",
    ] {
        let invention = Invention::new(library.parse(body).unwrap()).unwrap();
        library.add(format!("f{}", library.heads()), invention).unwrap();
    }
    let library = Arc::new(library);
    for seed in 0..6 {
        let mut random = random(seed, &[]);
        let rows = if seed % 2 == 0 { 1 } else { library.slots() };
        let guide = Grammar::new(
            library.clone(),
            (0..rows * library.heads()).map(|_| random.random_range(-1.0..1.0)).collect(),
        );
        let inputs = (0..7).map(|length| {
            (0..length + seed % 3).map(|_| random.random_range(0..6)).collect::<Vec<i64>>()
        });

        let task = if seed < 4 {
            Task::from_pairs("", inputs.map(|xs| (xs, 0)))
        } else {
            Task::from_pairs("", inputs.map(|xs| (xs, [0])))
        };
        let task = task.unwrap();

        let searcher = Searcher::new(guide.clone(), Likelihood::Exact, Strategy::Fast);
        let searcher = searcher.with_portfolio(Portfolio::of(Comparison));
        let outcome = searcher.search(&task, &guide, &Budget::default(), seed);
        assert!(outcome.steps > 500);
    }
}

struct Comparison;

impl Synthesizer for Comparison {
    fn run(&self, context: &mut SearchContext<'_>) {
        let (task, library) = (context.task(), context.library());
        Bank::search(context, &[0, 1, 2, 3, 4, 5, 6], |mut bank, _| {
            let view = bank.view(ROOT, &Argument::root(bank.rules.output), 0);
            let mut machine = Machine::new(library, bank.machine.limits());
            let mut behaviour = |body: Term| -> Vec<Option<Json>> {
                let program = body.under_lambdas(1);
                task.examples
                    .iter()
                    .map(|example| {
                        machine.run_on_json(&program, &task.request, &example.inputs).unwrap()
                    })
                    .collect()
            };

            let (mut stored, mut listed, mut compared) = (HashMap::new(), Listed::new(), 0);
            for cost in 0..nats(17.0) {
                for position in bank.level(view, cost) {
                    let item = bank.items(view)[position];
                    let values = bank.column(item, ROOT)[..7].iter();
                    let column: Vec<_> = values
                        .map(|&value| bank.machine.heap.write(value, task.request.result(), 999))
                        .collect();
                    assert_eq!(column, behaviour(bank.term(item.entry)));
                    assert_eq!(stored.insert(column, cost), None, "a behaviour is stored twice");
                }
                for program in programs(&mut bank, view, cost, &mut listed) {
                    let column = behaviour(program.clone());
                    if column.iter().all(Option::is_some) {
                        assert!(stored.contains_key(&column), "{program} at cost {cost}");
                        compared += 1;
                    }
                }
            }
            assert!(compared > 500, "{compared}");
            bank.meter
        });
    }
}
