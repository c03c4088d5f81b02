//! Nonterminals and their views, which are made when they are first asked for.

use std::rc::Rc;

use dreamcoder_language::Library;
use hashbrown::HashTable;

use super::{
    Bank, BankHead, Behaviour, EntryId, MAX_COST, Nonterminal, NonterminalId, Producer, ProducerId,
    ScopeId, View, ViewId, ViewKey, Views, with_holes,
};
use crate::Costs;
use crate::bank::rules::{Argument, TypeId};
use crate::bank::{Cost, QUANTUM};

/// An estimate of the bytes in a view's small arrays.
const VIEW_BYTES: usize = 500;

impl<'a> Bank<'a> {
    /// The view for `argument` in `scope`. The argument's lambdas bind the last `binds` variables.
    pub fn view(&mut self, scope: ScopeId, argument: &Argument, binds: usize) -> ViewId {
        let nonterminal = self.nonterminal(scope, argument.ty);
        // Under a unigram grammar all slots are alike.
        let slot = if self.guide.is_bigram() { argument.slot } else { Library::ROOT };
        let place = (slot, argument.detour, binds);
        if let Some(&(_, view)) =
            self.nonterminals[nonterminal].views.iter().find(|known| known.0 == place)
        {
            return view;
        }
        // Scopes with as many variables of the type have the same heads, at the same costs.
        let heads = self.nonterminals[nonterminal].producers.len();
        let key = (argument.ty, heads, slot, argument.detour);
        if !self.known_costs.contains_key(&key) {
            self.known_costs.insert(key, self.costs(nonterminal, argument));
            self.overhead += heads * size_of::<Cost>();
        }
        let costs = self.known_costs[&key].clone();
        let mut known = self.nonterminals[nonterminal].views.iter().map(|known| known.1);
        let view = known
            .find(|&view| self.views[view].binds == binds && self.views[view].costs == costs)
            .unwrap_or_else(|| {
                self.overhead += 2 * size_of::<View>() + VIEW_BYTES;
                let least = costs.iter().copied().min();
                self.views.push(View { nonterminal, binds, costs, least, ..View::default() });
                self.views.len() - 1
            });
        self.overhead += 2 * size_of::<(ViewKey, ViewId)>();
        self.nonterminals[nonterminal].views.push((place, view));
        view
    }

    /// The view of `argument` for a rule in `scope`, unless lambdas would nest too deeply.
    pub fn argument_view(&mut self, scope: ScopeId, argument: &Argument) -> Option<ViewId> {
        let inner = if argument.binds.is_empty() {
            scope
        } else {
            self.probed_scope(scope, &argument.binds)?
        };
        Some(self.view(inner, argument, argument.binds.len()))
    }

    /// The heads that can fill the slot of `view`, each with its cost there.
    pub fn heads(&self, view: ViewId) -> Vec<(ProducerId, BankHead<'a>, Cost)> {
        let view = &self.views[view];
        let producers = self.nonterminals[view.nonterminal].producers.clone();
        producers
            .zip(view.costs.iter())
            .map(|(id, &cost)| (id, self.producers[id].head, cost))
            .collect()
    }

    /// The views of the arguments of `producer`, unless its lambdas would nest too deeply.
    pub fn arguments(&mut self, producer: ProducerId) -> Option<Views> {
        let Producer { head, nonterminal, ref arguments, .. } = self.producers[producer];
        if let (BankHead::Rule(rule), None) = (head, arguments) {
            let scope = self.nonterminals[nonterminal].scope;
            let views = rule.arguments.iter().map(|argument| self.argument_view(scope, argument));
            self.producers[producer].arguments = views.collect();
        }
        self.producers[producer].arguments.clone()
    }

    /// The first entry with this fingerprint in the nonterminal of `view`, and its rough cost.
    pub fn find(&self, view: ViewId, fingerprint: u64) -> Option<(EntryId, Cost)> {
        let view = &self.views[view];
        let nonterminal = &self.nonterminals[view.nonterminal];
        let mut keys = (0..=self.rules.most_holes).map(|holes| with_holes(fingerprint, holes));
        let &(_, behaviour) =
            keys.find_map(|key| nonterminal.known.find(key, |known| known.0 == key))?;
        let Behaviour { first, cost, .. } = self.behaviours[behaviour as usize];
        let producer = self.entries[first as usize].producer as usize;
        Some((first, cost as Cost + view.costs[producer - nonterminal.producers.start]))
    }

    /// Keeps the column with this fingerprint out of the nonterminal of `view`.
    pub fn withhold(&mut self, view: ViewId, fingerprint: u64) {
        self.nonterminals[self.views[view].nonterminal].answer = Some(fingerprint);
    }

    fn nonterminal(&mut self, scope: ScopeId, ty: TypeId) -> NonterminalId {
        if let Some(&(_, known)) =
            self.scopes[scope].nonterminals.iter().find(|known| known.0 == ty)
        {
            return known;
        }
        let (nonterminal, first) = (self.nonterminals.len(), self.producers.len());
        let variables = (0..).zip(self.scopes[scope].variables.iter().rev());
        let variables =
            variables.filter(|&(_, &of)| of == ty).map(|(index, _)| BankHead::Variable(index));
        let variables =
            variables.take(if self.rules.continuation == Some(ty) { 1 } else { usize::MAX });
        let rules = self.rules.rules.iter().filter(|rule| rule.result == ty).map(BankHead::Rule);
        self.producers.extend(variables.chain(rules).map(|head| Producer {
            head,
            nonterminal,
            arguments: None,
            levels: Vec::new(),
            grown: 0,
            is_dead: self.filter.as_ref().is_some_and(|filter| filter.excludes(head)),
        }));
        let producers = first..self.producers.len();
        self.overhead +=
            2 * (size_of::<Nonterminal>() + producers.len() * size_of::<Producer<'_>>());
        self.nonterminals.push(Nonterminal {
            scope,
            producers,
            views: Vec::new(),
            known: HashTable::new(),
            answer: None,
        });
        self.scopes[scope].nonterminals.push((ty, nonterminal));
        nonterminal
    }

    /// The rounded -log probability of each producer as `argument`; at least 1, so growth ends.
    fn costs(&self, nonterminal: NonterminalId, argument: &Argument) -> Rc<[Cost]> {
        let variable = self.guide.library().variable_head();
        let producers = &self.producers[self.nonterminals[nonterminal].producers.clone()];
        let position = |producer: &Producer<'_>| match producer.head {
            BankHead::Variable(_) => variable,
            BankHead::Rule(rule) => rule.production,
        };
        let positions: Vec<_> = producers.iter().map(position).collect();
        let costs = Costs::in_slot(self.guide, argument.slot, &positions);
        let variables = positions.iter().filter(|&&position| position == variable).count();
        let cost = |((&position, producer), cost): ((&usize, &Producer<'_>), f64)| {
            let is_leaf =
                !matches!(producer.head, BankHead::Rule(rule) if !rule.arguments.is_empty());
            let sharing = if position == variable { (variables as f64).ln() } else { 0.0 };
            (((cost + sharing) / QUANTUM).round() as Cost).clamp(1, MAX_COST)
                + if is_leaf { 0 } else { argument.detour }
        };
        positions.iter().zip(producers).zip(costs).map(cost).collect()
    }
}
