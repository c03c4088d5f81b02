//! Columns: the values of a program on all rows, padded with errors to whole vectors.

use dreamcoder_language::Value;
use dreamcoder_language::eval::LANES;
use multiversion::multiversion;

/// The most rows of a scope, so that a set of them is one word.
pub const MAX_ROWS: usize = 64;

/// A set of rows.
pub type RowSet = u64;

/// A value for each row.
pub type ValueColumn = smallvec::SmallVec<[Value; 32]>;

/// A pseudo-random odd multiplier for each row, for hashing.
const SALTS: [u64; MAX_ROWS] = {
    let (mut salts, mut row, mut state) = ([0; MAX_ROWS], 0, 0x2545_F491_4F6C_DD1D_u64);
    while row < MAX_ROWS {
        state = (state ^ state >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9).wrapping_add(1);
        salts[row] = state | 1;
        row += 1;
    }
    salts
};

/// `values`, padded with errors to a multiple of `LANES`.
pub fn padded(values: impl IntoIterator<Item = Value>) -> ValueColumn {
    let mut column: ValueColumn = values.into_iter().collect();
    column.resize(column.len().next_multiple_of(LANES), Value::ERROR);
    column
}

/// A hash of the data in `column`, and the number of its values that are no errors.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw", "x86_64+avx2"))]
pub fn fingerprint(column: &[Value]) -> (u64, usize) {
    let (mut sum, mut defined) = (0u64, 0);
    for (value, &salt) in column.iter().zip(&SALTS) {
        let word = value.identity();
        let word = (word ^ word >> 32).wrapping_add(salt).wrapping_mul(0x9FB2_1C65_1E98_DF25);
        sum = sum.wrapping_add((word ^ word >> 29).wrapping_mul(salt));
        defined += usize::from(!value.is_error());
    }
    (sum ^ sum >> 32, defined)
}

/// The positions, of at most [`MAX_ROWS`], where `column` holds `value`.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw", "x86_64+avx2"))]
pub fn holding(column: &[Value], value: Value) -> RowSet {
    let wanted = value.identity();
    column
        .iter()
        .enumerate()
        .fold(0, |rows, (row, x)| rows | RowSet::from(x.identity() == wanted) << row)
}

/// The rows where two columns agree.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw", "x86_64+avx2"))]
pub fn agreement(a: &[Value], b: &[Value]) -> RowSet {
    let pairs = a.iter().zip(b).enumerate();
    pairs.fold(0, |rows, (row, (a, b))| rows | RowSet::from(a.identity() == b.identity()) << row)
}

/// The rows of `column` that are no errors.
pub fn defined(column: &[Value]) -> RowSet {
    !holding(column, Value::ERROR) & RowSet::MAX >> (MAX_ROWS - column.len())
}

/// The members of `rows`, in order.
pub fn each(mut rows: RowSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let row = (rows != 0).then(|| rows.trailing_zeros() as usize);
        rows &= rows.wrapping_sub(1);
        row
    })
}
