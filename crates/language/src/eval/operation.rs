//! A primitive's behaviour, on one row of arguments and on whole columns.
//!
//! The column form is generated from the row form: the closure is inlined into a loop that is
//! compiled once per instruction set and chosen at run time. So plain arithmetic,
//! a user's too, becomes vector code with no second definition.

use multiversion::multiversion;
use smallvec::SmallVec;

use super::{Machine, Value};

/// Columns are padded to a multiple of this many rows: one vector of the widest kind.
pub const LANES: usize = 8;

pub trait Operation: Send + Sync {
    /// Applies the operation to one row. The caller ensures that no argument is an error.
    fn apply(&self, machine: &mut Machine<'_>, arguments: &[Value]) -> Value;

    /// Whether it uses the machine's memo.
    fn remembers(&self) -> bool {
        false
    }

    /// Applies the operation to each row. A row with an error among its arguments gives an error.
    fn apply_to_columns(
        &self,
        machine: &mut Machine<'_>,
        arguments: &[&[Value]],
        results: &mut [Value],
    );
}

/// A function of `N` values, of one of the kinds below.
pub(super) struct Strict<F, const N: usize, const KIND: u8>(pub F);

/// A function that spends no fuel.
pub(super) const PLAIN: u8 = 0;
/// A function that may spend fuel, and gets fresh fuel for each row.
pub(super) const FUELLED: u8 = 1;
/// A function of reals only. On columns it also runs on failed rows, with zeros, since the compiler
/// will not vectorise floating-point work that a branch might skip.
pub(super) const ON_REALS: u8 = 2;

impl<F, const N: usize, const KIND: u8> Operation for Strict<F, N, KIND>
where
    F: Fn(&mut Machine<'_>, [Value; N]) -> Value + Send + Sync,
{
    fn apply(&self, machine: &mut Machine<'_>, arguments: &[Value]) -> Value {
        arguments.try_into().map_or(Value::ERROR, |arguments| self.0(machine, arguments))
    }

    fn apply_to_columns(
        &self,
        machine: &mut Machine<'_>,
        arguments: &[&[Value]],
        results: &mut [Value],
    ) {
        by_row(arguments, results, |row: [Value; N]| {
            if KIND == ON_REALS {
                // A real's lowest bit is clear, and an error has all bits set.
                let failure = (row.iter().fold(0, |bits, value| bits | value.0) & 1).wrapping_neg();
                let result = self.0(machine, row.map(|value| Value(value.0 & !failure)));
                return Value(result.0 | failure);
            }
            if row.iter().fold(false, |failed, value| failed | value.is_error()) {
                return Value::ERROR;
            }
            if KIND == FUELLED {
                machine.refuel();
            }
            self.0(machine, row)
        });
    }
}

/// A function of any number of values, which is too slow to gain from vectors.
pub(super) struct Variadic<F> {
    pub function: F,
    /// The function's key in the memo; `None` for a constant or a higher-order function.
    pub key: Option<u64>,
}

impl<F: Fn(&mut Machine<'_>, &[Value]) -> Value + Send + Sync> Operation for Variadic<F> {
    fn remembers(&self) -> bool {
        self.key.is_some()
    }

    fn apply(&self, machine: &mut Machine<'_>, arguments: &[Value]) -> Value {
        machine.remember(self.key, arguments, |machine| (self.function)(machine, arguments))
    }

    fn apply_to_columns(
        &self,
        machine: &mut Machine<'_>,
        arguments: &[&[Value]],
        results: &mut [Value],
    ) {
        for (row, result) in results.iter_mut().enumerate() {
            let row: SmallVec<[Value; 4]> = arguments.iter().map(|column| column[row]).collect();
            machine.refuel();
            let has_failed = row.iter().any(|value| value.is_error());
            *result = if has_failed { Value::ERROR } else { self.apply(machine, &row) };
        }
    }
}

/// `if` on columns: an error in the branch that is not taken does no harm.
pub(super) fn select(arguments: &[&[Value]], results: &mut [Value]) {
    by_row(arguments, results, |[condition, then, otherwise]: [Value; 3]| {
        let chosen = if condition.as_bool() { then } else { otherwise };
        if condition.is_error() { Value::ERROR } else { chosen }
    });
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw+bmi2", "x86_64+avx2+bmi2"))]
fn by_row<F: FnMut([Value; N]) -> Value, const N: usize>(
    arguments: &[&[Value]],
    results: &mut [Value],
    mut function: F,
) {
    for (chunk, results) in results.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        // Hiding the index makes the compiler vectorise the lanes. Left alone it vectorises the
        // chunks, of which a column has too few.
        let chunk = std::hint::black_box(chunk);
        let mut chunks = [[Value::ERROR; LANES]; N];
        for (copy, column) in chunks.iter_mut().zip(&arguments[..N]) {
            *copy = column.as_chunks().0[chunk];
        }
        for (lane, result) in results.iter_mut().enumerate() {
            *result = function(std::array::from_fn(|i| chunks[i][lane]));
        }
    }
}
