//! Values in one machine word, and the heap that lists live on.
//!
//! | Low bits | Meaning | The other bits |
//! |---|---|---|
//! | `0` | integer | the 63-bit number |
//! | `0` | boolean or character | a rare integer, which [foreign](super::foreign) code can detect |
//! | `0` | real | the double, without the top bit of its exponent |
//! | `01` | list, or a domain's own value | a hash of the contents, and the first cell |
//! | `011` | function or delayed argument | its code and its environment |
//! | `111` | failure | |
//!
//! Because a list carries its hash, columns of values compare without touching the heap, lists need
//! no interning, and whatever a rejected candidate allocated is freed by truncation.

use super::opaque::Held;
use crate::Primitive;
use crate::eval::DataType;

/// Anything a program computes. A list or function belongs to the machine that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(super) u64);

const LIST: u64 = 0b01;
const CELL_BITS: u64 = 0xFFFF_FFFC;
/// 2⁵¹². Reals are stored divided by this, which frees the top bit of the exponent.
const REAL_SCALE: f64 = f64::from_bits((1023 + 512) << 52);
/// Characters are encoded as the integers from here on, followed by the two booleans.
const CHARACTERS: i64 = 0x02A7_51C3 << 32;
const BOOLEANS: i64 = CHARACTERS + (1 << 32);
/// The bits of a real that rounding errors may have touched.
const NOISE_BITS: u64 = 0x3FF_FFFC;

impl Value {
    /// The result of a program that fails or runs out of fuel.
    pub const ERROR: Self = Self(u64::MAX);
    /// The empty list.
    pub const EMPTY: Self = Self(LIST);
    /// The integers that a value can hold.
    pub const INTEGERS: std::ops::RangeInclusive<i64> = i64::MIN >> 1..=i64::MAX >> 1;

    /// An integer, wrapped to 63 bits.
    #[inline]
    pub const fn int(number: i64) -> Self {
        Self((number as u64) << 1)
    }

    /// An integer; an error if it is not among the [`Self::INTEGERS`].
    #[inline]
    pub const fn checked_int(number: i64) -> Self {
        let value = Self::int(number);
        if value.as_int() == number { value } else { Self::ERROR }
    }

    /// A boolean.
    #[inline]
    pub const fn bool(truth: bool) -> Self {
        Self::int(BOOLEANS + truth as i64)
    }

    /// A character.
    #[inline]
    pub const fn char(character: char) -> Self {
        Self::int(CHARACTERS + character as i64)
    }

    /// A real number. It is exact from 10⁻¹⁵³ to 10¹⁵⁴ in size. Anything larger fails, as NaN does.
    #[inline]
    pub const fn real(number: f64) -> Self {
        // Adding 0.0 turns -0.0 into 0.0.
        let bits = (number * (1.0 / REAL_SCALE) + 0.0).to_bits().rotate_left(2);
        Self(bits | (bits & 1).wrapping_neg())
    }

    /// The real number that this holds.
    #[inline]
    pub const fn as_real(self) -> f64 {
        f64::from_bits(self.0.rotate_right(2)) * REAL_SCALE
    }

    /// The integer that this holds.
    #[inline]
    pub const fn as_int(self) -> i64 {
        self.0 as i64 >> 1
    }

    /// The boolean that this holds.
    #[inline]
    pub const fn as_bool(self) -> bool {
        self.0 == Self::bool(true).0
    }

    /// The character that this holds.
    #[inline]
    pub fn as_char(self) -> char {
        char::from_u32(self.as_int() as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    /// Whether this is [`Self::ERROR`].
    #[inline]
    pub const fn is_error(self) -> bool {
        self.0 == Self::ERROR.0
    }

    /// Whether this is a list.
    #[inline]
    pub const fn is_list(self) -> bool {
        self.0 & 0b11 == LIST
    }

    /// A key for observational equivalence: equal for equal data, and for reals that agree to about
    /// 8 digits. Lists collide about once in 2³², so it is never used to accept an answer.
    #[inline]
    #[doc(hidden)]
    pub const fn identity(self) -> u64 {
        let rounded = self.0.wrapping_add(NOISE_BITS / 2 + 2) & !NOISE_BITS;
        let number = if self.is_real() { rounded } else { self.0 };
        if self.is_list() { self.0 & !CELL_BITS } else { number }
    }

    /// Whether a number is a real: its top 4 bits differ, as do those of integers beyond ±2⁵⁹.
    #[inline]
    pub(super) const fn is_real(self) -> bool {
        ((self.0 as i64 >> 60) + 1) as u64 > 1
    }

    /// The position of the first cell; 0, which holds none, for all but a non-empty list.
    #[inline]
    fn cell(self) -> usize {
        if self.is_list() { (self.0 & CELL_BITS) as usize >> 2 } else { 0 }
    }
}

/// The cells of all lists. It grows and shrinks like a stack.
pub struct Heap {
    cells: Vec<(Value, Value)>,
    /// The opaque values. Each has a cell whose head is its index here and whose tail is an error.
    held: Vec<Held>,
    held_bytes: usize,
    /// The opaque types that it can read and write as JSON.
    pub(crate) data_types: Vec<DataType>,
    capacity: usize,
    pinned: usize,
    /// How many cells have escaped truncation by being pinned.
    pub(super) retained: usize,
}

impl Default for Heap {
    fn default() -> Self {
        Self {
            cells: vec![(Value::ERROR, Value::ERROR)],
            held: Vec::new(),
            held_bytes: 0,
            data_types: Vec::new(),
            capacity: Self::MAX_CELLS,
            pinned: 1,
            retained: 0,
        }
    }
}

impl Heap {
    const CELL_BYTES: usize = size_of::<(Value, Value)>();
    const MAX_CELLS: usize = 1 << 30;

    /// An empty heap for the values of a language with these `primitives`.
    #[doc(hidden)]
    pub fn of<'a>(primitives: impl IntoIterator<Item = &'a Primitive>) -> Self {
        let mut data_types: Vec<_> =
            primitives.into_iter().flat_map(Primitive::data_types).copied().collect();
        data_types.sort_by_key(|data| data.name);
        data_types.dedup_by_key(|data| data.name);
        Self { data_types, ..Self::default() }
    }

    /// Makes allocation fail beyond `bytes`.
    #[doc(hidden)]
    pub fn limit(&mut self, bytes: usize) {
        self.capacity = (bytes / Self::CELL_BYTES).min(Self::MAX_CELLS);
    }

    /// Makes room for `bytes` more.
    #[doc(hidden)]
    pub fn reserve(&mut self, bytes: usize) {
        self.cells.reserve(bytes / Self::CELL_BYTES);
    }

    /// `head` in front of `tail`.
    #[inline]
    pub fn cons(&mut self, head: Value, tail: Value) -> Value {
        let cell = self.cells.len();
        if cell >= self.capacity || head.is_error() || !tail.is_list() {
            return Value::ERROR;
        }
        self.cells.push((head, tail));
        let hash = mix(head.identity(), tail.0 >> 32) << 32;
        Value(hash | (cell as u64) << 2 | LIST)
    }

    /// The first element and the rest; two errors if there is no first element.
    #[inline]
    pub fn split(&self, list: Value) -> (Value, Value) {
        self.cells[list.cell()]
    }

    /// The list of `elements`; an error if one of them is.
    #[inline]
    pub fn list(&mut self, elements: &[Value]) -> Value {
        elements.iter().rev().fold(Value::EMPTY, |tail, &head| self.cons(head, tail))
    }

    /// The elements of `list`, in order.
    #[inline]
    pub fn elements(&self, mut list: Value) -> impl Iterator<Item = Value> {
        std::iter::from_fn(move || {
            let (head, tail) = self.split(list);
            list = tail;
            (!tail.is_error()).then_some(head)
        })
    }

    /// Whether two values hold exactly the same data.
    pub fn equal(&self, a: Value, b: Value) -> bool {
        let same_elements = || {
            let mut others = self.elements(b);
            self.elements(a).all(|x| others.next().is_some_and(|y| self.equal(x, y)))
                && others.next().is_none()
        };
        let same_contents = || match (self.held(a), self.held(b)) {
            (Some(a), Some(b)) => a.equals(b),
            _ => same_elements(),
        };
        a == b || (a.is_list() && a.identity() == b.identity() && same_contents())
    }

    /// Calls `visit` on each pair of reals that stand at the same place in two values.
    /// Returns whether they have the same shape and no error.
    #[doc(hidden)]
    pub fn pair_reals(&self, a: Value, b: Value, visit: &mut impl FnMut(f64, f64)) -> bool {
        if !a.is_list() || !b.is_list() {
            visit(a.as_real(), b.as_real());
            return (a.0 | b.0) & 1 == 0;
        }
        let mut others = self.elements(b);
        self.elements(a).all(|x| others.next().is_some_and(|y| self.pair_reals(x, y, visit)))
            && others.next().is_none()
    }

    /// The number of cells, which is also a point to [`Self::truncate`] to.
    #[inline]
    #[doc(hidden)]
    pub fn cells(&self) -> usize {
        self.cells.len()
    }

    /// Frees the lists made since the heap had `cells` cells, unless the memo holds on to them.
    #[inline]
    #[doc(hidden)]
    pub fn truncate(&mut self, cells: usize) {
        self.retained += self.pinned.saturating_sub(cells);
        self.cells.truncate(cells.max(self.pinned));
        while let Some(freed) = self.held.pop_if(|held| held.cell >= self.cells.len()) {
            self.held_bytes -= freed.bytes;
        }
    }

    /// The memory in use.
    #[inline]
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        self.cells.len() * Self::CELL_BYTES + self.held_bytes
    }

    pub(super) fn push_held(&mut self, hash: u64, held: Held) -> Value {
        if self.bytes() / Self::CELL_BYTES >= self.capacity {
            return Value::ERROR;
        }
        let value = Value(hash << 32 | (held.cell as u64) << 2 | LIST);
        self.cells.push((Value::int(self.held.len() as i64), Value::ERROR));
        self.held_bytes += held.bytes;
        self.held.push(held);
        value
    }

    #[inline]
    pub(super) fn held(&self, value: Value) -> Option<&Held> {
        let (position, rest) = self.split(value);
        (rest.is_error() && !position.is_error()).then(|| &self.held[position.as_int() as usize])
    }

    /// Protects `value` and all earlier cells, which are all it can refer to, from truncation.
    pub(super) fn pin(&mut self, value: Value) {
        self.pinned = self.pinned.max(value.cell() + 1);
    }
}

/// A quick hash of two words, good in all its bits.
#[inline]
pub(super) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9E37_79B9_7F4A_7C15) * u128::from(b ^ 0xD6E8_FEB8_6659_FD93);
    (product >> 64) as u64 ^ product as u64
}
