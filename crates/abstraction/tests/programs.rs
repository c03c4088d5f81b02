//! Compressing plain programs, on random corpora with and without types.

use std::sync::Arc;

use dreamcoder_abstraction::{Compression, Compressor, Limit, Settings};
use dreamcoder_domains::List;
use dreamcoder_language::{Grammar, Library, Primitive, Random, Term, Type, random};
use dreamcoder_search::Domain;
use rand::RngExt;

fn compressor() -> Compressor {
    Compressor {
        settings: Settings { max_inventions: 6, proposals: 8, ..Settings::default() },
        max_nodes: 10_000,
        ..Compressor::default()
    }
}

fn symbol(name: &str) -> Term {
    Term::Primitive(Primitive::symbol(name, Type::Variable(0)))
}

/// A β-normal term with long applications and much repetition.
fn untyped(random: &mut Random, depth: u32, scope: u32) -> Term {
    let head = match random.random_range(0..4) {
        0 if scope > 0 => Term::Variable(random.random_range(0..scope)),
        1 if depth > 0 && depth < 3 => {
            return untyped(random, depth - 1, scope + 1).under_lambdas(1);
        }
        _ => symbol(["a", "b"][random.random_range(0..2)]),
    };
    let count = if depth == 0 { 0 } else { random.random_range(0..=2 * depth) };
    head.apply(
        (0..count)
            .map(|_| {
                let inner = random.random_range(0..depth);
                untyped(random, inner, scope)
            })
            .collect::<Vec<_>>(),
    )
}

/// Checks that inlining restores `programs`, and that the sizes and uses reported are the real ones.
fn check(programs: &[Term], outcome: &Compression) {
    let written: Vec<_> = outcome.programs.iter().flatten().collect();
    let inline = |program: &Term| {
        outcome.inventions.iter().rev().fold(program.clone(), |program, invention| {
            let name = Term::Primitive(invention.symbol.clone());
            program.map_leaves(&|leaf, _| {
                if *leaf == name { invention.body.clone() } else { leaf.clone() }
            })
        })
    };
    assert_eq!(written.iter().map(|program| inline(program)).collect::<Vec<_>>(), programs);
    let all = || {
        written.iter().copied().chain(outcome.inventions.iter().map(|invention| &invention.body))
    };
    assert_eq!(
        outcome.sizes,
        [programs.iter().map(Term::size).sum::<usize>(), all().map(Term::size).sum()]
    );
    for invention in &outcome.inventions {
        let mut uses = 0;
        all().for_each(|term| {
            term.for_each_leaf(&mut |leaf, _| {
                uses += usize::from(leaf.to_string() == invention.symbol.name())
            })
        });
        assert_eq!(uses, invention.uses);
        assert!(
            invention.saving.is_none_or(|saving| saving > 0.0)
                && invention.body.strip_lambdas().0 <= 3
        );
    }
}

#[test]
fn inlining_restores_untyped_corpora_in_any_order() {
    let mut saved = 0;
    for seed in 0..60 {
        let mut random = random(seed, &[]);
        let mut programs: Vec<_> = (0..8).map(|_| untyped(&mut random, 4, 0)).collect();
        let outcome = compressor().programs(programs.clone(), &[], None);
        check(&programs, &outcome);
        saved += outcome.sizes[0] - outcome.sizes[1];

        programs.reverse();
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(1 + seed as usize % 4).build().unwrap();
        let mut other = threads.install(|| compressor().programs(programs, &[], None));
        other.programs.reverse();
        assert_eq!(other.programs, outcome.programs);
    }
    assert!(saved > 1000, "{saved}");
}

#[test]
fn the_saving_of_one_invention_is_what_the_corpus_loses() {
    for seed in 0..40 {
        let mut random = random(seed, &[]);
        let programs: Vec<_> = (0..8).map(|_| untyped(&mut random, 4, 0)).collect();
        let one = Compressor {
            settings: Settings { max_inventions: 1, ..compressor().settings },
            ..compressor()
        };
        let outcome = one.programs(programs.clone(), &[], None);
        check(&programs, &outcome);
        let savings: f64 = outcome.inventions.iter().filter_map(|invention| invention.saving).sum();
        assert_eq!(savings, (outcome.sizes[0] - outcome.sizes[1]) as f64);
    }
}

#[test]
fn typed_programs_keep_their_types_and_stay_eta_long() {
    let library = List.library().unwrap();
    let grammar = Grammar::uniform(Arc::new(library.clone()));
    let request: Type = "list(int) -> list(int)".parse().unwrap();
    for seed in 0..20 {
        let mut random = random(seed, &[]);
        let samples =
            std::iter::repeat_with(|| grammar.sample(&request, 25, &mut random)).flatten();
        let ancestors: Vec<_> =
            samples.filter(|(program, _)| program.size() > 12).take(2).collect();
        let programs: Vec<_> = ancestors
            .iter()
            .cycle()
            .take(24)
            .filter_map(|(ancestor, _)| grammar.vary(ancestor, &request, 5, &mut random))
            .collect();
        let outcome = compressor().programs(programs.clone(), &[], Some(library.clone()));
        check(&programs, &outcome);
        assert!(outcome.sizes[1] < outcome.sizes[0]);
        let symbols = outcome.inventions.iter().map(|invention| invention.symbol.clone());
        let longer =
            Library::new(library.primitives().cloned().chain(symbols).collect(), None).unwrap();
        for (before, after) in programs.iter().zip(outcome.programs.iter().flatten()) {
            assert_eq!(before.infer(), after.infer());
            assert!(
                longer.derive(after, &before.infer().unwrap()).is_some()
                    || library.derive(before, &before.infer().unwrap()).is_none()
            );
        }
    }
}

#[test]
fn redexes_stay_and_endless_ones_do_no_harm() {
    let parse = |text: &str| Term::parse(text, &|name| Some(symbol(name))).unwrap();
    let twice = "(lambda ($0 $0))";
    let programs = ["a", "b", "c", "d"].map(|name| {
        parse(&format!("(g ({twice} {twice}) {name} ({twice} {name}) ({twice} {twice}))"))
    });
    let outcome = compressor().programs(programs.to_vec(), &[], None);
    assert!(outcome.sizes[1] < outcome.sizes[0] / 2, "{outcome:?}");

    // A saved library may not reduce at all.
    let known = [("w", twice), ("loop", "(w w)")]
        .map(|(name, body)| (Primitive::symbol(name, Type::Variable(0)), parse(body)));
    let programs = vec![parse("(loop a)"), parse("(w w b)")];
    assert_eq!(compressor().programs(programs, &known, None).programs[0], [parse("(loop a)")]);
}

#[test]
fn without_time_or_memory_the_programs_come_back() {
    let mut random = random(0, &[]);
    let programs: Vec<_> = (0..8).map(|_| untyped(&mut random, 4, 0)).collect();
    let deadline = compressor().deadline.within(std::time::Duration::ZERO);
    for (compressor, limit) in [
        (Compressor { deadline, ..compressor() }, Limit::Time),
        (Compressor { memory: 1000, ..compressor() }, Limit::Memory),
    ] {
        let outcome = compressor.programs(programs.clone(), &[], None);
        check(&programs, &outcome);
        assert_eq!((outcome.limit, outcome.inventions.len()), (Some(limit), 0));
    }
}

#[test]
fn below_full_price_only_what_programs_share_is_named() {
    let parse = |text: &str| Term::parse(text, &|name| Some(symbol(name))).unwrap();
    let programs =
        ["(lambda (a (p (b $0))))", "(lambda (a (q (b $0))))", "(c (d (e (g h))))"].map(parse);
    for (leaf_price, expected) in [(1.0, None), (0.9, Some(2)), (0.1, Some(2)), (0.01, Some(2))] {
        let outcome =
            Compressor { leaf_price, ..compressor() }.programs(programs.to_vec(), &[], None);
        let uses: Vec<_> = outcome.inventions.iter().map(|invention| invention.uses).collect();
        assert_eq!(uses, Vec::from_iter(expected), "{outcome:?}");
        assert_eq!(outcome.programs[2], programs[2..]);
    }
}
