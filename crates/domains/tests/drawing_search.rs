//! The search for programs that draw, beside plain enumeration.

use std::sync::Arc;
use std::time::{Duration, Instant};

use dreamcoder_domains::{Logo, Tower};
use dreamcoder_language::eval::Limits;
use dreamcoder_language::{
    Deadline, Example, Grammar, Invention, Json, Machine, Task, Term, random,
};
use dreamcoder_search::{Budget, Domain, Outcome, Searcher, Strategy};
use rand::RngExt;
use rand::seq::SliceRandom;
use serde_json::json;

struct Studio {
    domain: &'static dyn Domain,
    grammar: Grammar,
}

impl Studio {
    fn new(domain: &'static dyn Domain, inventions: &[(&str, &str)]) -> Self {
        let mut library = domain.library().unwrap();
        for (name, body) in inventions {
            library
                .add(name.to_string(), Invention::new(library.parse(body).unwrap()).unwrap())
                .unwrap();
        }
        Self { domain, grammar: Grammar::uniform(Arc::new(library)) }
    }

    fn task(&self, output: Json) -> Task {
        Task::unchecked(
            self.domain.likelihood().request().unwrap(),
            vec![Example { inputs: vec![], output }],
        )
    }

    /// The task of drawing what `program` does, if that can be one.
    fn imitating(&self, program: &Term) -> Option<Task> {
        let (likelihood, mut machine) =
            (self.domain.likelihood(), Machine::new(self.grammar.library(), Limits::GENEROUS));
        let result = machine.run_on_json(program, &likelihood.request()?, &[]).ok()??;
        let task = self.task(likelihood.model()?.sample(&result, &mut random(0, &[]))?);
        task.obstacle(self.grammar.library(), &likelihood).is_none().then_some(task)
    }

    fn search(&self, strategy: Strategy, task: &Task, budget: &Budget) -> Outcome {
        Searcher::of(self.domain, self.grammar.clone(), strategy).search(
            task,
            &self.grammar,
            budget,
            0,
        )
    }

    /// The best program for what `body` draws, which must be at least as probable as that.
    fn rival(&self, body: &str, steps: u64) -> String {
        let (library, budget) =
            (self.grammar.library(), Budget { steps: Some(steps), ..Budget::default() });
        let program = library.parse(&format!("(λ (k) {body})")).unwrap();
        let task = self.imitating(&program).unwrap();
        let best = self.search(Strategy::Fast, &task, &budget).beam.best().cloned().expect(body);
        let found = library.readable(&best.program, &task.request);
        assert!(
            best.log_prior > self.grammar.log_probability(&program, &task.request).unwrap() - 1e-6,
            "{found}, for {body}"
        );
        found
    }
}

#[test]
fn the_fast_search_finds_programs_as_probable_as_enumeration_does() {
    for studio in [Studio::new(&Logo, &[]), Studio::new(&Tower, &[])] {
        let (request, mut random) = (studio.domain.likelihood().request().unwrap(), random(0, &[]));
        let samples =
            std::iter::repeat_with(|| studio.grammar.sample(&request, 12, &mut random)).flatten();
        let samples = samples.filter(|(_, log_prior)| (-17.0..-11.0).contains(log_prior));
        for task in samples.filter_map(|(program, _)| studio.imitating(&program)).take(25) {
            let budget = Budget { steps: Some(300_000), min_work: 20_000_000, ..Budget::default() };
            let [fast, plain] = [Strategy::Fast, Strategy::TopDown].map(|strategy| {
                studio.search(strategy, &task, &budget).beam.best().cloned().unwrap()
            });
            assert!(
                fast.log_prior > plain.log_prior - 1e-6,
                "{}, not {}",
                fast.program,
                plain.program
            );
        }
    }
}

#[test]
fn it_finds_loops_that_count_return_and_lead_in() {
    let (logo, tower) = (Studio::new(&Logo, &[]), Studio::new(&Tower, &[]));
    let triangle = "(logo_forLoop 3 (λ (i k) (logo_FWRT logo_UL (logo_DIVA logo_UA 3) k)) k)";
    let far = format!("(logo_PT (λ (k) (logo_FWRT (logo_MULL logo_UL 2) logo_ZA k)) {triangle})");
    logo.rival(&format!("(logo_forLoop 5 (λ (i k) (logo_GETSET (λ (k) {far}) (logo_FWRT logo_ZL (logo_DIVA logo_UA 5) k))) k)"), 600_000);
    logo.rival(
        "(logo_forLoop 8 (λ (i k) (logo_FWRT (logo_MULL logo_UL i) (logo_DIVA logo_UA 3) k)) k)",
        300_000,
    );
    tower.rival(
        "(tower_loopM 6 (λ (i k) (tower_loopM i (λ (j k) (1x3 k)) (moveHand 3 k))) k)",
        200_000,
    );
    // Each slope rests on the one before it.
    tower.rival("(tower_loopM 6 (λ (i k) (tower_embed (λ (k) (tower_loopM i (λ (j k) (3x1 (reverseHand (moveHand 3 (reverseHand k))))) k)) (moveHand 6 k))) k)", 400_000);
}

#[test]
fn it_calls_inventions_with_numbers_functions_and_bodies() {
    let studio = Studio::new(
        &Logo,
        &[
            (
                "polygon",
                "(λ (n l k) (logo_forLoop n (λ (i k) (logo_FWRT l (logo_DIVA logo_UA n) k)) k))",
            ),
            (
                "radial",
                "(λ (k f n) (logo_forLoop n (λ (i k) (logo_GETSET f (logo_FWRT logo_ZL (logo_DIVA logo_UA n) k))) k))",
            ),
            (
                "coil",
                "(λ (f k) (logo_forLoop 7 (λ (i k) (logo_FWRT (f i) (logo_DIVA logo_UA 4) k)) k))",
            ),
        ],
    );
    let wheel = studio
        .rival("(radial k (λ (k) (logo_FWRT logo_UL logo_ZA (polygon 5 logo_UL k))) 7)", 400_000);
    assert!(wheel.contains("(radial") && wheel.contains("(polygon 5"), "{wheel}");
    assert!(studio.rival("(coil (λ (i) (logo_MULL logo_UL i)) k)", 100_000).contains("(coil"));
}

#[test]
fn the_order_direction_and_cutting_of_strokes_do_not_matter() {
    let (studio, mut random) = (Studio::new(&Logo, &[]), random(0, &[]));
    let budget = Budget { steps: Some(20_000), ..Budget::default() };
    let mut solved = 0;
    for task in Logo.bundled_tasks().test {
        let mut segments: Vec<[f64; 4]> =
            serde_json::from_value(task.examples[0].output["segments"].clone()).unwrap();
        for position in 0..segments.len() {
            let [x1, y1, x2, y2] = segments[position];
            let [x, y] =
                if x1 == x2 || y1 == y2 { [(x1 + x2) / 2.0, (y1 + y2) / 2.0] } else { [x2, y2] };
            segments[position] = if random.random() { [x1, y1, x, y] } else { [x, y, x1, y1] };
            segments.push([x2, y2, x, y]);
        }
        segments.shuffle(&mut random);
        let [before, after] = [task, studio.task(json!({"segments": segments}))]
            .map(|task| studio.search(Strategy::Fast, &task, &budget).beam);
        assert_eq!(before, after);
        solved += before.best().iter().count();
    }
    assert!(solved >= 10, "{solved}");
}

#[test]
fn tangles_keep_to_the_deadline() {
    let mut random = random(0, &[]);
    let mut tangle = |reach: f64| json!({"segments": (0..2_000).map(|_| [(); 4].map(|()| random.random_range(0.0..reach))).collect::<Vec<_>>()});
    let wall = json!({"blocks": (0..1_000).map(|block| [block % 40 * 6, 1 + block / 40 * 2, 6, 2]).collect::<Vec<_>>()});
    for (domain, output) in
        [(&Logo as &dyn Domain, tangle(0.3)), (&Logo, tangle(9.0)), (&Tower, wall)]
    {
        let (studio, start) = (Studio::new(domain, &[]), Instant::now());
        let budget = Budget {
            deadline: Deadline::default().within(Duration::from_millis(300)),
            memory: 50 << 20,
            ..Budget::default()
        };
        studio.search(Strategy::Fast, &studio.task(output), &budget);
        assert!(start.elapsed() < Duration::from_secs(15), "{:?}", start.elapsed());
    }
}
