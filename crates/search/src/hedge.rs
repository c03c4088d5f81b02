//! Sharing one search among grammars that trust what was learned less and less.
//!
//! The tasks that a search solves grow with the logarithm of its effort. So a quarter of the effort
//! keeps nearly all that the primitives alone would solve, and costs the learned grammars little.

use dreamcoder_language::{Grammar, Library};

use crate::judge::Judge;
use crate::meter::Meter;

/// The log weight of an invention that is not to be used.
const UNUSED: f64 = -1_000.0;

/// Whose order a search follows.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Guide,
    Prior,
    Unlearned,
}

/// The turns of a search, each with its share. All get a short one first, so that a task that is
/// easy in one order need not wait for the others.
const TURNS: [(Order, f64); 6] = [
    (Order::Guide, 0.04),
    (Order::Prior, 0.02),
    (Order::Unlearned, 0.02),
    (Order::Guide, 0.46),
    (Order::Prior, 0.23),
    (Order::Unlearned, 0.23),
];
/// A training task is tried again and again, and is open because the primitives did not suffice.
const TRAINING_TURNS: [(Order, f64); 2] = [(Order::Guide, 0.7), (Order::Prior, 0.3)];

/// Runs `search` under `guide` and the more cautious grammars in turn, and hands `meter` back.
pub fn take_turns<'j>(
    guide: &Grammar,
    judge: &mut Judge<'j>,
    mut meter: Meter,
    search: impl Fn(&Grammar, &mut Judge<'j>, Meter) -> Meter,
) -> Meter {
    let (prior, unlearned) = (judge.prior, unlearned(judge.prior));
    let grammars = [guide, prior, &unlearned];
    let mut turns: Vec<(usize, f64)> = Vec::new();
    for &(order, share) in if judge.is_training { &TRAINING_TURNS[..] } else { &TURNS } {
        // Where nothing was learned, some of the grammars are one.
        let is_same = |&other: &usize| grammars[other].has_weights_of(grammars[order as usize]);
        let grammar = (0..).find(is_same).unwrap_or_default();
        match turns.last_mut().filter(|last| last.0 == grammar) {
            Some(last) => last.1 += share,
            None => turns.push((grammar, share)),
        }
    }
    while let [(grammar, share), ..] = turns[..]
        && !meter.is_spent()
        && meter.work() <= judge.content_at()
    {
        let share = share / turns.iter().map(|turn| turn.1).sum::<f64>();
        let mut is_finished = false;
        meter.lend([share; 2], |share| {
            let share = search(grammars[grammar], judge, share);
            is_finished = !share.is_spent();
            share
        });
        turns.remove(0);
        // The prior still looks for a more probable solution, but the primitives are for need only.
        turns.retain(|&(later, _)| !(is_finished && later == grammar));
        turns.retain(|&(later, _)| !(judge.is_satisfied() && later == Order::Unlearned as usize));
    }
    meter
}

/// The first weights of the primitives of `prior`, with none for its inventions.
fn unlearned(prior: &Grammar) -> Grammar {
    let library = prior.library();
    let mut weights = Grammar::initial(library.clone()).weights(Library::ROOT).to_vec();
    weights[library.primitives().count()..library.variable_head()].fill(UNUSED);
    Grammar::new(library.clone(), weights)
}
