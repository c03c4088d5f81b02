//! Scopes, and probes: guessed arguments of a lambda, on which candidate bodies are compared.

use dreamcoder_language::eval::{Environment, LANES};
use dreamcoder_language::{Machine, Term, Value};
use rand::RngExt;
use rand::seq::IndexedRandom;
use smallvec::SmallVec;

use super::{Bank, NonterminalId, ROOT, ScopeId};
use crate::bank::rules::TypeId;

const PROBES: usize = 32;
/// How many probed lambdas may enclose one another.
const MAX_DEPTH: usize = 3;
/// How many elements of a list are looked at for probes.
const MAX_PARTS: usize = 32;

pub struct BankScope {
    /// The types of the variables, outermost first.
    pub variables: Vec<TypeId>,
    pub rows: Vec<ScopeRow>,
    /// The number of probed lambdas around it; 0 where the rows are real.
    pub depth: usize,
    pub nonterminals: Vec<(TypeId, NonterminalId)>,
    probed: Vec<(SmallVec<[TypeId; 2]>, ScopeId)>,
}

/// One assignment of values to a scope's variables.
#[derive(Clone)]
pub struct ScopeRow {
    /// The variables' values, outermost first.
    pub values: SmallVec<[Value; 4]>,
    /// The same values, for running code on them.
    pub environment: Environment,
    /// The output of the example that it stems from.
    pub output: Value,
    /// The total length of the lists among `values`.
    pub size: usize,
}

impl BankScope {
    pub fn new(variables: Vec<TypeId>, rows: Vec<ScopeRow>) -> Self {
        Self { variables, rows, depth: 0, nonterminals: Vec::new(), probed: Vec::new() }
    }

    /// The padded length of the scope's columns.
    pub fn width(&self) -> usize {
        self.rows.len().next_multiple_of(LANES)
    }
}

impl ScopeRow {
    pub(super) fn root(inputs: &[Value], output: Value, machine: &mut Machine<'_>) -> Self {
        Self { values: SmallVec::new(), environment: Environment::default(), output, size: 0 }
            .with(inputs, machine)
    }

    fn with(&self, bound: &[Value], machine: &mut Machine<'_>) -> Self {
        Self {
            values: self.values.iter().chain(bound).copied().collect(),
            environment: machine.environment(self.environment, bound),
            output: self.output,
            size: self.size
                + bound.iter().map(|&value| machine.heap.elements(value).count()).sum::<usize>(),
        }
    }
}

impl Bank<'_> {
    /// The rows of `scope`.
    pub fn rows(&self, scope: ScopeId) -> &[ScopeRow] {
        &self.scopes[scope].rows
    }

    /// Whether the rows of `scope` are guesses at the arguments of a lambda.
    pub fn is_probed(&self, scope: ScopeId) -> bool {
        self.scopes[scope].depth > 0
    }

    /// The scope without variables, whose programs are constants.
    pub fn closed_scope(&mut self) -> ScopeId {
        *self.closed_scope.get_or_insert_with(|| {
            let row = ScopeRow::root(&[], Value::ERROR, &mut self.machine);
            self.scopes.push(BankScope::new(Vec::new(), vec![row]));
            self.scopes.len() - 1
        })
    }

    /// A scope whose one variable holds the result of the program `body` on each root row.
    pub fn scope_on(&mut self, body: &Term) -> Option<ScopeId> {
        let node = self.machine.compile(&body.clone().under_lambdas(self.rules.inputs.len()));
        let row = |row: ScopeRow| {
            let value = self.machine.run(node, &row.values);
            (!value.is_error()).then(|| ScopeRow::root(&[value], row.output, &mut self.machine))
        };
        let rows = self.scopes[ROOT].rows.clone().into_iter().map(row).collect::<Option<_>>()?;
        self.scopes.push(BankScope::new(vec![self.rules.output], rows));
        Some(self.scopes.len() - 1)
    }

    /// The scope of a lambda in `outer` that is known to get exactly these `calls`: each is a row
    /// of `outer` and the arguments.
    pub fn called_scope(
        &mut self,
        outer: ScopeId,
        binds: &[TypeId],
        calls: &[(usize, SmallVec<[Value; 2]>)],
    ) -> ScopeId {
        let rows = calls.iter().map(|(row, arguments)| {
            self.scopes[outer].rows[*row].with(arguments, &mut self.machine)
        });
        let scope = BankScope::new([&self.scopes[outer].variables, binds].concat(), rows.collect());
        self.overhead += size_of_val(&scope.rows[..]);
        self.scopes.push(scope);
        self.scopes.len() - 1
    }

    /// The scope of a lambda in `outer` whose arguments can only be guessed.
    pub(super) fn probed_scope(&mut self, outer: ScopeId, binds: &[TypeId]) -> Option<ScopeId> {
        if let Some((_, known)) =
            self.scopes[outer].probed.iter().find(|known| known.0[..] == *binds)
        {
            return Some(*known);
        }
        let depth = Some(self.scopes[outer].depth + 1)
            .filter(|&depth| depth <= MAX_DEPTH && !self.is_full)?;
        let mut calls = Vec::new();
        for row in (0..self.scopes[outer].rows.len()).cycle().take(PROBES) {
            let arguments = (0..).zip(binds).map(|(position, &ty)| {
                // Two conditions differ on few values, so favour values that are not yet covered.
                let is_new = |value: &Value| {
                    !calls.iter().any(|(_, earlier): &(_, SmallVec<[Value; 2]>)| {
                        earlier[position].identity() == value.identity()
                    })
                };
                let parts = self.parts(outer, row, ty);
                let new: Vec<_> = parts.iter().copied().filter(is_new).collect();
                let pool = if new.is_empty() { parts } else { new };
                pool.choose(&mut self.random).copied().unwrap_or(Value::ERROR)
            });
            let arguments = arguments.collect();
            let call = (row, arguments);
            if !calls.contains(&call) {
                calls.push(call);
            }
        }
        self.charge(0, 500 * PROBES * binds.len());
        let scope = self.called_scope(outer, binds, &calls);
        self.scopes[scope].depth = depth;
        self.scopes[outer].probed.push((binds.into(), scope));
        Some(scope)
    }

    /// The values of type `wanted` that a loop is likely to meet on this row: parts of the
    /// variables and of the output, positions, and the values that loops start from.
    fn parts(&mut self, scope: ScopeId, row: usize, wanted: TypeId) -> Vec<Value> {
        let BankScope { variables, rows, .. } = &self.scopes[scope];
        let sources = rows[row].values.iter().copied().zip(variables.iter().copied());
        let mut sources: Vec<_> = sources.chain([(rows[row].output, self.rules.output)]).collect();
        let (mut parts, mut longest) = (Vec::new(), 1);
        while let Some((mut value, ty)) = sources.pop().filter(|_| parts.len() < 4 * MAX_PARTS) {
            for length in 0..MAX_PARTS {
                if ty == wanted && !value.is_error() {
                    parts.push(value);
                }
                let (head, tail) = self.machine.heap.split(value);
                let Some(element) = self.rules.element(ty).filter(|_| !head.is_error()) else {
                    break;
                };
                sources.push((head, element));
                (value, longest) = (tail, longest.max(length as i64));
            }
        }
        match (self.rules.types[wanted].name(), self.rules.element(wanted)) {
            (Some("bool"), _) => parts = vec![Value::bool(false), Value::bool(true)],
            (Some("real"), _) => parts.push(Value::real(self.random.random_range(-4.0..4.0))),
            (Some("int"), _) => {
                parts.extend([0, 1, self.random.random_range(0..=longest)].map(Value::int))
            }
            (_, Some(element)) if parts.is_empty() => {
                let (pool, length) =
                    (self.parts(scope, row, element), self.random.random_range(0..5u32));
                let elements: Vec<_> =
                    pool.sample(&mut self.random, length as usize).copied().collect();
                parts.push(self.machine.heap.list(&elements));
            }
            _ => {}
        }
        parts
    }
}
