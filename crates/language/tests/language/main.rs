//! The language, tested on the list domain with a few inventions.

mod evaluation;
mod grammar;
mod plain;
mod syntax;
mod tasks;

use std::sync::Arc;

use dreamcoder_domains::List;
use dreamcoder_language::{Grammar, Invention, Library, Term, Type, random};
use dreamcoder_search::Domain;
use rand::RngExt;

const REQUESTS: [&str; 4] = [
    "list(int) -> list(int)",
    "list(int) -> int",
    "list(int) -> bool",
    "list(int) -> list(list(bool))",
];

fn library() -> Arc<Library> {
    let mut library = List.library().unwrap();
    for (name, body) in [
        ("two", "(+ 1 1)"),
        ("keep", "(λ (xs f) (fold xs empty (λ (x ys) (if (f x) (cons x ys) ys))))"),
        ("above", "(λ (xs k) (keep xs (λ (x) (gt? x k))))"),
        ("first-or", "(λ (xs other) (if (empty? xs) other (car xs)))"),
    ] {
        let invention = Invention::new(library.parse(body).unwrap()).unwrap();
        library.add(name.into(), invention).unwrap();
    }
    Arc::new(library)
}

/// A unigram or bigram grammar with random weights that favour variables, so that samples end.
fn grammar(seed: u64) -> Grammar {
    let (library, mut random) = (library(), random(seed, &[]));
    let rows = if seed.is_multiple_of(2) { 1 } else { library.slots() };
    let weights = (0..rows * library.heads()).map(|i| {
        random.random_range(-1.0..1.0)
            + if i % library.heads() == library.variable_head() { 2.0 } else { 0.0 }
    });
    Grammar::new(library.clone(), weights.collect())
}

/// Thousands of sampled programs, each with its grammar, request and log probability.
fn for_each_sample(mut check: impl FnMut(&Grammar, &Type, &Term, f64)) {
    let mut count = 0;
    for seed in 0..8 {
        let (grammar, mut random) = (grammar(seed), random(seed, &[1]));
        for request in REQUESTS.iter().cycle().take(4_000).map(|text| text.parse().unwrap()) {
            if let Some((program, log_probability)) = grammar.sample(&request, 25, &mut random) {
                check(&grammar, &request, &program, log_probability);
                count += usize::from(program.size() > 5);
            }
        }
    }
    assert!(count > 1_000, "only {count} samples were of any size");
}
