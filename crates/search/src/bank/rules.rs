//! A library instantiated at ground types (monomorphised), so that the bank needs no unification.
//!
//! Each production is instantiated at the ground types that the request and the primitives mention.
//! Programs that pass through other types are left to the top-down search.

use dreamcoder_language::grammar::Slot;
use dreamcoder_language::syntax::Unifier;
use dreamcoder_language::{Deadline, Library, Primitive, Term, Type};
use smallvec::SmallVec;

use super::plan::ColumnPlan;
use super::{Cost, nats};
use crate::witness::{self, Witness};

/// Bounds the instances of a production with many type variables, and those of a large library.
const MAX_INSTANCES: usize = 64;
const ALL_INSTANCES: usize = 20_000;
/// Bounds the partial instantiations tried per instance, as most may lead to no ground type.
const TRIES_PER_INSTANCE: usize = 64;

/// Extra cost per function argument, and for a first-order invention that loops (it is memoised).
const CALLBACK_SURCHARGE: Cost = nats(2.0);
const LOOP_SURCHARGE: Cost = nats(1.2);
const DETOUR: Cost = nats(1.2);

/// An invention inherits witnesses if inlining it takes at most so many steps.
pub(crate) const SMALL_BODY: usize = 2_000;

/// A position in [`GroundRules::types`].
pub type TypeId = usize;

/// The productions at ground types, for one request.
pub struct GroundRules {
    /// The ground types, none of them a function.
    pub types: Vec<Type>,
    /// The request's parameters.
    pub inputs: Vec<TypeId>,
    /// The request's result.
    pub output: TypeId,
    /// The ground rules, in the order of their productions.
    pub rules: Vec<GroundRule>,
    /// For each production, its column plan, if it is an invention without loops.
    pub(crate) plans: Vec<Option<ColumnPlan>>,
    pub(crate) continuation: Option<TypeId>,
    /// The fixpoint and the conditional, if the library has both.
    pub(crate) recursion: Option<[usize; 2]>,
    /// How many holes a program may have.
    pub most_holes: u8,
    /// False if the deadline came first, so that rules or witnesses may be missing.
    pub(crate) is_complete: bool,
}

/// A production at ground types.
pub struct GroundRule {
    /// The production's position in the library.
    pub production: usize,
    /// The parameters, in order.
    pub arguments: Vec<Argument>,
    /// The result type.
    pub result: TypeId,
    /// An extra cost for slow rules, since programs are best tried by probability per second.
    pub surcharge: Cost,
    /// If its outermost primitive is `if`, and both branches are arguments: their positions.
    pub(crate) branches: Option<[usize; 2]>,
    /// If it appends its two arguments: the position of the one that comes first.
    pub(crate) appends: Option<usize>,
    /// Whether its outermost primitive takes a table, which the verifier reads off the examples.
    pub(crate) looks_up: bool,
    /// For an invention: each argument of its outermost primitive, as a function of its parameters.
    pub(crate) outer_arguments: Vec<Term>,
    /// Whether it fails whenever an argument does.
    pub is_strict: bool,
    /// The holes in the production itself.
    pub holes: u8,
    pub(crate) witnesses: Vec<Witness>,
}

/// A parameter of a rule.
pub struct Argument {
    /// The variables that it binds, if it is a function.
    pub binds: SmallVec<[TypeId; 2]>,
    /// The argument's type; for a function, the type of its body.
    pub ty: TypeId,
    pub(crate) slot: Slot,
    /// The extra cost here of anything but a leaf, so that loops are tried on the inputs first.
    pub detour: Cost,
    /// How often it occurs once the production is inlined.
    pub copies: u8,
}

impl Argument {
    /// The body of a whole program.
    pub fn root(ty: TypeId) -> Self {
        Self { binds: SmallVec::new(), ty, slot: Library::ROOT, detour: 0, copies: 1 }
    }
}

impl GroundRules {
    pub(crate) fn compile(library: &Library, request: &Type, deadline: &Deadline) -> Self {
        let mut types = Vec::new();
        for ty in [request].into_iter().chain(library.primitives().map(|primitive| primitive.ty()))
        {
            collect_ground(ty, &mut types);
        }
        let mut position = |ty: &Type| {
            types.iter().position(|known| known == ty).unwrap_or_else(|| {
                types.push(ty.clone());
                types.len() - 1
            })
        };
        let inputs = request.parameters().map(&mut position).collect();
        let output = position(request.result());
        let plans = library
            .productions()
            .iter()
            .map(|production| ColumnPlan::of(production, library))
            .collect();

        let continuation = types.iter().position(|ty| Some(ty) == library.continuation());
        let find = |is: fn(&Primitive) -> bool| library.primitives().position(is);
        let recursion =
            find(Primitive::is_fixpoint).zip(find(Primitive::is_conditional)).map(Into::into);
        let most_holes =
            library.holes().fold(0u8, |sum, (_, hole)| sum.saturating_add(hole.most_uses() as u8));
        let mut compiled = Self {
            types,
            inputs,
            output,
            rules: Vec::new(),
            plans,
            continuation,
            recursion,
            most_holes,
            is_complete: false,
        };
        let most = (ALL_INSTANCES / library.heads()).clamp(1, MAX_INSTANCES);
        for production in (0..library.productions().len()).take_while(|_| !deadline.has_passed()) {
            let instances = compiled.instances(library.productions()[production].ty(), most);
            let rules: Vec<_> =
                instances.iter().filter_map(|ty| compiled.rule(library, production, ty)).collect();
            compiled.rules.extend(rules);
        }
        witness::discover(&mut compiled, library, deadline);
        compiled.is_complete = !deadline.has_passed();
        compiled
    }

    /// The position of `ty`, if it is among the types.
    pub fn id(&self, ty: &Type) -> Option<TypeId> {
        self.types.iter().position(|known| known == ty)
    }

    pub(crate) fn element(&self, list: TypeId) -> Option<TypeId> {
        self.id(self.types[list].element()?)
    }

    /// Up to `most` ground instances of `ty` whose data types are all in `types`.
    fn instances(&self, ty: &Type, most: usize) -> Vec<Type> {
        let mut instances = vec![ty.clone()];
        let mut ground = Vec::new();
        for _ in 0..most * TRIES_PER_INSTANCE {
            let Some(instance) = instances.pop().filter(|_| ground.len() < most) else { break };
            let Some(open) = first_open_part(&instance) else {
                ground.push(instance);
                continue;
            };
            instances.extend(self.types.iter().rev().filter_map(|known| {
                let mut unifier = Unifier::default();
                let (whole, known) = (unifier.instantiate(&instance), unifier.instantiate(known));
                let fits = unifier.unify(whole.part(open), known);
                unifier.resolve(whole).filter(|closer| fits && *closer != instance)
            }));
        }
        ground
    }

    fn rule(&self, library: &Library, position: usize, ty: &Type) -> Option<GroundRule> {
        let production = &library.productions()[position];
        let (term, arity) = (production.term(), ty.arity());
        // Holes and copies only matter in a language with holes.
        let inlined = (self.most_holes > 0).then(|| term.clone().on_variables(arity).inline_all());
        let count = |count: &dyn Fn(&Term) -> usize| {
            u8::try_from(inlined.as_ref().map_or(0, count)).unwrap_or(u8::MAX)
        };
        let arguments = ty.parameters().enumerate().map(|(argument, ty)| {
            let binds = ty.parameters().map(|bound| self.id(bound)).collect::<Option<_>>()?;
            let detour = if production.is_first_order() || ty.has_arrow() { 0 } else { DETOUR };
            Some(Argument {
                binds,
                ty: self.id(ty.result())?,
                slot: production.slot(argument),
                detour,
                copies: count(&|term| term.uses_of((arity - 1 - argument) as u32)),
            })
        });
        let arguments: Vec<_> = arguments.collect::<Option<_>>()?;
        let callbacks = arguments.iter().filter(|argument| !argument.binds.is_empty()).count();
        let surcharge = match callbacks {
            0 if production.loops() && !arguments.is_empty() => LOOP_SURCHARGE,
            _ => callbacks * CALLBACK_SURCHARGE,
        };
        let body = production.inlined(SMALL_BODY).filter(|_| production.is_first_order());
        let (mut branches, mut looks_up) = (None, false);
        if let Some(body) = &body
            && let (Term::Primitive(outermost), parts) = body.spine()
        {
            if let (true, [_, then, otherwise]) = (outermost.is_conditional(), parts) {
                let [then, otherwise] =
                    [then, otherwise].map(|part| bare_parameter(part, body, arity));
                branches = then.zip(otherwise).map(Into::into);
            }
            let first = outermost.ty().parameters().next();
            looks_up = first.is_some_and(|ty| library.table_of(ty).is_some());
        }
        Some(GroundRule {
            production: position,
            arguments,
            result: self.id(ty.result())?,
            surcharge,
            branches,
            appends: None,
            looks_up,
            outer_arguments: Vec::new(),
            is_strict: matches!(term, Term::Primitive(p) if !p.is_conditional()),
            holes: count(&Term::holes),
            witnesses: Vec::new(),
        })
    }
}

/// If `part` is a parameter that `body`, of this `arity`, uses only once: its position.
pub(crate) fn bare_parameter(part: &Term, body: &Term, arity: usize) -> Option<usize> {
    let &Term::Variable(index) = part else { return None };
    (body.uses_of(index) == 1).then(|| arity - 1 - index as usize)
}

fn collect_ground(ty: &Type, types: &mut Vec<Type>) {
    ty.arguments().iter().for_each(|part| collect_ground(part, types));
    if ty.variables() == 0 && !ty.has_arrow() && !types.contains(ty) {
        types.push(ty.clone());
    }
}

/// The first data type within the arrows of `ty` that has variables.
fn first_open_part(ty: &Type) -> Option<&Type> {
    match ty.as_arrow() {
        Some((from, to)) => first_open_part(from).or_else(|| first_open_part(to)),
        None => (ty.variables() > 0).then_some(ty),
    }
}
