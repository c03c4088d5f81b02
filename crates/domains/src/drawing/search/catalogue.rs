//! The calls that the library offers, enumerated in the guide's order and priced by the prior.

use std::ops::Range;

use dreamcoder_language::{Library, Term, Value};
use dreamcoder_search::bank::rules::GroundRule;
use dreamcoder_search::bank::{Bank, Cost, Item, MAX_COST, QUANTUM, ROOT, Views, nats};
use dreamcoder_search::{Costs, Verifier};
use smallvec::SmallVec;

use super::route::Template;
use super::tracer::Tracer;
use crate::drawing::Role;

/// A loop's count is a number in `COUNTS` whose term costs at most `COUNT_COST`.
const COUNTS: Range<i64> = 1..65;
const COUNT_COST: Cost = nats(14.0);

pub struct Catalogue<'a> {
    forms: Vec<CallForm<'a>>,
    /// The position of the enumeration over (cost, form) pairs.
    listed: usize,
    library: &'a Library,
    /// Costs under the prior.
    pub prices: Costs,
    /// The cost of the continuation variable.
    rest: f64,
    /// The loop primitive applied to each count, in order of count.
    pub loops: Vec<(usize, Template)>,
    pub restore: Option<Template>,
    pub hide: Option<Template>,
}

/// A rule whose arguments are the continuation (`rest`), at most one body, and data.
#[derive(Clone)]
pub struct CallForm<'a> {
    pub rule: &'a GroundRule,
    rest: usize,
    pub body: Option<(usize, usize)>,
    /// The positions of the data arguments, and the bank's views that supply them.
    data: SmallVec<[usize; 4]>,
    pub views: Views,
    /// The rule's cost under the guide.
    cost: Cost,
}

impl<'a> Catalogue<'a> {
    pub fn new(tracer: &mut Tracer<'a>, verifier: &Verifier<'a>) -> Self {
        let (prior, request) = (verifier.prior, &verifier.task.request);
        let prices = Costs::new(prior, request);
        let (rules, bank) = (tracer.bank.rules, &mut tracer.bank);
        let mut catalogue = Self {
            forms: Vec::new(),
            listed: 0,
            library: prior.library(),
            rest: prices.of_variable(request.result()),
            prices,
            loops: Vec::new(),
            restore: None,
            hide: None,
        };
        let costs = Costs::new(bank.guide, request);
        for rule in rules.rules.iter().filter(|rule| rule.result == rules.output) {
            let name = prior.library().productions()[rule.production].name();
            let Some(form) = CallForm::of(rule, nats(costs.of(name).min(50.0)), bank) else {
                continue;
            };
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

    /// The next form to try, the total cost of its data, and the guide's cost of the call in nats.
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
        let production = &self.library.productions()[form.rule.production];
        let mut terms = vec![Term::Variable(0); form.rule.arguments.len()];
        let mut cost = self.prices.of(production.name());
        for (&position, item) in form.data.iter().zip(data) {
            terms[position] =
                bank.term(item.entry).under_lambdas(form.rule.arguments[position].binds.len());
            cost += self.prices.code(&terms[position]).cost;
        }
        Template {
            head: production.term().clone(),
            terms,
            rest: form.rest,
            body: form.body,
            cost: cost + form.body.map_or(0.0, |_| self.rest),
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

    /// The values of all arguments, with empty placeholders for the continuation and the body.
    pub fn values(&self, data: &[Item], bank: &Bank<'_>) -> SmallVec<[Value; 4]> {
        let mut values = SmallVec::from_elem(Value::EMPTY, self.rule.arguments.len());
        for (&position, &item) in self.data.iter().zip(data) {
            values[position] = bank.value(item, ROOT, 0);
        }
        values
    }
}
