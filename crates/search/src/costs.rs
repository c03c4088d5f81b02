//! From a grammar to costs: -log P of each call, and of the programs that are built from calls.
//!
//! A synthesizer builds programs from primitives. After each call, [`Costs`] looks for an invention
//! whose outermost primitive is that one and whose body matches, and charges the invention's price
//! if that is lower (tree tiling by dynamic programming: Aho and Johnson, 1976). So whatever works
//! out the arguments of a primitive also writes the inventions that begin with it.

use std::rc::Rc;
use std::sync::Arc;

use dreamcoder_language::grammar::{Production, Slot, log_sum_exp};
use dreamcoder_language::{Grammar, Json, Library, Term, Type};
use foldhash::HashMap;
use smallvec::SmallVec;

/// How deep into programs the uses of each production are counted.
const GENERATIONS: usize = 10;
/// Larger inventions are called as they are, and not matched.
const MAX_INLINING_STEPS: usize = 2_000;

/// What each production costs in the programs for one request, wherever it stands.
pub struct Costs {
    library: Arc<Library>,
    /// The type of the slots that each head can fill, and that of each of its arguments, as positions
    /// in `types`. The head of the variables comes last.
    signatures: Vec<(usize, Vec<usize>)>,
    types: Vec<Type>,
    heads: Vec<f64>,
    /// For each type, what a variable costs there.
    variables: Vec<f64>,
    positions: HashMap<String, usize>,
    /// For each invention that can be matched, its body in primitives.
    bodies: Vec<Option<Term>>,
    /// For each primitive, the inventions whose outermost primitive it is.
    tiles: Vec<Vec<usize>>,
}

/// A term with its cost.
#[derive(Clone)]
pub struct Code {
    /// In primitives. Its free variables are the inputs.
    pub term: Term,
    /// In nats, as the library writes it best.
    pub cost: f64,
    /// The part of that which spells out literals, and which no invention saves.
    spelling: f64,
    node: Option<Rc<CodeNode>>,
}

struct CodeNode {
    /// The production that is called; `None` for a lambda, whose one argument is its body.
    head: Option<usize>,
    arguments: Arguments,
    /// The invention that writes it best, with its arguments.
    tile: Option<(usize, Vec<Code>)>,
}

type Arguments = SmallVec<[Code; 3]>;

impl Costs {
    /// A polymorphic production counts as one of the request's result type. Under a bigram grammar
    /// a head's probability is its mean over the slots of its type, of which the root counts half.
    #[doc(hidden)]
    pub fn new(grammar: &Grammar, request: &Type) -> Self {
        let (library, mut types) = (grammar.library().clone(), vec![request.result().clone()]);
        let mut position = |ty: &Type| {
            let ty = if ty.result().variables() == 0 { ty.result() } else { request.result() };
            types.iter().position(|known| known == ty).unwrap_or_else(|| {
                types.push(ty.clone());
                types.len() - 1
            })
        };
        let inputs: Vec<_> = request.parameters().map(&mut position).collect();
        let signature = |ty: &Type| (position(ty), ty.parameters().map(&mut position).collect());
        let mut signatures: Vec<(usize, Vec<usize>)> =
            library.productions().iter().map(Production::ty).map(signature).collect();

        let (mut heads, mut variables) = (vec![0.0; library.heads()], Vec::new());
        let variable = library.variable_head();
        for ty in 0..types.len() {
            let mut slots = Vec::new();
            for (production, (_, arguments)) in library.productions().iter().zip(&signatures) {
                let own =
                    (0..arguments.len()).filter(|&at| arguments[at] == ty && grammar.is_bigram());
                slots.extend(own.map(|at| production.slot(at)));
            }
            if ty == 0 || slots.is_empty() {
                slots.extend(vec![Library::ROOT; slots.len().max(1)]);
            }
            let mut rivals = Vec::from_iter((0..variable).filter(|&head| signatures[head].0 == ty));
            let mean = |rivals: &[usize]| {
                let each =
                    Vec::from_iter(slots.iter().map(|&slot| Self::in_slot(grammar, slot, rivals)));
                let mean = |at: usize| -log_sum_exp(each.iter().map(|costs| -costs[at]));
                Vec::from_iter((0..rivals.len()).map(|at| mean(at) + (slots.len() as f64).ln()))
            };
            let (without, sharing) = (mean(&rivals), inputs.iter().filter(|&&of| of == ty).count());
            rivals.push(variable);
            let with = mean(&rivals);
            variables.push(with[rivals.len() - 1] + (sharing.max(1) as f64).ln());
            let costs = if sharing > 0 { &with[..without.len()] } else { &without };
            rivals.iter().zip(costs).for_each(|(&head, &cost)| heads[head] = cost);
        }
        signatures.push((inputs.first().copied().unwrap_or(0), Vec::new()));
        heads[variable] = variables[signatures[variable].0];

        let bodies: Vec<_> = library.productions().iter().map(matchable_body).collect();
        let mut tiles = vec![Vec::new(); variable];
        for (invention, body) in bodies.iter().enumerate() {
            if let Some(outermost) = body.as_ref().and_then(|body| library.position(body.spine().0))
            {
                tiles[outermost].push(invention);
            }
        }
        let positions =
            library.productions().iter().map(|p| p.name().to_owned()).zip(0..).collect();
        Self { library, signatures, types, heads, variables, positions, bodies, tiles }
    }

    /// -log P of each of `heads` in `slot`, where they are all the candidates. A head may be repeated
    /// in a row, and counts once.
    pub(crate) fn in_slot(grammar: &Grammar, slot: Slot, heads: &[usize]) -> Vec<f64> {
        let weights = grammar.weights(slot);
        let total = log_sum_exp(heads.chunk_by(|a, b| a == b).map(|same| weights[same[0]]));
        heads.iter().map(|&head| total - weights[head]).collect()
    }

    /// These costs with each primitive as probable as all its expected uses make it, those inside
    /// inventions included. An unfinished program may yet become part of an invention, and
    /// would otherwise be priced as if its primitives were hardly ever used.
    #[doc(hidden)]
    pub fn with_inner_uses(mut self) -> Self {
        let (mut uses, mut requests) = (vec![0.0; self.heads.len()], vec![0.0; self.types.len()]);
        requests[0] = 1.0;
        for _ in 0..GENERATIONS {
            let current = std::mem::replace(&mut requests, vec![0.0; self.types.len()]);
            for (head, (ty, arguments)) in self.signatures.iter().enumerate() {
                let count = current[*ty] * (-self.heads[head]).exp();
                uses[head] += count;
                arguments.iter().for_each(|&argument| requests[argument] += count);
            }
        }
        for (head, production) in self.library.productions().iter().enumerate().rev() {
            let Term::Invention(invention) = production.term() else { continue };
            let count = std::mem::take(&mut uses[head]);
            invention.body().for_each_leaf(&mut |leaf, _| {
                self.position(leaf).into_iter().for_each(|inner| uses[inner] += count);
            });
        }
        let mut totals = vec![0.0; self.types.len()];
        self.signatures.iter().zip(&uses).for_each(|((ty, _), uses)| totals[*ty] += uses);
        for head in (0..self.library.primitives().count()).filter(|&head| uses[head] > 0.0) {
            self.heads[head] = (totals[self.signatures[head].0] / uses[head]).ln();
        }
        self
    }

    /// Of the production called `name`, without its arguments.
    pub fn of(&self, name: &str) -> f64 {
        self.heads[self.positions[name]]
    }

    /// Of a variable of type `ty`.
    #[doc(hidden)]
    pub fn of_variable(&self, ty: &Type) -> f64 {
        self.types.iter().position(|known| known == ty).map_or(0.0, |ty| self.variables[ty])
    }

    /// The production called `name`, on all its `arguments`.
    ///
    /// # Panics
    /// If the library has none of that name.
    pub fn call(&self, name: &str, arguments: &[&Code]) -> Code {
        self.apply(self.positions[name], arguments.iter().copied().cloned().collect())
    }

    /// `term`, whose literals are free.
    pub fn code(&self, term: &Term) -> Code {
        self.instantiate(term, &[])
    }

    /// The literal with `value` in the hole called `name`. Spelling it out costs `price`.
    pub fn literal(&self, name: &str, value: &Json, price: f64) -> Code {
        let holder = self.library.primitives().nth(self.positions[name]).expect("a primitive");
        let (term, cost) = (Term::Primitive(holder.filled(value)), self.of(name) + price);
        Code { term, cost, spelling: price, node: None }
    }

    /// `code` with `argument` in place of each `leaf` outside its lambdas.
    #[doc(hidden)]
    pub fn substitute(&self, code: &Code, leaf: &Term, argument: &Code) -> Code {
        match code.node.as_deref() {
            None if code.term == *leaf => argument.clone(),
            Some(CodeNode { head: Some(head), arguments, .. }) if code.term.mentions(leaf) => {
                let arguments = arguments.iter().map(|own| self.substitute(own, leaf, argument));
                self.apply(*head, arguments.collect())
            }
            _ => code.clone(),
        }
    }

    /// `body` with `values` for its free variables, the innermost last. With none, they stay.
    #[doc(hidden)]
    pub fn instantiate(&self, body: &Term, values: &[Code]) -> Code {
        let (head, arguments) = body.spine();
        let arguments = arguments.iter().map(|argument| self.instantiate(argument, values));
        match (head, self.position(head)) {
            (Term::Variable(index), _) if !values.is_empty() => {
                values[values.len() - 1 - *index as usize].clone()
            }
            (Term::Lambda(inner), _) if head == body => self.code(inner).under_lambda(),
            (Term::Primitive(p), Some(holder)) if p.literal().is_some() => Code::leaf(
                body.clone(),
                self.heads[holder] + arguments.map(|a| a.cost).sum::<f64>(),
            ),
            (_, Some(production)) => self.apply(production, arguments.collect()),
            _ => {
                let own = self.heads[self.library.variable_head()];
                Code::leaf(body.clone(), own + arguments.map(|a| a.cost).sum::<f64>())
            }
        }
    }

    /// The term of `code` as the library writes it best.
    pub(crate) fn written(&self, code: &Code) -> Term {
        let Some(CodeNode { head, arguments, tile }) = code.node.as_deref() else {
            return code.term.clone();
        };
        let (head, arguments) = match (tile, head) {
            (Some((invention, arguments)), _) => (*invention, &arguments[..]),
            (None, Some(head)) => (*head, &arguments[..]),
            (None, None) => return self.written(&arguments[0]).under_lambdas(1),
        };
        let leaf = self.library.productions()[head].term().clone();
        leaf.apply(arguments.iter().map(|argument| self.written(argument)))
    }

    fn apply(&self, head: usize, arguments: Arguments) -> Code {
        let production = &self.library.productions()[head];
        if let Some(body) = &self.bodies[head]
            && arguments.len() == production.ty().arity()
        {
            return self.instantiate(body, &arguments);
        }
        let term = production.term().clone().apply(arguments.iter().map(|a| a.term.clone()));
        let spelling: f64 = arguments.iter().map(|argument| argument.spelling).sum();
        let (mut cost, mut tile) =
            (self.heads[head] + arguments.iter().map(|a| a.cost).sum::<f64>(), None);
        for &invention in &self.tiles[head] {
            let arity = self.signatures[invention].1.len();
            let mut bound: SmallVec<[_; 4]> = SmallVec::from_elem(None, arity);
            let patterns = self.bodies[invention].iter().flat_map(|body| body.spine().1);
            if patterns.zip(&arguments).all(|(pattern, code)| code.matches(pattern, &mut bound)) {
                let bound = || bound.iter().rev().flatten().copied();
                let own = bound().map(|code| code.cost - code.spelling).sum::<f64>();
                let own = self.heads[invention] + own + spelling;
                if own < cost && bound().count() == arity {
                    (cost, tile) = (own, Some((invention, bound().cloned().collect())));
                }
            }
        }
        let is_plain_leaf = arguments.is_empty() && tile.is_none();
        let node =
            (!is_plain_leaf).then(|| Rc::new(CodeNode { head: Some(head), arguments, tile }));
        Code { term, cost, spelling, node }
    }

    /// Where `leaf` stands among the productions. A literal stands where its hole does.
    fn position(&self, leaf: &Term) -> Option<usize> {
        match leaf {
            Term::Primitive(primitive) if let Some((holder, _)) = primitive.literal() => {
                self.positions.get(holder.name()).copied()
            }
            _ => self.library.position(leaf),
        }
    }
}

impl Code {
    /// `term` at a given `cost`. No invention is matched against its parts.
    #[doc(hidden)]
    pub fn leaf(term: Term, cost: f64) -> Self {
        Self { term, cost, spelling: 0.0, node: None }
    }

    /// The function whose body this is.
    #[doc(hidden)]
    pub fn under_lambda(self) -> Self {
        let (term, Self { cost, spelling, .. }) = (self.term.clone().under_lambdas(1), &self);
        let (cost, spelling) = (*cost, *spelling);
        let node = CodeNode { head: None, arguments: [self].into_iter().collect(), tile: None };
        Self { term, cost, spelling, node: Some(Rc::new(node)) }
    }

    /// Whether it is an instance of `pattern`, whose variables are `bound` on the way, by index.
    fn matches<'a>(&'a self, pattern: &Term, bound: &mut [Option<&'a Self>]) -> bool {
        match (pattern, &self.node) {
            (Term::Variable(index), _) => {
                bound[*index as usize].get_or_insert(self).term == self.term
            }
            (Term::Apply(head, patterns), Some(node)) => {
                **head == *self.term.spine().0
                    && patterns.iter().zip(&node.arguments).all(|(p, code)| code.matches(p, bound))
            }
            _ => *pattern == self.term,
        }
    }
}

/// The body in primitives of a small first-order invention whose parameters stand outside all lambdas.
fn matchable_body(production: &Production) -> Option<Term> {
    let body = production.inlined(MAX_INLINING_STEPS).filter(|_| production.is_first_order())?;
    let is_captured =
        |leaf: &Term, depth| matches!(leaf, Term::Variable(index) if depth > 0 && *index >= depth);
    let uses_all = (0..production.ty().arity() as u32).all(|index| body.uses_of(index) > 0);
    let is_call = matches!(body.spine().0, Term::Primitive(p) if p.literal().is_none());
    let is_invention = matches!(production.term(), Term::Invention(_));
    (is_invention && is_call && uses_all && body.count_leaves(is_captured) == 0).then_some(body)
}
