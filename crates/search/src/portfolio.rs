//! Sharing one search among synthesizers and grammars (an algorithm portfolio: Gomes and Selman, 2001).
//!
//! What was learned misleads on tasks of another kind, so a search runs in *turns*, under grammars
//! that trust it less and less. The tasks solved grow with the logarithm of the effort, so a quarter
//! of the effort keeps nearly all that the primitives alone would solve.

use std::borrow::Cow;
use std::sync::Arc;

use dreamcoder_language::grammar::log_sum_exp;
use dreamcoder_language::{Beam, Grammar, Library, Likelihood};

use crate::{Bidirectional, BottomUp, SearchContext, Searcher, Synthesizer, TopDown};

/// The log weight of an invention that is not to be used.
const UNUSED: f64 = -1_000.0;

/// How a domain's tasks are searched. It is plain data: start from a constructor and change fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct Portfolio {
    /// They run in order, each with its share of a turn, until one finds a trusted solution.
    pub synthesizers: Vec<(Arc<dyn Synthesizer>, f64)>,
    /// The grammar of each turn, with its share of the search.
    pub turns: Vec<(Guidance, f64)>,
    /// The same for training tasks.
    pub training_turns: Vec<(Guidance, f64)>,
    /// How long a search goes on after its first solution.
    pub stopping: StoppingRule,
    /// The candidates within which the most probable program of a dream is sought.
    pub dream_steps: u64,
}

/// The grammar that orders a turn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Guidance {
    /// What the network predicts for the task, or the prior if there is no network.
    Guide,
    /// The mean of the guide's and the prior's probabilities.
    Blend,
    /// The library's own weights.
    Prior,
    /// The first weights of the primitives, without the inventions.
    Unlearned,
}

/// After finding its best program at work w, a search goes on until the work is
/// `max(persistence * w, min_work * max(1, (nats / trusted_nats)³))`, where `nats` is -log of that
/// program's posterior and `min_work` is 0.1 s by default.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StoppingRule {
    /// See above.
    pub persistence: u64,
    /// Finite where synthesizers can spell out any output, so that a long program says little.
    pub trusted_nats: f64,
    /// How many solutions of a test task are kept.
    pub test_width: usize,
    /// What `min_work` is multiplied by for a test task, whose runners-up may matter.
    pub test_work: u64,
}

impl StoppingRule {
    /// `(nats / trusted_nats)³`
    #[doc(hidden)]
    pub fn effort_for(&self, nats: f64) -> f64 {
        (nats / self.trusted_nats).powi(3)
    }
}

impl Portfolio {
    /// The standard synthesizers. Only outputs that are values can be reasoned backward from.
    pub fn standard(likelihood: &Likelihood) -> Self {
        let mut synthesizers: Vec<(Arc<dyn Synthesizer>, _)> = Vec::new();
        if likelihood.has_plain_outputs() {
            synthesizers.push((Arc::new(Bidirectional::default()), 0.85));
        }
        if !likelihood.is_exact() {
            synthesizers.push((Arc::new(BottomUp), 0.15));
        }
        use Guidance::{Guide, Prior, Unlearned};
        Self {
            synthesizers,
            // A guide that is right is right soon. The later turns are the same as without one, so
            // it costs no solution. What is easy for the primitives need not wait for the long turn.
            turns: vec![(Guide, 0.06), (Unlearned, 0.02), (Prior, 0.69), (Unlearned, 0.23)],
            // A training task is tried again and again, and is open since the primitives did not suffice.
            training_turns: vec![(Guide, 0.7), (Prior, 0.3)],
            ..Self::of(TopDown)
        }
    }

    /// `synthesizer` alone, in one turn under [`Guidance::Blend`]. That suits a search which soon
    /// has some answer and then improves on it, and so would lose much by starting again.
    pub fn of(synthesizer: impl Synthesizer + 'static) -> Self {
        let turns = vec![(Guidance::Blend, 1.0)];
        Self {
            synthesizers: vec![(Arc::new(synthesizer), 1.0)],
            training_turns: turns.clone(),
            turns,
            stopping: StoppingRule {
                persistence: 3,
                trusted_nats: f64::INFINITY,
                test_width: Beam::WIDTH,
                test_work: 1,
            },
            dream_steps: 400,
        }
    }

    pub(crate) fn run<'a>(&self, guide: &'a Grammar, context: &mut SearchContext<'a>) {
        let Searcher { prior, is_training, .. } = context.searcher;
        let mut turns: Vec<(Guidance, Cow<'a, Grammar>, f64)> = Vec::new();
        for &(guidance, share) in if *is_training { &self.training_turns } else { &self.turns } {
            let grammar = guidance.grammar(guide, prior);
            // Where nothing was learned, some of the grammars are equal.
            match turns.last_mut().filter(|last| last.1.has_weights_of(&grammar)) {
                Some(last) => last.2 += share,
                None => turns.push((guidance, grammar, share)),
            }
        }
        while !turns.is_empty() && !context.verifier.is_over(&context.meter) {
            let left: f64 = turns.iter().map(|turn| turn.2).sum();
            let (guidance, grammar, share) = turns.remove(0);
            context.guide = grammar;
            let is_finished = context.lend([share / left; 2], |context| {
                context.divide(&self.synthesizers, true, |context, each| each.run(context));
            });
            turns.retain(|later| !(is_finished && later.0 == guidance));
            // The prior still looks for a more probable solution, but the primitives alone do not.
            let is_solved = context.verifier.is_satisfied();
            turns.retain(|later| !(is_solved && later.0 == Guidance::Unlearned));
        }
    }
}

impl Guidance {
    fn grammar<'g>(self, guide: &'g Grammar, prior: &'g Grammar) -> Cow<'g, Grammar> {
        let library = prior.library();
        match self {
            Self::Guide => Cow::Borrowed(guide),
            Self::Blend if !guide.has_weights_of(prior) => {
                let slots = if guide.is_bigram() { library.slots() } else { 1 };
                let rows = (0..slots).flat_map(|slot| {
                    let [a, b] = [guide, prior].map(|grammar| normalised(grammar.weights(slot)));
                    a.zip(b).map(|pair| log_sum_exp(<[f64; 2]>::from(pair).into_iter()))
                });
                Cow::Owned(Grammar::new(library.clone(), rows.collect()))
            }
            Self::Blend | Self::Prior => Cow::Borrowed(prior),
            Self::Unlearned => {
                let mut weights = Grammar::initial(library.clone()).weights(Library::ROOT).to_vec();
                weights[library.primitives().count()..library.variable_head()].fill(UNUSED);
                Cow::Owned(Grammar::new(library.clone(), weights))
            }
        }
    }
}

fn normalised(weights: &[f64]) -> impl Iterator<Item = f64> {
    let total = log_sum_exp(weights.iter().copied());
    weights.iter().map(move |weight| weight - total)
}
