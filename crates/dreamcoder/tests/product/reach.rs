//! Every synthesizer uses what is learned: inventions, a user's primitives, and the guide.

use std::sync::Arc;

use dreamcoder::arc::Grid;
use dreamcoder::domains::{Grids, List, Logo, Regex, Strings};
use dreamcoder::{
    Domain, Example, Json, Library, Model, Portfolio, Primitive, Strategy, Task, Term, Type,
};
use dreamcoder_language::eval::{Environment, Limits};
use dreamcoder_language::task::HeldOut;
use dreamcoder_language::{Grammar, Invention, Machine, Random, random};
use dreamcoder_search::{Bidirectional, BottomUp, Budget, Searcher, TopDown};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::json;

/// A task for one synthesizer, made by a program with a call of `deep` in it.
struct Case {
    domain: Arc<dyn Domain>,
    portfolio: Portfolio,
    deep: &'static str,
    program: &'static str,
    input: fn(&mut Random) -> Vec<Json>,
    steps: u64,
}

fn numbers(random: &mut Random) -> Vec<Json> {
    vec![Json::from_iter((0..random.random_range(4..8)).map(|_| random.random_range(1..20)))]
}

pub fn grid(random: &mut Random) -> Vec<Json> {
    let side = random.random_range(7..10);
    let cell = |_, _| if random.random_bool(0.3) { random.random_range(1..4) } else { 0 };
    vec![Grid::from_fn(side, side, cell).unwrap().to_json()]
}

fn words(random: &mut Random) -> Vec<Json> {
    let mut word = || {
        String::from_iter((0..random.random_range(9..14)).map(|_| random.random_range('a'..='z')))
    };
    vec![json!([word(), word(), word()].join(" "))]
}

fn cases() -> Vec<(&'static str, Case)> {
    let general = |portfolio, deep, steps| {
        let (domain, program) = (Arc::new(List), "(λ (xs) (* (deep xs) (length xs)))");
        Case { domain, portfolio, deep, program, input: numbers, steps }
    };
    let own = |domain: Arc<dyn Domain>, deep, program, input, steps| Case {
        portfolio: domain.portfolio(),
        domain,
        deep,
        program,
        input,
        steps,
    };
    let (short, long) = (
        "(λ (xs) (car (cdr (cdr xs))))",
        "(λ (xs) (* (car (cdr (cdr xs))) (* (car xs) (car (cdr xs)))))",
    );
    let grids = "(λ (x) (fall down (turn mirror_x (fall left (turn transpose (fall down x))))))";
    let texts = r#"(λ (x) (join (sort (matches (drop-left (right x 12) 1) character)) ""))"#;
    let drawings = "(λ (k) (logo_FWRT (logo_MULL (logo_DIVL logo_UL 7) 9) (logo_ADDA (logo_DIVA logo_UA 7) (logo_DIVA logo_UA 9)) k))";
    let patterns = "(λ (k) (r_kleene (λ (rest) (string_a (r_d (string_dash rest)))) k))";
    vec![
        ("top-down", general(Portfolio::of(TopDown), short, 8_000)),
        ("bottom-up", general(Portfolio::of(BottomUp), long, 5_000)),
        ("bidirectional", general(Portfolio::of(Bidirectional::default()), long, 2_000)),
        ("grids", own(Arc::new(Grids), grids, "(λ (x) (deep x))", grid, 10_000)),
        (
            "strings",
            own(Arc::new(Strings), texts, r#"(λ (x) (concat (deep x) "!"))"#, words, 100_000),
        ),
        (
            "drawing",
            own(Arc::new(Logo), drawings, "(λ (k) (deep (deep (deep k))))", |_| Vec::new(), 10_000),
        ),
        ("regex", own(Arc::new(Regex), patterns, "(λ (k) (r_u (deep k)))", |_| Vec::new(), 5_000)),
    ]
}

#[test]
fn an_invention_a_primitive_or_the_guide_brings_a_task_within_reach() {
    for (name, case) in cases() {
        let base = case.domain.library().unwrap();
        let deep = Invention::new(base.parse(case.deep).unwrap()).unwrap();
        let mut planted = base.clone();
        planted.add("deep".into(), deep.clone()).unwrap();
        let program = planted.parse(case.program).unwrap().inline_all();
        let task = task_of(&program, &base, &*case.domain, case.input, 0).expect(name);

        let mut primitives = case.domain.primitives();
        primitives.push(as_primitive(&deep, &task.request));
        let extended = Library::new(primitives, case.domain.continuation()).unwrap();
        let [base, planted, extended] =
            [base, planted, extended].map(|library| Grammar::initial(library.into()));
        let favouring = favouring(&program, &task.request, &base);

        let conditions =
            [(&base, &base), (&planted, &planted), (&extended, &extended), (&base, &favouring)];
        let reached =
            conditions.map(|(prior, guide)| reaches(&case, &task, &program, prior, guide));
        assert_eq!(reached, [false, true, true, true], "{name}");
    }
}

/// The task that `program` makes of random inputs, unless it fails on one.
pub fn task_of(
    program: &Term,
    library: &Library,
    domain: &dyn Domain,
    input: impl Fn(&mut Random) -> Vec<Json>,
    seed: u64,
) -> Option<Task> {
    let (likelihood, random) = (domain.likelihood(), &mut random(seed, &[]));
    let request = likelihood.request().or_else(|| program.type_on(&input(random)).ok())?;
    let mut machine = Machine::new(library, Limits::GENEROUS);
    let example = |_| {
        let inputs = input(random);
        let result = machine.run_on_json(program, &request, &inputs).ok()??;
        let output = likelihood
            .model()
            .map_or(Some(result.clone()), |model| model.sample(&result, random))?;
        Some(Example { inputs, output })
    };
    let mut examples = (0..8).map(example).collect::<Option<Vec<_>>>()?;
    let held_out = |Example { inputs, output }| HeldOut { inputs, output: Some(output) };
    let test = examples.split_off(5).into_iter().map(held_out).collect();
    Some(Task { test, ..Task::unchecked(request, examples) })
}

/// A primitive that does what `invention`, a function of one argument, does.
fn as_primitive(invention: &Invention, ty: &Type) -> Primitive {
    let body = invention.body().strip_lambdas().1.clone();
    Primitive::dynamic("deep", ty.clone(), move |machine, arguments| {
        let function = Machine::closure(machine.compile(&body), Environment::default());
        machine.call(function, arguments)
    })
}

/// The grammar that has each head as often as `program` does, and the others hardly ever.
fn favouring(program: &Term, request: &Type, grammar: &Grammar) -> Grammar {
    let library = grammar.library();
    let mut counts = vec![1e-4f64; library.heads()];
    for choice in library.derive(program, request).unwrap().choices {
        counts[choice.head(library)] += 1.0;
    }
    Grammar::new(library.clone(), counts.into_iter().map(f64::ln).collect())
}

/// Whether the best program found is right on the held-out examples. Where any program gives the
/// outputs with some probability, it must make them as probable as `truth` does.
fn reaches(case: &Case, task: &Task, truth: &Term, prior: &Grammar, guide: &Grammar) -> bool {
    let searcher = Searcher::of(&*case.domain, prior.clone(), Strategy::Fast);
    let searcher = searcher.with_portfolio(case.portfolio.clone()).following_guide();
    let outcome =
        searcher.search(task, guide, &Budget { steps: Some(case.steps), ..Budget::default() }, 0);
    let likelihood = case.domain.likelihood();
    let least = searcher.finish(task, truth).filter(|_| likelihood.is_generative());
    let best = outcome.beam.best().and_then(|best| searcher.finish(task, &best.program));
    best.is_some_and(|(program, fit)| {
        let is_right = task.accepts(&task.predictions(&program, prior.library()), &likelihood);
        is_right == Some(true) && least.is_none_or(|(_, least)| fit >= least - 1e-6)
    })
}

#[test]
fn the_searches_write_every_shipped_invention() {
    for model in [dreamcoder::arc::shipped_model(), dreamcoder::fill::shipped_model()] {
        let model = model.unwrap();
        let (library, tasks) = (model.library(), model.domain().bundled_tasks().train);
        assert!(library.inventions().count() >= 20);
        let unwritten = library.inventions().filter(|(_, invention)| {
            !is_written(&Term::Invention((*invention).clone()), &model, &tasks)
        });
        assert_eq!(
            Vec::from_iter(unwritten.map(|(name, _)| name)),
            [""; 0],
            "{}",
            model.domain().name()
        );
    }
}

/// Whether the search, before any refactoring, calls `invention` for some task that a program with
/// it makes of the inputs of a bundled one. The grammar favours it, so that its rivals do not hide it.
fn is_written(invention: &Term, model: &Model, tasks: &[Task]) -> bool {
    const TABLES: [&str; 5] =
        ["0>5", "1,0>5 2,0>6 1,1>4 0,1>3 0,2>4", "10,1,0>4", "as_is mirror_x", "1>12 2>21 3>11"];
    let (library, random) = (model.grammar().library(), &mut random(0, &[]));
    let mut weights = model.grammar().weights(Library::ROOT).to_vec();
    weights[library.position(invention).unwrap()] = weights[library.variable_head()].max(0.0);
    let grammar = Grammar::new(library.clone(), weights);
    let searcher = Searcher::of(model.domain(), grammar.clone(), Strategy::Fast);
    let mut machine = Machine::new(library, Limits::GENEROUS);
    let is_arc = model.domain().name() == "arc";
    let made = (0..300_000).filter_map(|_| {
        let source = tasks.choose(random)?;
        let (program, _) =
            grammar.sample(&source.request, 12, random).filter(|(p, _)| p.mentions(invention))?;
        // A text is a number, or one of the marks in the first input.
        let first = source.examples[0].inputs[0].as_str().unwrap_or_default();
        let marks = first.matches(|c: char| !c.is_alphanumeric());
        let literals = if is_arc { TABLES.into() } else { Vec::from_iter(marks.chain(["15"])) };
        let drawn = [(); 4].map(|()| json!(literals.choose(random)));
        let (count, holder) = (std::cell::Cell::new(0), library.holes().next()?.0);
        let program = program.map_leaves(&|leaf, _| {
            let position = count.replace(count.get() + usize::from(leaf.has_hole()));
            leaf.with_literal(holder, &drawn[position % drawn.len()])
        });
        let example = |Example { inputs, .. }: &Example| {
            let output = machine.run_on_json(&program, &source.request, inputs).ok()??;
            Some(Example { inputs: inputs.clone(), output })
                .filter(|new| !inputs.contains(&new.output))
        };
        let examples: Vec<_> =
            source.examples.iter().take(4).map(example).collect::<Option<_>>()?;
        let varies = examples.iter().any(|example| example.output != examples[0].output);
        varies.then(|| Task::unchecked(source.request.clone(), examples))
    });
    let steps = if is_arc { 3_000 } else { 50_000 };
    let budget = Budget { steps: Some(steps), ..Budget::default() };
    made.take(100).any(|task| {
        let outcome = searcher.search(&task, &grammar, &budget, 0);
        outcome.beam.solutions().iter().any(|solution| solution.program.mentions(invention))
    })
}
