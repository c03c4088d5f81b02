//! The recognition model learns, follows its library, and survives its file.

use std::sync::Arc;

use dreamcoder_domains::{List, Regression, Text};
use dreamcoder_language::{Beam, Deadline, Example, Grammar, Invention, Task, random};
use dreamcoder_recognition::{Objective, Output, Recognizer, Settings, TrainingExample};
use dreamcoder_search::Domain;
use rand::RngExt;

/// The first is the most probable of each beam.
const DOUBLING: [&str; 2] =
    ["(λ (xs) (map (λ (x) (+ x x)) xs))", "(λ (xs) (map (λ (x) (* x (+ 1 1))) xs))"];
const DROPPING: [&str; 1] = ["(λ (xs) (cdr xs))"];

fn prior() -> Grammar {
    Grammar::uniform(Arc::new(List.library().unwrap()))
}

fn task(doubles: bool, seed: u64) -> Task {
    let mut random = random(seed, &[]);
    let pairs = (0..6).map(|_| {
        let xs: Vec<i64> =
            (0..random.random_range(1..7)).map(|_| random.random_range(0..9)).collect();
        (xs.clone(), if doubles { xs.iter().map(|x| 2 * x).collect() } else { xs[1..].to_vec() })
    });
    Task::from_pairs("", pairs).unwrap()
}

fn trained(settings: Settings) -> Recognizer {
    let (prior, random) = (prior(), &mut random(0, &[]));
    let lessons = [(true, &DOUBLING[..]), (false, &DROPPING)].map(|(doubles, programs)| {
        let lesson = |seed| {
            let task = task(doubles, seed);
            let mut beam = Beam::new(task.request.clone());
            for (rank, program) in (0..).zip(programs) {
                // The likelihoods leave the longer program only a little less probable.
                beam.offer(prior.library().parse(program).unwrap(), 4.5 * f64::from(rank), &prior);
            }
            TrainingExample::new(&task, &List, &beam, prior.library(), settings.objective).unwrap()
        };
        (0..20).map(lesson).collect::<Vec<_>>()
    });
    let mut recognizer = Recognizer::new(&List, prior.library(), settings, random);
    assert_eq!(
        recognizer
            .train(&prior, [&lessons[0], &lessons[1]], 150, &Deadline::default(), random)
            .steps,
        150
    );
    recognizer
}

/// How many nats more probable than under `prior` the network makes `program`, for an unseen task.
fn gain(recognizer: &Recognizer, prior: &Grammar, doubles: bool, program: &str) -> f64 {
    let (task, program) = (task(doubles, 99), prior.library().parse(program).unwrap());
    let [guided, plain] = [&recognizer.predict(&task, &List, prior), prior]
        .map(|g| g.log_probability(&program, &task.request));
    guided.unwrap() - plain.unwrap()
}

#[test]
fn an_untrained_network_predicts_the_prior() {
    let recognizer =
        Recognizer::new(&List, prior().library(), Settings::default(), &mut random(0, &[]));
    assert_eq!(gain(&recognizer, &prior(), true, DOUBLING[0]), 0.0);
}

#[test]
fn it_learns_which_program_goes_with_which_task() {
    for output in [Output::Bigram, Output::Unigram] {
        let recognizer = trained(Settings { output, objective: Objective::Map });
        assert_eq!(
            recognizer.predict(&task(true, 0), &List, &prior()).is_bigram(),
            output == Output::Bigram
        );
        for (doubles, program) in [(true, DOUBLING[0]), (false, DROPPING[0])] {
            let [right, wrong] =
                [doubles, !doubles].map(|doubles| gain(&recognizer, &prior(), doubles, program));
            assert!(
                right > 1.5 && right > wrong + 0.5,
                "{output:?} {program}: {right} against {wrong}"
            );
        }
    }
}

#[test]
fn only_the_posterior_objective_learns_the_runner_up() {
    let [map, posterior] = [Objective::Map, Objective::Posterior].map(|objective| {
        gain(&trained(Settings { objective, ..Settings::default() }), &prior(), true, DOUBLING[1])
    });
    assert!(posterior > map + 2.0, "{posterior} against {map}");
}

#[test]
fn training_is_repeatable_and_survives_a_file_and_a_new_library() {
    let (mut recognizer, old) = (trained(Settings::default()), prior());
    assert_eq!(recognizer, trained(Settings::default()));
    let bytes = recognizer.to_safetensors();
    assert_eq!(
        Recognizer::from_safetensors(&bytes, &List, old.library(), Settings::default(), true),
        Ok(recognizer.clone())
    );
    assert!(
        Recognizer::from_safetensors(
            &bytes[..bytes.len() / 2],
            &List,
            old.library(),
            Settings::default(),
            true
        )
        .is_err()
    );

    let mut library = (**old.library()).clone();
    library
        .add(
            "odd".into(),
            Invention::new(library.parse("(λ (x) (eq? 1 (mod x (+ 1 1))))").unwrap()).unwrap(),
        )
        .unwrap();
    assert!(
        Recognizer::from_safetensors(&bytes, &List, &library, Settings::default(), true).is_err()
    );
    let before = gain(&recognizer, &old, true, DOUBLING[0]);
    recognizer.adapt(old.library(), &library);
    let after = gain(&recognizer, &Grammar::uniform(Arc::new(library)), true, DOUBLING[0]);
    assert!((before - after).abs() < 1e-4, "{before} became {after}");
}

#[test]
fn it_sees_which_mark_ends_the_output_far_into_the_input() {
    let prior = Grammar::uniform(Arc::new(Text.library().unwrap()));
    let programs = ["'.'", "SPACE"].map(|mark| {
        let text = format!(
            "(λ (xs) (fold xs empty (λ (c ys) (if (char-eq? c {mark}) empty (cons c ys)))))"
        );
        prior.library().parse(&text).unwrap()
    });
    let task = |kind: usize, seed: u64| {
        let random = &mut random(seed, &[]);
        let pairs = (0..3).map(|_| {
            let word: String = (0..14).map(|_| random.random_range('a'..='z')).collect();
            (format!("{word}{}", [".a b", " a.b"][kind]), word)
        });
        Task::from_pairs("", pairs).unwrap()
    };
    let lesson = |number: usize| {
        let task = task(number % 2, number as u64);
        let mut beam = Beam::new(task.request.clone());
        beam.offer(programs[number % 2].clone(), 0.0, &prior);
        TrainingExample::new(&task, &Text, &beam, prior.library(), Objective::Map).unwrap()
    };
    let (lessons, random): (Vec<_>, _) = ((0..20).map(lesson).collect(), &mut random(0, &[]));
    let mut recognizer = Recognizer::new(&Text, prior.library(), Settings::default(), random);
    recognizer.train(&prior, [&lessons, &[]], 150, &Deadline::default(), random);
    for kind in [0, 1] {
        let task = task(kind, 99);
        let guide = recognizer.predict(&task, &Text, &prior);
        let [right, wrong] = [kind, 1 - kind]
            .map(|kind| guide.log_probability(&programs[kind], &task.request).unwrap());
        assert!(right > wrong + 2.0, "{kind}: {right} against {wrong}");
    }
}

#[test]
fn pictures_tell_lines_from_hyperbolas() {
    let prior = Grammar::uniform(Arc::new(Regression.library().unwrap()));
    let programs = ["(λ (x) (*. REAL x))", "(λ (x) (/. REAL x))"]
        .map(|text| prior.library().parse(text).unwrap());
    let task = |kind: usize, factor: f64| {
        let xs = (0..50).map(|step| f64::from(step) / 5.0 - 4.9);
        let examples = xs.map(|x| Example {
            inputs: vec![x.into()],
            output: [factor * x, factor / x][kind].into(),
        });
        Task::unchecked("real -> real".parse().unwrap(), examples.collect())
    };
    let lesson = |number: usize| {
        let task = task(number % 2, number as f64 / 10.0 - 3.05);
        let mut beam = Beam::new(task.request.clone());
        beam.offer(programs[number % 2].clone(), 0.0, &prior);
        TrainingExample::new(&task, &Regression, &beam, prior.library(), Objective::Map).unwrap()
    };
    let (lessons, random): (Vec<_>, _) = ((0..60).map(lesson).collect(), &mut random(0, &[]));
    let mut recognizer = Recognizer::new(&Regression, prior.library(), Settings::default(), random);
    recognizer.train(&prior, [&lessons, &[]], 150, &Deadline::default(), random);

    let stored = Recognizer::from_safetensors(
        &recognizer.to_safetensors(),
        &Regression,
        prior.library(),
        Settings::default(),
        true,
    )
    .unwrap();
    for (kind, factor) in [(0, 1.77), (0, -0.93), (1, 1.77), (1, -2.33)] {
        let task = task(kind, factor);
        let guide = stored.predict(&task, &Regression, &prior);
        let [right, wrong] = [kind, 1 - kind]
            .map(|kind| guide.log_probability(&programs[kind], &task.request).unwrap());
        assert!(right > wrong + 1.0, "{kind}, {factor}: {right} against {wrong}");
    }
}
