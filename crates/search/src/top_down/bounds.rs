//! Lower bounds on the cost of filling each slot. With them, enumeration prunes most partial
//! programs that cannot be finished within the window.
//!
//! Bounds use a slot's declared type. The productions that fit every instance of that type always
//! count in the normaliser, and only those that fit some instance can be the head.

use dreamcoder_language::grammar::{Production, Slot, log_sum_exp};
use dreamcoder_language::syntax::Unifier;
use dreamcoder_language::{Grammar, Library, Type};
use foldhash::{HashMap, HashSet};

/// Keeps rounding from lifting a bound above the cost that it bounds.
const MARGIN: f64 = 1.0 - 1e-9;

pub struct LowerBounds {
    /// The bound for each slot; infinite if nothing can fill it.
    pub slots: Vec<f64>,
    /// For each production, the sum of the bounds of its argument slots.
    pub arguments: Vec<f64>,
}

/// Slots with the same type and weights, and the least cost of choosing each head there.
struct SlotClass {
    slots: Vec<Slot>,
    productions: Vec<(usize, f64)>,
    variable: f64,
}

impl LowerBounds {
    pub fn new(grammar: &Grammar, request: &Type) -> Self {
        let (library, any) = (grammar.library(), Type::Variable(0));
        let parameters = library.productions().iter().flat_map(|p| p.ty().parameters());
        let types: Vec<_> = [request, &any].into_iter().chain(parameters).collect();
        let mut binders = HashSet::default();
        for (slot, ty) in types.iter().enumerate() {
            if slot != Library::VARIABLE_ARGUMENT {
                add_binders(ty, &mut binders);
            }
        }
        let mut kinds = HashMap::default();
        for (slot, ty) in types.iter().enumerate() {
            let key = (if grammar.is_bigram() { slot } else { 0 }, ty.result());
            let kind = || SlotClass::new(grammar.weights(slot), ty.result(), library, &binders);
            kinds.entry(key).or_insert_with(kind).slots.push(slot);
        }

        let mut slots = vec![f64::INFINITY; types.len()];
        loop {
            let sum = |p: &Production| (0..p.ty().arity()).map(|i| slots[p.slot(i)]).sum();
            let arguments: Vec<f64> = library.productions().iter().map(sum).collect();
            let mut has_fallen = false;
            for kind in kinds.values() {
                let costs = kind.productions.iter().map(|&(i, cost)| cost + arguments[i]);
                let least = costs.fold(kind.variable, f64::min);
                has_fallen |= least < slots[kind.slots[0]];
                kind.slots.iter().for_each(|&slot| slots[slot] = least);
            }
            if !has_fallen {
                return Self { slots, arguments };
            }
        }
    }
}

impl SlotClass {
    fn new(weights: &[f64], ty: &Type, library: &Library, binders: &HashSet<&Type>) -> Self {
        let (fixed, mut unifier) = (frozen(ty), Unifier::default());
        let [surely, possibly] = [&fixed, ty].map(|ty| {
            let request = unifier.instantiate(ty);
            library.productions_for(request, &mut unifier)
        });
        let rivals = log_sum_exp(surely.iter().map(|&i| weights[i]));
        let cost = |head: usize| {
            let own = surely.binary_search(&head).map_or(weights[head], |_| f64::NEG_INFINITY);
            (log_sum_exp([rivals, own].into_iter()) - weights[head]) * MARGIN
        };
        let has_variables = binders.iter().any(|binder| {
            let [binder, request] = [binder, ty].map(|ty| unifier.instantiate(ty));
            unifier.could_unify(binder, request)
        });
        let allowed = possibly.into_iter().filter(|&i| weights[i].is_finite());
        Self {
            slots: Vec::new(),
            productions: allowed.map(|i| (i, cost(i))).collect(),
            variable: if has_variables { cost(library.variable_head()) } else { f64::INFINITY },
        }
    }
}

/// Adds a superset of the result types of the variables that may be bound in a hole of type `ty`.
fn add_binders<'a>(ty: &'a Type, binders: &mut HashSet<&'a Type>) {
    // A type variable may be instantiated to any function type.
    binders.extend(Some(ty.result()).filter(|result| result.name().is_none()));
    for parameter in ty.parameters() {
        binders.insert(parameter.result());
        add_binders(parameter, binders);
    }
}

/// Skolemises `ty`, so that only a type that fits every instance of `ty` unifies with the result.
fn frozen(ty: &Type) -> Type {
    let name = ty.name().map_or_else(|| format!(" {ty}"), String::from);
    Type::named(&name, ty.arguments().iter().map(frozen).collect())
}
