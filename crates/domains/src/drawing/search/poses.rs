//! Hash tables keyed by pose, which tolerate rounding errors.

use crate::drawing::Pose;
use foldhash::HashMap;
use smallvec::SmallVec;

/// Poses in a target count as the same if their positions and headings differ by less than this.
const TOLERANCE: [f64; 4] = [2e-3, 2e-3, 6e-4, 6e-4];
/// The size of a hash cell in x, y, cos and sin.
const CELL: [f64; 4] = [0.04, 0.04, 0.016, 0.016];
/// Keeps round numbers off the borders of cells.
const OFFSET: f64 = 1_048_576.37;

/// A pose with its cell's hash, computed once for look-ups in several tables.
#[derive(Clone, Copy)]
pub struct Query {
    numbers: [f64; 4],
    cell: u64,
}

impl Query {
    #[inline]
    pub fn new(pose: &Pose) -> Self {
        let numbers = numbers(pose);
        Self { numbers, cell: key(numbers, CELL) }
    }
}

/// An entry near a cell's border is also stored in the neighbour, so a query reads only one cell.
pub struct PoseTable<T>(HashMap<u64, Cell<T>>);

type Cell<T> = SmallVec<[([f32; 4], T); 1]>;

impl<T> Default for PoseTable<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Copy> PoseTable<T> {
    pub const ENTRY_BYTES: usize = 120;

    pub fn insert(&mut self, pose: &Pose, entry: T) {
        let numbers = numbers(pose);
        let mut corners: SmallVec<[[f64; 4]; 4]> = [numbers].into_iter().collect();
        for axis in 0..4 {
            let [low, high] = [-1.0, 1.0].map(|side| numbers[axis] + side * TOLERANCE[axis]);
            if round(low, CELL[axis]) != round(high, CELL[axis]) {
                for corner in 0..corners.len() {
                    corners[corner][axis] = high;
                    corners.push(corners[corner]);
                    corners[corner][axis] = low;
                }
            }
        }
        for corner in corners {
            self.0.entry(key(corner, CELL)).or_default().push((numbers.map(|x| x as f32), entry));
        }
    }

    /// The entries within `TOLERANCE` of the pose of `query`, in insertion order.
    #[inline]
    pub fn at(&self, query: Query) -> impl Iterator<Item = T> {
        let is_near = move |(numbers, _): &&([f32; 4], T)| {
            (0..4).all(|axis| {
                (f64::from(numbers[axis]) - query.numbers[axis]).abs() < TOLERANCE[axis]
            })
        };
        self.0
            .get(&query.cell)
            .map_or(&[][..], |cell| cell)
            .iter()
            .filter(is_near)
            .map(|entry| entry.1)
    }
}

/// A hash that is equal for motions that differ only by floating-point error.
#[inline]
pub fn motion_key(motion: &Pose) -> u64 {
    key(numbers(motion), [1e-6; 4])
}

/// A coarser hash, usually equal for two estimates of the same pose in a target.
pub fn place_key(pose: &Pose) -> u64 {
    key(numbers(pose), [0.005; 4])
}

/// A hash of `numbers`, each rounded to a multiple of its `unit`.
#[inline]
pub fn key(numbers: [f64; 4], units: [f64; 4]) -> u64 {
    (0..4).fold(0, |key, axis| mix(key, round(numbers[axis], units[axis]) as u64))
}

#[inline]
pub fn mix(key: u64, word: u64) -> u64 {
    (key.rotate_left(23) ^ word).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

#[inline]
fn round(number: f64, unit: f64) -> i64 {
    (number * (1.0 / unit) + OFFSET) as i64
}

#[inline]
fn numbers(&Pose { position: [x, y], heading: [cos, sin] }: &Pose) -> [f64; 4] {
    [x, y, cos, sin]
}
