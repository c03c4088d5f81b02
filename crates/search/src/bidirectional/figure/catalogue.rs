//! The calls that the language offers, in the order of the guide and at the prices of the prior.

use std::ops::Range;

use dreamcoder_language::canvas::Role;
use dreamcoder_language::grammar::{Slot, log_sum_exp};
use dreamcoder_language::{Grammar, Library, Term, Value};
use smallvec::SmallVec;

use super::route::Template;
use super::tracer::Tracer;
use crate::bank::rules::{GroundRule, GroundRules, TypeId};
use crate::bank::{Bank, Item, MAX_COST, ROOT, Views};
use crate::bank::{Cost, QUANTUM, nats};

/// The counts of loops are the numbers in this range that cost at most so much.
const COUNTS: Range<i64> = 1..65;
const COUNT_COST: Cost = nats(14.0);

pub struct Catalogue<'a> {
    forms: Vec<CallForm<'a>>,
    /// How many pairs of a cost and a form have been listed.
    listed: usize,
    pub prices: Prices<'a>,
    /// The plain loop at each count, in rising order.
    pub loops: Vec<(usize, Template)>,
    pub restore: Option<Template>,
    pub hide: Option<Template>,
}

/// A rule that takes the rest, at most one body, and otherwise data.
#[derive(Clone)]
pub struct CallForm<'a> {
    pub rule: &'a GroundRule,
    rest: usize,
    pub body: Option<(usize, usize)>,
    /// Where the data goes, and comes from.
    data: SmallVec<[usize; 4]>,
    pub views: Views,
    /// Under the guide.
    cost: Cost,
}

/// What leaves cost under the prior, in nats.
pub struct Prices<'a> {
    library: &'a Library,
    productions: Vec<f64>,
    /// Of the variable that stands for the rest, and of one that counts.
    pub rest: f64,
    pub counter: f64,
}

impl<'a> Catalogue<'a> {
    pub fn new(tracer: &mut Tracer<'a>, prior: &'a Grammar) -> Self {
        let (rules, bank) = (tracer.bank.rules, &mut tracer.bank);
        let mut catalogue = Self {
            forms: Vec::new(),
            listed: 0,
            prices: Prices::new(rules, prior),
            loops: Vec::new(),
            restore: None,
            hide: None,
        };
        let costs = head_costs(rules, bank.guide);
        for rule in rules.rules.iter().filter(|rule| rule.result == rules.output) {
            let Some(form) = CallForm::of(rule, costs[rule.production], bank) else { continue };
            let name = prior.library().productions()[rule.production].name();
            match (tracer.canvas.role(name), form.body, &form.views[..]) {
                (Some(Role::Restore), Some(_), []) => {
                    catalogue.restore = Some(catalogue.template(&form, &[], bank));
                }
                (Some(Role::Hide), Some(_), []) => {
                    catalogue.hide = Some(catalogue.template(&form, &[], bank));
                }
                (Some(Role::Repeat), Some((_, 2)), &[view]) => {
                    for position in 0..bank.level(view, COUNT_COST).end {
                        let item = bank.items(view)[position];
                        let count = bank.value(item, ROOT, 0).as_int();
                        if COUNTS.contains(&count) {
                            catalogue
                                .loops
                                .push((count as usize, catalogue.template(&form, &[item], bank)));
                        }
                    }
                }
                _ => catalogue.forms.push(form),
            }
        }
        catalogue.loops.sort_by_key(|(count, _)| *count);
        catalogue
    }

    /// The next form, the cost of the data to try it with, and the cost of those calls in nats.
    pub fn next(&mut self) -> Option<(CallForm<'a>, Cost, f64)> {
        while self.listed < MAX_COST * self.forms.len() {
            let (cost, form) =
                (self.listed / self.forms.len(), &self.forms[self.listed % self.forms.len()]);
            self.listed += 1;
            if let Some(data) = cost.checked_sub(form.cost) {
                return Some((form.clone(), data, cost as f64 * QUANTUM));
            }
        }
        None
    }

    pub fn template(&self, form: &CallForm<'_>, data: &[Item], bank: &Bank<'_>) -> Template {
        let head = self.prices.library.productions()[form.rule.production].term().clone();
        let mut terms = vec![Term::Variable(0); form.rule.arguments.len()];
        let mut cost = self.prices.productions[form.rule.production];
        for (&position, item) in form.data.iter().zip(data) {
            terms[position] =
                bank.term(item.entry).under_lambdas(form.rule.arguments[position].binds.len());
            cost += self.prices.of(&terms[position]);
        }
        Template {
            head,
            terms,
            rest: form.rest,
            body: form.body,
            cost: cost + form.body.map_or(0.0, |_| self.prices.rest),
        }
    }

    /// The term for `count`, if a loop can have that count.
    pub fn number(&self, count: usize) -> Option<&Term> {
        let (_, template) = self.loops.iter().find(|(own, _)| *own == count)?;
        template.terms.iter().find(|term| **term != Term::Variable(0))
    }
}

impl<'a> CallForm<'a> {
    fn of(rule: &'a GroundRule, cost: Cost, bank: &mut Bank<'a>) -> Option<Self> {
        let (mut rest, mut body, mut data, mut views) = (None, None, SmallVec::new(), Views::new());
        for (position, argument) in rule.arguments.iter().enumerate() {
            match (argument.ty == rule.result, argument.binds.last()) {
                (true, None) if rest.is_none() => rest = Some(position),
                (true, Some(&last)) if last == rule.result && body.is_none() => {
                    body = Some((position, argument.binds.len()));
                }
                (false, _) => {
                    data.push(position);
                    views.push(bank.argument_view(ROOT, argument)?);
                }
                _ => return None,
            }
        }
        Some(Self { rule, rest: rest?, body, data, views, cost })
    }

    /// All the arguments, with nothing for the rest and the body.
    pub fn values(&self, data: &[Item], bank: &Bank<'_>) -> SmallVec<[Value; 4]> {
        let mut values = SmallVec::from_elem(Value::EMPTY, self.rule.arguments.len());
        for (&position, &item) in self.data.iter().zip(data) {
            values[position] = bank.value(item, ROOT, 0);
        }
        values
    }
}

impl<'a> Prices<'a> {
    fn new(rules: &GroundRules, prior: &'a Grammar) -> Self {
        let (library, weights) = (&**prior.library(), prior.weights(Library::ROOT));
        let variable = weights[library.variable_head()];
        let total = |ty: TypeId, has_variable: bool| {
            let rivals = rules.rules.iter().filter(|rule| rule.result == ty);
            log_sum_exp(
                rivals.map(|rule| weights[rule.production]).chain(has_variable.then_some(variable)),
            )
        };
        let mut productions = vec![f64::INFINITY; library.productions().len()];
        for rule in &rules.rules {
            productions[rule.production] =
                total(rule.result, rule.result == rules.output) - weights[rule.production];
        }
        let counter = rules
            .id(&dreamcoder_language::Type::int())
            .map_or(0.0, |int| total(int, true) - variable);
        Self { library, productions, rest: total(rules.output, true) - variable, counter }
    }

    /// Of a closed term.
    pub fn of(&self, data: &Term) -> f64 {
        let mut cost = 0.0;
        data.for_each_leaf(&mut |leaf, _| {
            cost +=
                self.library.position(leaf).map_or(self.counter, |known| self.productions[known]);
        });
        cost
    }
}

/// By production. Where a call will stand is not known yet, so this is a mean over the slots.
fn head_costs(rules: &GroundRules, guide: &Grammar) -> Vec<Cost> {
    let heads: Vec<_> = rules.rules.iter().filter(|rule| rule.result == rules.output).collect();
    let arguments = heads.iter().flat_map(|rule| &rule.arguments).filter(|a| a.ty == rules.output);
    let others: Vec<Slot> = arguments.map(|argument| argument.slot).collect();
    let mut chances = vec![0.0; guide.library().productions().len()];
    let shares = others.iter().map(|&slot| (slot, 0.5 / others.len() as f64));
    for (slot, share) in shares.chain([(Library::ROOT, 0.5)]) {
        let weights = guide.weights(slot);
        let total = log_sum_exp(heads.iter().map(|rule| weights[rule.production]));
        for rule in &heads {
            chances[rule.production] += share * (weights[rule.production] - total).exp();
        }
    }
    chances.iter().map(|chance: &f64| nats(-chance.ln().max(-50.0))).collect()
}
