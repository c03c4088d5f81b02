//! Reading an entry: its values, its compiled code and its term.

use dreamcoder_language::eval::{LANES, Node};
use dreamcoder_language::{Machine, Term, Value};
use smallvec::SmallVec;

use super::{Bank, BankHead, EntryId, Item, Payload, ScopeId, ViewId};
use crate::bank::column::{self, ValueColumn};
use crate::bank::rules::GroundRule;

impl<'a> Bank<'a> {
    /// The value of `item` on one row of the `scope` in which it is an argument.
    #[inline]
    pub fn value(&self, item: Item, scope: ScopeId, row: usize) -> Value {
        match item.payload {
            Payload::Column(start) => self.columns[start as usize * LANES + row],
            Payload::Body(node) => Machine::closure(node, self.scopes[scope].rows[row].environment),
        }
    }

    /// The values of `items` on one row.
    #[inline]
    pub fn values(&self, items: &[Item], scope: ScopeId, row: usize) -> SmallVec<[Value; 4]> {
        let mut values = SmallVec::new();
        items.iter().for_each(|&item| values.push(self.value(item, scope, row)));
        values
    }

    /// The function of `arity` arguments that always gives `result`.
    pub fn constant_function(&mut self, arity: usize, result: Value) -> Value {
        *self
            .constant_functions
            .entry((arity, result))
            .or_insert_with(|| self.machine.constant_function(arity, result))
    }

    /// The stored column of `item` in `scope`; a function has none.
    #[inline]
    pub fn column(&self, item: Item, scope: ScopeId) -> &[Value] {
        match item.payload {
            Payload::Column(start) => {
                &self.columns[start as usize * LANES..][..self.scopes[scope].width()]
            }
            Payload::Body(_) => &[],
        }
    }

    /// Applies `rule` to the first `rows` rows of columns, which need not belong to a scope.
    pub fn apply(
        &mut self,
        rule: &GroundRule,
        arguments: &[&[Value]],
        results: &mut [Value],
        rows: usize,
    ) {
        match &self.rules.plans[rule.production] {
            Some(plan) => plan.run(&mut self.machine, arguments, results, &mut self.scratch),
            None => {
                _ = self.machine.apply_to_columns(rule.production, arguments, results, rows, true)
            }
        }
    }

    /// How many holes `entry` has.
    pub fn holes(&self, entry: EntryId) -> u8 {
        self.behaviours[self.entries[entry as usize].behaviour as usize].holes
    }

    /// The number of holes in `head` applied to `arguments`; `None` if that exceeds the limit.
    #[inline]
    pub(super) fn holes_of(&self, head: BankHead<'_>, arguments: &[Item]) -> Option<u8> {
        let (BankHead::Rule(rule), 1..) = (head, self.rules.most_holes) else { return Some(0) };
        let inside = rule
            .arguments
            .iter()
            .zip(arguments)
            .map(|(argument, item)| argument.copies.saturating_mul(self.holes(item.entry)));
        Some(inside.fold(rule.holes, u8::saturating_add))
            .filter(|&holes| holes <= self.rules.most_holes)
    }

    /// The program of `entry`, whose free variables are those of its scope.
    pub fn term(&self, entry: EntryId) -> Term {
        match self.head(entry) {
            BankHead::Variable(index) => Term::Variable(index),
            BankHead::Rule(rule) => {
                self.call(rule, self.children_of(entry).iter().map(|child| self.term(child.entry)))
            }
        }
    }

    /// `rule` on the `bodies` of its arguments, each put under the lambdas that it needs.
    pub fn call(&self, rule: &GroundRule, bodies: impl Iterator<Item = Term>) -> Term {
        let arguments =
            bodies.zip(&rule.arguments).map(|(body, a)| body.under_lambdas(a.binds.len()));
        self.guide.library().productions()[rule.production].term().clone().apply(arguments)
    }

    /// Computes the column of `head` on `arguments`. Returns false if a row ran out of fuel.
    #[inline]
    pub(super) fn evaluate(
        &mut self,
        head: BankHead<'_>,
        arguments: &[Item],
        scope: ScopeId,
        results: &mut [Value],
    ) -> bool {
        let (rows, width) = (&self.scopes[scope].rows, results.len());
        let rule = match head {
            BankHead::Rule(rule) => rule,
            BankHead::Variable(index) => {
                let values =
                    rows.iter().map(|row| row.values[row.values.len() - 1 - index as usize]);
                results.copy_from_slice(&column::padded(values));
                return true;
            }
        };
        self.closures.clear();
        for item in arguments {
            if let Payload::Body(node) = item.payload {
                self.closures
                    .extend(rows.iter().map(|row| Machine::closure(node, row.environment)));
                self.closures.resize(self.closures.len().next_multiple_of(width), Value::ERROR);
            }
        }
        let (mut columns, mut closures) = (SmallVec::<[&[Value]; 4]>::new(), &self.closures[..]);
        for item in arguments {
            columns.push(match item.payload {
                Payload::Column(start) => &self.columns[start as usize * LANES..][..width],
                Payload::Body(_) => closures.split_off(..width).unwrap_or_default(),
            });
        }
        let Some(plan) = &self.rules.plans[rule.production] else {
            return self.machine.apply_to_columns(
                rule.production,
                &columns,
                results,
                rows.len(),
                false,
            );
        };
        plan.run(&mut self.machine, &columns, results, &mut self.scratch);
        results[rows.len()..].fill(Value::ERROR);
        true
    }

    /// `entry` as an argument for the slot of `view`: a stored column, or a compiled function body.
    pub(super) fn item(&mut self, entry: EntryId, view: ViewId) -> Item {
        let payload = match self.views[view].binds {
            0 => Payload::Column(
                self.stored_column(entry, self.nonterminals[self.views[view].nonterminal].scope),
            ),
            binds => {
                let body = self.node(entry);
                Payload::Body((1..binds).fold(body, |body, _| self.machine.compile_lambda(body)))
            }
        };
        Item { entry, payload }
    }

    pub(super) fn store_column(&mut self, column: &[Value]) -> u32 {
        let start = self.columns.len() / LANES;
        self.columns.extend_from_slice(column);
        start as u32
    }

    fn stored_column(&mut self, entry: EntryId, scope: ScopeId) -> u32 {
        let behaviour = self.entries[entry as usize].behaviour as usize;
        if let Some(start) = self.behaviours[behaviour].column {
            return start;
        }
        let mut column = ValueColumn::from_elem(Value::ERROR, self.scopes[scope].width());
        let children: SmallVec<[Item; 4]> = self.children_of(entry).into();
        self.evaluate(self.head(entry), &children, scope, &mut column);
        self.charge(0, 100);
        let start = self.store_column(&column);
        *self.behaviours[behaviour].column.insert(start)
    }

    fn node(&mut self, entry: EntryId) -> Node {
        if let Some(node) = self.entries[entry as usize].node {
            return node;
        }
        let node = match self.head(entry) {
            BankHead::Variable(index) => self.machine.compile_variable(index),
            BankHead::Rule(rule) => {
                let children: SmallVec<[Item; 4]> = self.children_of(entry).into();
                let arguments = children.iter().map(|child| match child.payload {
                    Payload::Column(_) => self.node(child.entry),
                    Payload::Body(body) => self.machine.compile_lambda(body),
                });
                let arguments: SmallVec<[Node; 4]> = arguments.collect();
                self.machine.compile_call(rule.production, &arguments)
            }
        };
        *self.entries[entry as usize].node.insert(node)
    }

    /// The head of the program of `entry`.
    pub fn head(&self, entry: EntryId) -> BankHead<'a> {
        self.producers[self.entries[entry as usize].producer as usize].head
    }

    fn children_of(&self, entry: EntryId) -> &[Item] {
        let arity = match self.head(entry) {
            BankHead::Variable(_) => 0,
            BankHead::Rule(rule) => rule.arguments.len(),
        };
        &self.children[self.entries[entry as usize].children as usize..][..arity]
    }
}
