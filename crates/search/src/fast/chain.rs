//! Programs that are chains of fragments, each of which explains a little more of the outputs.
//!
//! The bank supplies the fragments. A beam search strings them together from left to right, keeping
//! the chains whose outlook is best; one that cannot begin every output is dead. It starts again
//! with a wider beam and more fragments for as long as the search lasts.

use dreamcoder_language::{Beam, Step, Term};
use foldhash::HashMap;

use super::bank::{MAX_COST, ROOT, ViewId, state_key};
use super::goal::Search;

const FIRST_WIDTH: usize = 8;
const MAX_WIDTH: usize = 8_192;
const FRAGMENTS_PER_WIDTH: usize = 12;
const MAX_LENGTH: usize = 80;
/// A chain is dropped when its outlook is this many nats below the best finished one.
const HOPELESS: f64 = 12.0;

struct Fragment {
    /// In the scope of the continuation.
    body: Term,
    step: Step,
    log_prior: f64,
    holes: u8,
}

/// A chain, as its last fragment and the chain before it.
#[derive(Clone, Copy)]
struct Link {
    earlier: usize,
    fragment: usize,
    log_prior: f64,
    holes: u8,
}

impl Search<'_, '_> {
    pub fn string_fragments(&mut self, view: ViewId) {
        let (mut fragments, mut cost, mut width) = (Vec::new(), 0, FIRST_WIDTH);
        while !self.is_over() && width <= MAX_WIDTH {
            while fragments.len() < FRAGMENTS_PER_WIDTH * width
                && cost <= MAX_COST
                && !self.is_over()
            {
                for position in self.bank.level(view, cost) {
                    fragments.extend(if self.is_over() {
                        None
                    } else {
                        self.fragment(view, position)
                    });
                }
                cost += 1;
            }
            self.beam_search(&fragments, width);
            width *= 2;
        }
    }

    fn fragment(&mut self, view: ViewId, position: usize) -> Option<Fragment> {
        let item = self.bank.items(view)[position];
        let (body, holes) = (self.bank.term(item.entry), self.bank.holes(item.entry));
        let log_probability = |body: &Term| {
            self.bank
                .guide
                .log_probability(&body.clone().under_lambdas(1), &self.judge.task.request)
        };
        let log_prior = log_probability(&body)?
            - log_probability(&Term::Variable(0))?
            - f64::from(holes) * self.judge.price_of_constant();
        self.bank.charge(0, 3_000 * body.size());
        let step = self.bank.step(self.bank.value(item, ROOT, 0))?;
        (body != Term::Variable(0)).then_some(Fragment { body, step, log_prior, holes })
    }

    fn beam_search(&mut self, fragments: &[Fragment], width: usize) -> Option<()> {
        let start = self.bank.observation()?.start();
        let mut after = vec![0.0; start.len()];
        let mut links = vec![Link { earlier: 0, fragment: 0, log_prior: 0.0, holes: 0 }];
        let mut finished = vec![(self.bank.observation()?.log_likelihood(&start), links[0], 0)];
        let mut beam = vec![(0, start)];
        for length in 1..=MAX_LENGTH {
            let mut floor = finished[0].0 - HOPELESS;
            let mut best: HashMap<u64, (f64, Link)> = HashMap::default();
            for (earlier, state) in beam.iter().take_while(|_| !self.is_over()).collect::<Vec<_>>()
            {
                let observation = self.bank.observation()?;
                for (position, fragment) in fragments.iter().enumerate() {
                    let Link { log_prior, holes, .. } = links[*earlier];
                    let link = Link {
                        earlier: *earlier,
                        fragment: position,
                        log_prior: log_prior + fragment.log_prior,
                        holes: holes + fragment.holes,
                    };
                    if link.holes > self.bank.rules.most_holes {
                        continue;
                    }
                    (fragment.step)(state, &mut after);
                    let outlook = link.log_prior + observation.outlook(&after);
                    if outlook > floor {
                        let known =
                            best.entry(state_key(&after, link.holes)).or_insert((outlook, link));
                        *known = if outlook > known.0 { (outlook, link) } else { *known };
                        let score = link.log_prior + observation.log_likelihood(&after);
                        finished.insert(
                            finished.partition_point(|other| other.0 >= score),
                            (score, link, length),
                        );
                        finished.truncate(Beam::WIDTH);
                    }
                }
                if best.len() > 4 * width {
                    floor = ranked(&best)[width].0;
                    best.retain(|_, known| known.0 > floor);
                }
                self.bank.charge(fragments.len(), fragments.len() * (30 + 2 * after.len()));
                if self.is_over() {
                    break;
                }
            }
            let states: HashMap<_, _> = beam.into_iter().collect();
            let extend = |(_, link): (f64, Link)| {
                (fragments[link.fragment].step)(&states[&link.earlier], &mut after);
                links.push(link);
                (links.len() - 1, after.clone())
            };
            beam = ranked(&best).into_iter().take(width).map(extend).collect();
        }
        for (_, last, length) in finished.into_iter().filter(|chain| chain.0.is_finite()) {
            let chain =
                std::iter::successors(Some(last), |link| Some(links[link.earlier])).take(length);
            let body = chain.fold(Term::Variable(0), |rest, link| {
                followed_by(&fragments[link.fragment].body, &rest)
            });
            self.judge.consider(body.under_lambdas(1), &mut self.bank.meter);
        }
        Some(())
    }
}

/// Best first, whatever the order of the table.
fn ranked(chains: &HashMap<u64, (f64, Link)>) -> Vec<(f64, Link)> {
    let mut all: Vec<_> = chains.values().copied().collect();
    all.sort_by(|a, b| {
        b.0.total_cmp(&a.0).then((a.1.earlier, a.1.fragment).cmp(&(b.1.earlier, b.1.fragment)))
    });
    all
}

fn followed_by(body: &Term, rest: &Term) -> Term {
    body.map_leaves(&|leaf, depth| {
        if *leaf == Term::Variable(depth) { rest.shift(depth) } else { leaf.clone() }
    })
}
