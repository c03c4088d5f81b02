//! What a domain of the user's own can add: synthesizers, data, holes, and more primitives later.

use std::sync::Arc;

use dreamcoder::language::eval::{Hole, JsonForm, Opaque};
use dreamcoder::{
    Answer, Domain, Effort, Folder, Json, Library, Likelihood, Model, Plan, Primitive, Resources,
    Run, Settings, Task, TaskSets, Type, parse_tasks,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Scratch;

#[path = "../../examples/parity.rs"]
mod parity;

struct Language(Vec<Primitive>, Likelihood);

impl Domain for Language {
    fn name(&self) -> &str {
        "own"
    }

    fn primitives(&self) -> Vec<Primitive> {
        self.0.clone()
    }

    fn likelihood(&self) -> Likelihood {
        self.1.clone()
    }
}

/// The answer to the task in `json`, whose program must mean the same once it is printed and read.
fn solve(domain: Language, json: &Json, steps: u64) -> Answer {
    let task = parse_tasks(&json.to_string(), "task", domain.schema()).unwrap().remove(0);
    let model = Model::new(Arc::new(domain)).unwrap();
    let answer = model.solve(&task, Effort::Steps(steps));
    let program = answer.program.as_ref().unwrap();
    assert_eq!(&model.library().parse(&program.to_string()).unwrap(), program);
    answer
}

fn pairs(pairs: impl IntoIterator<Item = (impl Serialize, impl Serialize)>) -> Json {
    pairs.into_iter().map(|(input, output)| json!({"inputs": [input], "output": output})).collect()
}

#[test]
fn the_example_with_a_synthesizer_and_a_likelihood_runs() {
    parity::main().unwrap();
}

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Point {
    x: i64,
    y: i64,
}

impl Opaque for Point {
    const NAME: &str = "point";
    const JSON: Option<JsonForm<Self>> = Some(JsonForm::SERDE);

    fn bytes(&self) -> usize {
        size_of::<Self>()
    }
}

#[test]
fn an_opaque_type_with_a_json_form_is_task_data() {
    let turn = Primitive::function("turn", |p: Arc<Point>| Arc::new(Point { x: -p.y, y: p.x }));
    let domain = || Language(vec![turn.clone()], Likelihood::Exact);
    let examples = pairs([(1, 2), (5, -3)].map(|(x, y)| (Point { x, y }, Point { x: -x, y: -y })));
    let mut task = json!({"type": "point -> point", "examples": examples, "test": [{"inputs": [{"y": 4, "x": 7}]}]});
    assert_eq!(solve(domain(), &task, 100).predictions, [Some(json!({"x": -7, "y": -4}))]);

    task["examples"][1]["output"] = json!({"x": 1});
    let problem =
        parse_tasks(&task.to_string(), "task", domain().schema()).unwrap_err().to_string();
    assert!(problem.contains("example 2: output: missing field `y`"), "{problem}");
}

#[test]
fn a_language_has_a_constant_and_tables_at_once() {
    let constant = Hole::Constant { nats_per_character: 1.0, guess: |_| Vec::new() };
    let mut primitives = vec![
        Primitive::with_hole("STRING", "str", constant, |_, [text]| text),
        Primitive::function("count", |text: String, part: String| {
            text.matches(&part).count() as i64
        }),
    ];
    primitives.extend(Primitive::lookup("name", Type::int(), Type::list(Type::char())));
    primitives.extend(Primitive::lookup("flag", Type::int(), Type::bool()));
    let examples = pairs([("a-b", "pair"), ("c", "one"), ("dd-e", "pair"), ("ffff", "one")]);
    let task = json!({"examples": examples, "constants": ["-"], "test": [{"inputs": ["x-yz"]}, {"inputs": ["--"]}]});
    let answer = solve(Language(primitives, Likelihood::Exact), &task, 2_000);
    assert_eq!(answer.predictions, [Some(json!("pair")), None]);
}

#[test]
fn a_language_has_a_constant_and_fitted_numbers_at_once() {
    let constant = Hole::Constant { nats_per_character: 1.0, guess: |_| Vec::new() };
    let primitives = vec![
        Primitive::with_hole("STRING", "str", constant, |_, [text]| text),
        Primitive::with_hole("REAL", "real", Hole::Parameter, |_, [number]| number),
        Primitive::function("count", |text: String, part: String| {
            text.matches(&part).count() as f64
        }),
        Primitive::function("*", |a: f64, b: f64| a * b),
    ];
    let examples = pairs([("a", 0.0), ("ab", 2.5), ("bbc", 5.0), ("bbbb", 10.0), ("cbcbb", 7.5)]);
    let task = json!({"examples": examples, "constants": ["b"], "test": [{"inputs": ["bbbbbb"], "output": 15.0}]});
    assert_eq!(
        solve(Language(primitives, Likelihood::Relative(0.001)), &task, 20_000).is_correct,
        Some(true)
    );
}

#[test]
fn a_run_opens_under_a_language_that_has_gained_primitives() {
    let scratch = Scratch::new();
    let mut primitives = vec![
        Primitive::constant("1", 1i64),
        Primitive::function("+", |a: i64, b: i64| a.checked_add(b)),
        Primitive::function("*", |a: i64, b: i64| a.checked_mul(b)),
    ];
    let task = |name: &str, rule: &dyn Fn(i64) -> i64| {
        Task::from_pairs(name, (2..9).map(|x| (x, rule(x)))).unwrap()
    };
    let train =
        (1..6).map(|k| task(&k.to_string(), &|x| (x + k) * (x + k) * (x + k) + 1)).collect();
    let small = Arc::new(Language(primitives.clone(), Likelihood::Exact));
    let mut run =
        Run::new(small.clone(), TaskSets { train, test: Vec::new() }, Settings::default()).unwrap();
    let folder = Folder::create(&scratch.path("own"), false).unwrap();
    run.learn(Plan::counted(2, 200_000), &Resources::default(), Some(&folder), |_| {}).unwrap();
    drop(folder);

    primitives.insert(1, Primitive::function("half", |a: i64| a / 2).with_weight(0.25));
    let larger: [Arc<dyn Domain>; 1] = [Arc::new(Language(primitives, Likelihood::Exact))];
    let (folder, mut grown) = Folder::resume(&scratch.path("own"), &larger).unwrap();
    let weights = |run: &Run| run.model().grammar().weights(Library::ROOT).to_vec();
    let mut expected = weights(&run);
    expected.insert(1, 0.25f64.ln());
    assert_eq!(weights(&grown), expected);
    assert!(run.model().library().inventions().eq(grown.model().library().inventions()));
    assert!(run.model().library().inventions().count() > 0 && grown.solved() == run.solved());
    assert!(
        grown
            .model()
            .solve(&task("new", &|x| (x * x * x + 1) / 2), Effort::Steps(50_000))
            .program
            .is_ok()
    );

    grown.learn(Plan::counted(3, 20_000), &Resources::default(), Some(&folder), |_| {}).unwrap();
    assert_eq!(Run::open(folder.path(), &larger).unwrap().cycles().len(), 3);
    let problem = Run::open(folder.path(), &[small]).err().unwrap().to_string();
    assert!(problem.contains("only the run has `half : int -> int`"), "{problem}");
}
