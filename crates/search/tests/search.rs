//! Both searches, through their public interface.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dreamcoder_domains::{List, Text};
use dreamcoder_language::eval::Limits;
use dreamcoder_language::{
    Deadline, Example, Grammar, Invention, Json, Library, Likelihood, Machine, Primitive, Task,
    Term, random,
};
use dreamcoder_search::{Budget, Domain, Failure, Outcome, Searcher, Strategy, enumerate};
use rand::RngExt;
use serde_json::json;

const KEEP: (&str, &str) =
    ("keep", "(λ (xs f) (fold xs empty (λ (x ys) (if (f x) (cons x ys) ys))))");

struct Own(Vec<Primitive>);

impl Domain for Own {
    fn name(&self) -> &str {
        "own"
    }

    fn primitives(&self) -> Vec<Primitive> {
        self.0.clone()
    }
}

fn uniform(domain: &dyn Domain, inventions: &[(&str, &str)]) -> Grammar {
    let mut library = domain.library().unwrap();
    for (name, body) in inventions {
        library
            .add(name.to_string(), Invention::new(library.parse(body).unwrap()).unwrap())
            .unwrap();
    }
    Grammar::uniform(Arc::new(library))
}

fn search(grammar: &Grammar, strategy: Strategy, task: &Task, steps: u64) -> Outcome {
    let budget = Budget { steps: Some(steps), min_work: 0, ..Budget::default() };
    Searcher::new(grammar.clone(), Likelihood::Exact, strategy)
        .following_guide()
        .search(task, grammar, &budget, 0)
}

/// The task of doing what `program` does, on those of 16 random lists where it works.
fn imitating(program: &Term, library: &Library, seed: u64) -> Option<Task> {
    let (mut random, mut machine) =
        (random(seed, &[]), Machine::new(library, Limits { fuel: 2_000, length: 30 }));
    let examples = (0..16).filter_map(|_| {
        let input: Json =
            (0..random.random_range(0..9)).map(|_| random.random_range(0..12)).collect();
        let inputs = vec![input];
        let output =
            machine.run_on_json(program, &program.type_on(&inputs).unwrap(), &inputs).unwrap()?;
        Some(Example { inputs, output })
    });
    let examples: Vec<_> = examples.collect();
    let request = program.type_on(&examples.get(5).map(|_| [json!([0])])?).unwrap();
    Some(Task::new("", Some(request), examples, Vec::new(), &Likelihood::Exact).unwrap())
}

fn assert_fits(outcome: &Outcome, task: &Task, library: &Library) {
    let mut machine = Machine::new(library, Limits::GENEROUS);
    for (solution, example) in
        outcome.beam.solutions().iter().flat_map(|s| task.examples.iter().map(move |e| (s, e)))
    {
        let result =
            machine.run_on_json(&solution.program, &task.request, &example.inputs).unwrap();
        assert_eq!(result.as_ref(), Some(&example.output), "{}", solution.program);
    }
}

#[test]
fn enumeration_lists_as_many_programs_as_the_original() {
    let (grammar, request) = (uniform(&List, &[]), "list(int) -> list(int)".parse().unwrap());
    let mut programs = HashSet::new();
    for (window, count) in [(0.0..15.0, 5_735), (15.0..16.5, 13_157), (16.5..18.0, 52_570)] {
        enumerate(&grammar, &request, window, |program, _| assert!(programs.insert(program)));
        assert_eq!(programs.len(), count);
    }
}

#[test]
fn enumeration_is_complete_well_typed_and_scores_as_listed() {
    let (library, mut random) = (uniform(&List, &[KEEP]).library().clone(), random(0, &[]));
    for (rows, request) in
        [(1, "list(int) -> int"), (library.slots(), "(int -> bool) -> list(int) -> list(bool)")]
    {
        let weights = (0..rows * library.heads()).map(|_| random.random_range(-1.0..1.0)).collect();
        let (grammar, request) = (Grammar::new(library.clone(), weights), request.parse().unwrap());
        let (mut total, mut listed) = (0.0, HashSet::new());
        enumerate(&grammar, &request, 0.0..13.0, |program, log_probability| {
            assert!(program.infer_as(&request).is_ok(), "{program}");
            assert!(
                (grammar.log_probability(&program, &request).unwrap() - log_probability).abs()
                    < 1e-9
            );
            total += log_probability.exp();
            listed.insert(program);
        });
        assert!((0.05..1.0).contains(&total), "{total}");
        for (program, log_probability) in
            (0..20_000).filter_map(|_| grammar.sample(&request, 12, &mut random))
        {
            assert_eq!(listed.contains(&program), log_probability > -13.0, "{program}");
        }
    }
}

#[test]
fn the_fast_search_solves_whatever_enumeration_lists_first() {
    let (grammar, mut solved) =
        (uniform(&List, &[KEEP, ("two", "(+ 1 1)"), ("second", "(λ (xs) (car (cdr xs)))")]), 0);
    for request in ["list(int) -> list(int)", "list(int) -> int"].map(|text| text.parse().unwrap())
    {
        let mut programs = Vec::new();
        enumerate(&grammar, &request, 0.0..16.0, |program, _| programs.push(program));
        for (seed, program) in (0..).zip(programs.iter().step_by(23)) {
            let Some(task) = imitating(program, grammar.library(), seed) else { continue };
            let outcome = search(&grammar, Strategy::Fast, &task, 300_000);
            assert!(outcome.beam.best().is_some(), "{program}");
            assert_fits(&outcome, &task, grammar.library());
            solved += 1;
        }
    }
    assert!(solved > 200, "{solved}");
}

#[test]
fn both_searches_find_the_most_probable_program() {
    let domain = Own(vec![
        Primitive::function("dbl", |x: i64| x.checked_mul(2)),
        Primitive::function("inc", |x: i64| x + 1),
    ]);
    let task = Task::from_pairs("", [(0, 2), (1, 6), (3, 14)]).unwrap();
    for strategy in [Strategy::Fast, Strategy::TopDown] {
        let outcome = search(&uniform(&domain, &[]), strategy, &task, 10_000);
        let best = outcome.beam.best().unwrap();
        assert_eq!(best.program.to_string(), "(lambda (dbl (inc (dbl $0))))");
        assert!((best.log_prior + 4.0 * 3f64.ln()).abs() < 1e-9);
    }
}

/// `flat`, but for the log `weight` of the productions in `names`.
fn weighing(flat: &Grammar, names: &[&str], weight: f64) -> Grammar {
    let productions = flat.library().productions().iter();
    let weights = productions.map(|p| if names.contains(&p.name()) { weight } else { 0.0 });
    Grammar::new(flat.library().clone(), weights.chain([0.0]).collect())
}

#[test]
fn a_wrong_guide_costs_no_solution_that_the_prior_finds_late() {
    let flat = uniform(&List, &[KEEP]);
    let program = flat.library().parse("(λ (xs) (map (λ (x) (* x (* x (+ x 1)))) xs))").unwrap();
    let task = imitating(&program, flat.library(), 0).unwrap();
    let (prior, misled) =
        (weighing(&flat, &["map", "*", "+"], 3.0), weighing(&flat, &["*"], -60.0));
    let portfolio = || Searcher::new(prior.clone(), Likelihood::Exact, Strategy::Fast);
    let searcher = portfolio().following_guide();
    let within = |steps| Budget { steps: Some(steps), ..Budget::default() };
    let needed = searcher.search(&task, &prior, &within(1_000_000), 0).first.unwrap().steps;
    let budget = within(needed * 8 / 5);
    for other in [&misled, &flat] {
        assert!(searcher.search(&task, other, &budget, 0).first.is_none());
    }
    assert_fits(&portfolio().search(&task, &misled, &budget, 0), &task, flat.library());
}

#[test]
fn the_portfolio_solves_what_the_primitives_do_however_wrong_the_weights() {
    let flat = uniform(&List, &[KEEP]);
    let library = flat.library();
    let task = imitating(&library.parse("(λ (xs) (map (λ (x) (* x x)) xs))").unwrap(), library, 0)
        .unwrap();
    let budget = Budget { steps: Some(50_000), ..Budget::default() };
    let misled = weighing(&flat, &["*"], -60.0);
    for (prior, guide) in [(&flat, &misled), (&misled, &misled)] {
        let searcher = Searcher::new(prior.clone(), Likelihood::Exact, Strategy::Fast);
        let outcome = searcher.search(&task, guide, &budget, 0);
        assert!(searcher.following_guide().search(&task, guide, &budget, 0).beam.best().is_none());
        assert!(outcome.first.is_some_and(|first| first.steps < 5_000), "{outcome:?}");
        assert_fits(&outcome, &task, library);
    }
}

#[test]
fn backward_reasoning_reaches_far_beyond_the_bank() {
    let append = ("append", "(λ (xs ys) (fold xs ys (λ (x zs) (cons x zs))))");
    let greatest = ("greatest", "(λ (xs) (fold xs 0 (λ (x y) (if (gt? x y) x y))))");
    let indexed = ("indexed", "(λ (f xs) (map (λ (i) (f i (index i xs))) (range (length xs))))");
    for (inventions, program) in [
        (vec![], "(λ (xs) (map (λ (i) (index (- (length (cdr xs)) i) xs)) (range (length xs))))"),
        (
            vec![],
            "(λ (xs) (cons (length xs) (cons (* (car xs) (car xs)) (cons (index 1 xs) (cdr (cdr xs))))))",
        ),
        (vec![], "(λ (xs) (+ (* (car xs) (index 1 xs)) (* (length xs) (length (cdr xs)))))"),
        (
            vec![],
            "(λ (xs) (if (is-prime (car xs)) (cons (length xs) (cdr xs)) (cdr (cdr (cdr xs)))))",
        ),
        (vec![], "(λ (xs) (fold xs empty (λ (x ys) (if (eq? 1 (mod x (+ 1 1))) (cons x ys) ys))))"),
        (
            vec![append],
            "(λ (xs) (append (cdr xs) (append (range (car xs)) (map (λ (x) (* x x)) xs))))",
        ),
        (vec![indexed], "(λ (xs) (indexed (λ (i x) (+ (* i x) (* x (length xs)))) xs))"),
        (vec![KEEP], "(λ (xs) (keep (cdr xs) (λ (x) (is-prime (+ x (length xs))))))"),
        (
            vec![KEEP, greatest],
            "(λ (xs) (greatest (keep (cons 0 xs) (λ (x) (gt? (length xs) x)))))",
        ),
    ] {
        let grammar = uniform(&List, &inventions);
        let task =
            imitating(&grammar.library().parse(program).unwrap(), grammar.library(), 1).unwrap();
        let outcome = search(&grammar, Strategy::Fast, &task, 2_000_000);
        assert!(outcome.beam.best().is_some(), "{program}");
        assert_fits(&outcome, &task, grammar.library());
    }
}

#[test]
fn a_truth_is_not_taken_for_the_number_with_the_same_bits() {
    let domain = Own(vec![
        Primitive::function("odd", |x: i64| x % 2 == 1),
        Primitive::function("count", |truth: bool| i64::from(truth)),
        Primitive::function("half", |x: i64| x / 2),
        Primitive::function("add", i64::wrapping_add),
    ]);
    let task = Task::from_pairs("", (0..16).map(|x| (x, x / 4 % 2))).unwrap();
    let outcome = search(&uniform(&domain, &[]), Strategy::Fast, &task, 1_000);
    assert_eq!(
        outcome.beam.best().unwrap().program.to_string(),
        "(lambda (count (odd (half (half $0)))))"
    );
}

#[test]
fn a_near_miss_is_not_patched_with_an_arbitrary_condition() {
    let grammar = uniform(&List, &[]);
    let first = grammar.library().parse("(λ (xs) (index 1 (cdr xs)))").unwrap();
    for seed in 0..8 {
        let mut task = imitating(&first, grammar.library(), seed).unwrap();
        for example in &mut task.examples[..2] {
            example.output = example.inputs[0][1].clone();
        }
        let outcome = search(&grammar, Strategy::Fast, &task, 100_000);
        let sizes = outcome.beam.solutions().iter().map(|solution| solution.program.size());
        assert!(sizes.max() < Some(12), "{:?}", outcome.beam.best());
    }
}

#[test]
fn one_telling_example_among_thousands_counts() {
    let pairs = (1..3_000).map(|n| (n, n + 1)).chain([(0, 0)]);
    let (grammar, task) = (uniform(&List, &[]), Task::from_pairs("", pairs).unwrap());
    let outcome = search(&grammar, Strategy::Fast, &task, 2_000_000);
    assert!(outcome.beam.best().is_some());
    assert_fits(&outcome, &task, grammar.library());
}

#[test]
fn a_graded_likelihood_ranks_the_beam() {
    let near = |output: &Json, result: &Json| {
        Some(-3.0 * (output.as_f64()? - result.as_f64()?).abs()).filter(|fit| *fit > -9.0)
    };
    let (grammar, likelihood) = (uniform(&List, &[]), Likelihood::Graded(Arc::new(near)));
    let examples = [(2, 4.1), (5, 24.8), (7, 49.3)]
        .map(|(x, y)| Example { inputs: vec![json!(x)], output: json!(y) });
    let task =
        Task::new("", "int -> int".parse().ok(), examples.into(), Vec::new(), &likelihood).unwrap();
    for strategy in [Strategy::Fast, Strategy::TopDown] {
        let budget = Budget { steps: Some(5_000), ..Budget::default() };
        let outcome = Searcher::new(grammar.clone(), likelihood.clone(), strategy)
            .search(&task, &grammar, &budget, 0);
        let best = outcome.beam.best().unwrap();
        assert_eq!(best.program.to_string(), "(lambda (* $0 $0))");
        assert!((best.log_likelihood + 1.8).abs() < 1e-9);
    }
}

#[test]
fn a_search_says_why_it_ended() {
    let noise = Task::from_pairs("", [(3, 7_777_777), (4, -98_765), (5, 123_456_789)]).unwrap();
    let finite = uniform(&Own(vec![Primitive::constant("1", 1)]), &[]);
    for strategy in [Strategy::Fast, Strategy::TopDown] {
        assert_eq!(
            search(&uniform(&List, &[]), strategy, &noise, 4_321).ending,
            Failure::OutOfSteps(4_321)
        );
        assert!(matches!(search(&finite, strategy, &noise, 4_321).ending, Failure::Exhausted(_)));
    }
}

#[test]
fn a_full_memory_does_not_end_the_search() {
    let grammar = uniform(&List, &[]);
    let task = Task::from_pairs("", (1..20).map(|x| (x, (x * x + 1) % (x + x)))).unwrap();
    let budget = Budget { steps: Some(3_000_000), memory: 600_000, ..Budget::default() };
    let outcome = Searcher::new(grammar.clone(), Likelihood::Exact, Strategy::Fast)
        .search(&task, &grammar, &budget, 0);
    assert!(outcome.beam.best().is_some());
}

#[test]
fn a_program_that_would_unfold_without_bound_is_no_solution() {
    let grammar = uniform(&Text, &[("same", "(λ (s) (if (empty? s) s s))")]);
    let searcher = Searcher::new(grammar.clone(), Likelihood::Exact, Strategy::Fast);
    let task = Task::from_pairs("", [("a", "a"), ("bc", "bc")]).unwrap();
    let task = Task { constants: vec!["x".into()], ..task };
    for other in ["s", "STRING"] {
        let fits = |depth: usize| {
            let nested = format!("{}s{}", "(same ".repeat(depth), ")".repeat(depth));
            let program = format!("(λ (s) (if (empty? s) {other} {nested}))");
            searcher.finish(&task, &grammar.library().parse(&program).unwrap()).is_some()
        };
        assert!(fits(3) && !fits(30));
    }
}

#[test]
fn slow_primitives_do_not_outrun_the_deadline() {
    let slow = |a: i64, b: i64| {
        std::thread::sleep(Duration::from_millis(2));
        a.wrapping_mul(3).wrapping_add(b)
    };
    let grammar = uniform(&Own(vec![Primitive::function("slow", slow)]), &[]);
    let task = Task::from_pairs("", [(1, 0), (2, 7)]).unwrap();
    let (start, deadline) =
        (Instant::now(), Deadline::default().within(Duration::from_millis(500)));
    let searcher = Searcher::new(grammar.clone(), Likelihood::Exact, Strategy::Fast);
    let outcome = searcher.search(&task, &grammar, &Budget { deadline, ..Budget::default() }, 0);
    assert!(
        matches!(outcome.ending, Failure::OutOfTime(_)) && start.elapsed() < Duration::from_secs(3)
    );
}
