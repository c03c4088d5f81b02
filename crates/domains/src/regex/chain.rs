//! Beam search over chains: regexes built by concatenating fragments from left to right.
//!
//! The bank enumerates the fragments. A chain's state holds the probability of each prefix of each
//! string. Chains are grouped into stages by the length they explain, and each stage keeps those of
//! best outlook (estimated log posterior). The search restarts with twice the width and fragments.

use dreamcoder_language::Term;
use dreamcoder_search::bank::rules::Argument;
use dreamcoder_search::bank::{Bank, MAX_COST, ROOT, ViewId, attempts};
use dreamcoder_search::{SearchContext, Synthesizer, Verifier};
use foldhash::{HashMap, HashSet};

use super::fragments::{FragmentFilter, state_key, transition};
use super::matcher::{ObservedStrings, Transition};
use super::pareto::ParetoFront;

/// The synthesizer for regular expressions.
#[derive(Clone, Copy)]
pub struct ChainSearch {
    /// How many strings are used at first; counterexamples add more. Each enlarges every state.
    first_strings: usize,
    first_width: usize,
    max_width: usize,
    fragments_per_width: usize,
    /// Every fragment advances a chain by at least one stage, even if it consumes no characters. So
    /// there are spare stages, and a chain may be up to `max_waits` stages ahead of its progress.
    stages_per_character: f64,
    max_waits: usize,
}

impl Default for ChainSearch {
    fn default() -> Self {
        Self {
            first_strings: 12,
            first_width: 4,
            max_width: 8_192,
            fragments_per_width: 16,
            stages_per_character: 2.0,
            max_waits: 6,
        }
    }
}

impl Synthesizer for ChainSearch {
    fn run(&self, context: &mut SearchContext<'_>) {
        attempts(context, self.first_strings, |context, rows| {
            let outputs =
                rows.iter().filter_map(|&row| context.task().examples[row].output.as_str());
            let (strings, mut counterexample) = (&ObservedStrings::new(outputs), None);
            // A program has one result, whatever the example.
            Bank::search(context, &rows[..1], |mut bank, verifier| {
                bank.filter =
                    Some(Box::new(FragmentFilter { strings, effects: HashSet::default() }));
                let mut chains = Chains { settings: *self, bank, verifier, strings };
                counterexample = chains.run(rows);
                chains.bank.meter
            });
            counterexample
        });
    }
}

struct Chains<'a, 'v> {
    settings: ChainSearch,
    bank: Bank<'a>,
    verifier: &'a mut Verifier<'v>,
    strings: &'a ObservedStrings,
}

struct ChainFragment {
    /// The fragment's term, with the continuation as `$0`.
    body: Term,
    step: Transition,
    /// Complexity: description length in nats, with the constant spelled out, plus the primitives
    /// after inlining. Nats alone would not do, as an invention may be likely yet very specific.
    detail: f64,
    log_prior: f64,
    holes: u8,
}

/// A chain, stored as its last fragment and the index of the chain before it.
#[derive(Clone, Copy)]
struct Link {
    earlier: Option<usize>,
    fragment: usize,
    detail: f64,
    log_prior: f64,
    holes: u8,
    /// `stage - stages_per_character * progress`: how far the chain is ahead of its progress.
    waits: usize,
}

impl Chains<'_, '_> {
    fn is_over(&self) -> bool {
        self.verifier.is_over(&self.bank.meter)
    }

    /// Searches with doubling widths. Returns an example outside `rows` that refutes a best chain.
    fn run(&mut self, rows: &[usize]) -> Option<usize> {
        let view = self.bank.view(ROOT, &Argument::root(self.bank.rules.output), 0);
        let (mut fragments, mut cost, mut width) = (Vec::new(), 0, self.settings.first_width);
        let mut programs = ParetoFront::default();
        while !self.is_over() && width <= self.settings.max_width {
            while fragments.len() < self.settings.fragments_per_width * width
                && cost <= MAX_COST
                && !self.bank.is_full()
                && !self.is_over()
            {
                for position in self.bank.level(view, cost) {
                    if !self.is_over() && !self.bank.is_full() {
                        fragments.extend(self.fragment(view, position));
                    }
                }
                cost += 1;
            }
            self.beam_search(&fragments, width, &mut programs);
            let best = programs.spread(self.verifier.beam().width());
            let is_refuted = |best| self.verifier.verdict(best, &mut self.bank.meter).is_none();
            let counterexample =
                best.first().is_some_and(is_refuted).then(|| self.verifier.counterexample(rows));
            self.verifier.reconsider(best, &mut self.bank.meter);
            if let Some(Some(example)) = counterexample {
                return Some(example);
            }
            width *= 2;
        }
        None
    }

    fn fragment(&mut self, view: ViewId, position: usize) -> Option<ChainFragment> {
        let item = self.bank.items(view)[position];
        let (body, holes) = (self.bank.term(item.entry), self.bank.holes(item.entry));
        let constant = self.verifier.constant().unwrap_or_default();
        let log_probability = |body: &Term| {
            self.verifier
                .prior
                .log_probability(&body.clone().under_lambdas(1), &self.verifier.task.request)
        };
        let nats = log_probability(&Term::Variable(0))? - log_probability(&body)?;
        let log_prior = -nats - f64::from(holes) * self.verifier.price_of(constant);
        self.bank.charge(0, 3_000 * body.size());
        let step = transition(self.strings, self.bank.value(item, ROOT, 0), &mut self.bank)?;
        // A transition matrix may have entries for a large share of all pairs of positions.
        self.bank.overhead += self.strings.start().len().pow(2) / 2;
        let size = body.inline_all().count_leaves(|leaf, _| matches!(leaf, Term::Primitive(_)));
        let detail = size as f64
            + nats
            + f64::from(holes) * self.verifier.prior.library().price_of_constant(constant);
        (size > 0).then_some(ChainFragment { body, step, detail, log_prior, holes })
    }

    fn beam_search(
        &mut self,
        fragments: &[ChainFragment],
        width: usize,
        programs: &mut ParetoFront<Term>,
    ) {
        let start = self.strings.start();
        let empty =
            Link { earlier: None, fragment: 0, detail: 0.0, log_prior: 0.0, holes: 0, waits: 0 };
        let mut finished = ParetoFront::default();
        finished.offer(self.strings.log_likelihood(&start), 0.0, empty);
        let mut stages = vec![Stage::default()];
        stages[0].offer(0.0, empty, &start, width);
        // The chains that have been extended, with their states.
        let (mut extended, mut after): (Vec<(Link, Vec<f64>)>, _) = (Vec::new(), start.clone());
        let mut stage = 0;
        while stage < stages.len() && !self.is_over() {
            for chain in std::mem::take(&mut stages[stage]).survivors(width) {
                let (observation, mut state) = (self.strings, start.clone());
                if let Some(earlier) = chain.earlier {
                    (fragments[chain.fragment].step)(&extended[earlier].1, &mut state);
                }
                for (position, fragment) in fragments.iter().enumerate().filter(|(_, fragment)| {
                    chain.holes + fragment.holes <= self.bank.rules.most_holes
                }) {
                    (fragment.step)(&state, &mut after);
                    let log_prior = chain.log_prior + fragment.log_prior;
                    let outlook = log_prior + observation.outlook(&after);
                    if outlook == f64::NEG_INFINITY {
                        continue;
                    }
                    let earned = (self.settings.stages_per_character * observation.progress(&after))
                        as usize;
                    let next = earned.max(stage + 1);
                    let link = Link {
                        earlier: Some(extended.len()),
                        fragment: position,
                        detail: chain.detail + fragment.detail,
                        log_prior,
                        holes: chain.holes + fragment.holes,
                        waits: next - earned,
                    };
                    let score = log_prior + observation.log_likelihood(&after);
                    finished.offer(score, link.detail, link);
                    if link.waits <= self.settings.max_waits {
                        stages.resize_with(stages.len().max(next + 1), Stage::default);
                        stages[next].offer(outlook, link, &after, width);
                    }
                }
                self.bank.charge(fragments.len(), fragments.len() * (30 + 2 * after.len()));
                extended.push((chain, state));
                if self.is_over()
                    || extended.len() * size_of_val(&start[..]) > self.bank.capacity / 4
                {
                    stages.truncate(stage + 1);
                    break;
                }
            }
            stage += 1;
        }
        for (_, last) in finished.into_scored() {
            let links = std::iter::successors(Some(last), |link| Some(extended[link.earlier?].0));
            let mut chain: Vec<_> = links
                .filter(|link| link.earlier.is_some())
                .map(|link| &fragments[link.fragment])
                .collect();
            chain.reverse();
            let score = self.trim(&mut chain);
            let body = chain
                .iter()
                .rfold(Term::Variable(0), |rest, fragment| fragment.body.with_innermost(&rest));
            programs.offer(
                score,
                chain.iter().map(|fragment| fragment.detail).sum(),
                body.under_lambdas(1),
            );
        }
    }

    /// Drops each fragment whose removal raises the score of `chain`, and returns the new score.
    /// Such a fragment may have survived only by moving the chain to a stage with weaker rivals.
    fn trim(&mut self, chain: &mut Vec<&ChainFragment>) -> f64 {
        let observation = self.strings;
        let score = |chain: &[&ChainFragment]| {
            let (mut state, mut after) = (observation.start(), observation.start());
            for fragment in chain {
                (fragment.step)(&state, &mut after);
                std::mem::swap(&mut state, &mut after);
            }
            observation.log_likelihood(&state)
                + chain.iter().map(|fragment| fragment.log_prior).sum::<f64>()
        };
        let mut best = score(chain);
        for position in (0..chain.len()).rev().take_while(|_| !self.is_over()) {
            let shorter = [&chain[..position], &chain[position + 1..]].concat();
            let shorter_score = score(&shorter);
            if shorter_score > best {
                (*chain, best) = (shorter, shorter_score);
            }
        }
        self.bank.charge(0, 100 * chain.len().pow(2));
        best
    }
}

/// The beam for one level of progress: the best chain for each distinct state, with its outlook.
struct Stage {
    chains: HashMap<u64, (f64, Link)>,
    /// A lower bound on the outlook that a chain needs to enter the beam.
    floor: f64,
    front: ParetoFront<Link>,
}

impl Default for Stage {
    fn default() -> Self {
        Self { chains: HashMap::default(), floor: f64::NEG_INFINITY, front: ParetoFront::default() }
    }
}

impl Stage {
    fn offer(&mut self, outlook: f64, link: Link, state: &[f64], width: usize) {
        self.front.offer(outlook, link.detail, link);
        if outlook > self.floor {
            let known = self.chains.entry(state_key(state, link.holes)).or_insert((outlook, link));
            *known = if outlook > known.0 { (outlook, link) } else { *known };
        }
        if self.chains.len() > 2 * width {
            self.floor = self.ranked()[width].0;
            self.chains.retain(|_, known| known.0 > self.floor);
        }
    }

    /// The `width` best chains, plus the simpler ones on the Pareto front of outlook and detail.
    fn survivors(self, width: usize) -> Vec<Link> {
        let mut best = self.ranked();
        best.truncate(width);
        let worst = best.last().map_or(f64::INFINITY, |chain| chain.0);
        let simpler = self.front.into_scored().filter(|chain| chain.0 < worst).map(|chain| chain.1);
        best.into_iter().map(|chain| chain.1).chain(simpler).collect()
    }

    /// The chains, best first. Ties are broken independently of the hash table's order.
    fn ranked(&self) -> Vec<(f64, Link)> {
        let mut all: Vec<_> = self.chains.values().copied().collect();
        all.sort_by(|a, b| {
            b.0.total_cmp(&a.0).then((a.1.earlier, a.1.fragment).cmp(&(b.1.earlier, b.1.fragment)))
        });
        all
    }
}
