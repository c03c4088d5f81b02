//! Programs that leave marks with a moving cursor, such as drawings and buildings.
//!
//! A piece of such a program evaluates to its marks and end pose, relative to its start. So the
//! search can find where a piece fits the target, and join pieces without running them.

use dreamcoder_language::{Json, Type, Value};
use smallvec::SmallVec;

/// The semantics of drawing programs.
///
/// A program takes no inputs and is in continuation-passing style. It returns a flat list of
/// numbers, the commands. The effect of a command must not depend on where the cursor is.
pub trait Canvas: Send + Sync {
    /// The type of every program.
    fn request(&self) -> Type;

    /// Executes `commands`, with the cursor starting at the origin.
    fn trace(&self, commands: &mut dyn Iterator<Item = Value>) -> Figure;

    /// Whether `mark` shows.
    fn is_visible(&self, _mark: &Mark) -> bool {
        true
    }

    /// The control structure that `primitive` implements, if any. The search deduces where such a
    /// primitive applies, instead of trying it everywhere.
    fn role(&self, _primitive: &str) -> Option<Role> {
        None
    }

    /// Encodes `marks` as a task's output; `None` if they do not fit on the canvas.
    fn write(&self, marks: &[Mark]) -> Option<Json>;

    /// Decodes a task's output into marks, or says how it is malformed.
    fn read(&self, output: &Json) -> Result<Vec<Mark>, String>;

    /// Builds the search target for marks from [`Self::read`], or says why no program draws them.
    fn target(&self, marks: &[Mark]) -> Result<Box<dyn Target>, String>;
}

/// A control structure: what a primitive does with its body before the continuation runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Takes a count `n`, and runs the body for each index in `0..n`.
    Repeat,
    /// Runs the body, then restores the cursor's pose.
    Restore,
    /// Runs the body without making marks.
    Hide,
}

/// What a program must draw, divided into numbered parts.
pub trait Target {
    /// The number of parts.
    fn parts(&self) -> usize;

    /// Where the visible, traced `marks` fit in the target. This only guides the search.
    fn place(&self, marks: &[Mark]) -> Vec<Placement>;

    /// Whether the traced `marks` of a whole program reproduce the target.
    fn is_made_by(&self, marks: &[Mark]) -> bool;
}

/// Four numbers, such as the ends of a line or the centre and size of a block.
pub type Mark = [f64; 4];

/// The result of executing a list of commands.
#[derive(Clone, Debug, Default)]
pub struct Figure {
    /// The marks, in the order drawn.
    pub marks: Vec<Mark>,
    /// Where the cursor ends.
    pub end: Pose,
}

/// A position and a heading, or the motion that leads there from the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// x and y.
    pub position: [f64; 2],
    /// A vector of length 1.
    pub heading: [f64; 2],
}

impl Default for Pose {
    fn default() -> Self {
        Self { position: [0.0; 2], heading: [1.0, 0.0] }
    }
}

impl Pose {
    /// Converts `point` from coordinates relative to this pose to absolute ones.
    #[inline]
    pub fn locate(&self, point: [f64; 2]) -> [f64; 2] {
        let [x, y] = self.turn(point);
        [self.position[0] + x, self.position[1] + y]
    }

    /// The pose after `motion`.
    #[inline]
    pub fn then(&self, motion: &Self) -> Self {
        Self { position: self.locate(motion.position), heading: self.turn(motion.heading) }
    }

    /// The motion that undoes this one.
    pub fn inverse(&self) -> Self {
        let back = Self { position: [0.0; 2], heading: [self.heading[0], -self.heading[1]] };
        Self { position: back.turn(self.position.map(|x| -x)), ..back }
    }

    #[inline]
    fn turn(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [cos, sin] = self.heading;
        [x * cos - y * sin, x * sin + y * cos]
    }
}

/// One way in which marks fit into a target.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// Where the cursor starts.
    pub pose: Pose,
    /// The parts of the target that the marks draw.
    pub covered: Parts,
    /// The other parts that must be drawn first, such as the blocks that support these.
    pub needs: Parts,
    /// The parts that exist afterwards and cannot be drawn again. Empty if marks may overlap.
    pub standing: Parts,
    /// The parts that depend on a covered part, such as the blocks above it.
    pub bears: Parts,
}

impl Placement {
    /// Whether `next` can be drawn right after this placement. If `next` rests on this one, it may
    /// also need parts that can be drawn before both.
    #[inline]
    pub fn allows(&self, next: &Self) -> bool {
        let can_precede =
            |((needs, standing), bears): ((&u64, &u64), &u64)| needs & !standing & bears == 0;
        next.covered.is_disjoint(&self.standing)
            && (next.needs.is_subset(&self.standing)
                || (!next.needs.is_disjoint(&self.covered)
                    && next
                        .needs
                        .0
                        .iter()
                        .zip(&self.standing.0)
                        .zip(&self.bears.0)
                        .all(can_precede)))
    }

    /// Adds `next`, which this must [allow](Self::allows).
    #[inline]
    pub fn extend(&mut self, next: &Self) {
        self.covered.extend(&next.covered);
        if !self.standing.0.is_empty() {
            self.standing.extend(&next.covered);
            self.standing.extend(&next.needs);
            self.bears.extend(&next.bears);
            self.needs.extend(&next.needs);
            self.needs.remove(&self.covered);
        }
    }

    /// The memory used, including the heap.
    pub fn bytes(&self) -> usize {
        let spilled =
            [&self.covered, &self.needs, &self.standing, &self.bears].map(|parts| &parts.0);
        size_of::<Self>()
            + spilled.iter().filter(|w| w.spilled()).map(|w| 16 + 8 * w.len()).sum::<usize>()
    }
}

/// A bit set of a target's parts. The default is empty, and has no room for any part.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Parts(SmallVec<[u64; 2]>);

impl Clone for Parts {
    // A `SmallVec` would clone word by word.
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Parts {
    /// The empty set, with room for the parts below `count`.
    pub fn none(count: usize) -> Self {
        Self(SmallVec::from_elem(0, count.div_ceil(64)))
    }

    /// Adds `part`.
    #[inline]
    pub fn insert(&mut self, part: usize) {
        self.0[part / 64] |= 1 << (part % 64);
    }

    /// Adds all of `other`.
    #[inline]
    pub fn extend(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    /// Removes all of `other`.
    pub fn remove(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own &= !other);
    }

    /// Whether the set is empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    /// The size of the set.
    #[inline]
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The size of the union with `other`.
    #[inline]
    pub fn count_with(&self, other: &Self) -> usize {
        self.0.iter().zip(&other.0).map(|(own, other)| (own | other).count_ones() as usize).sum()
    }

    #[inline]
    fn is_disjoint(&self, other: &Self) -> bool {
        other.0.iter().zip(&self.0).all(|(other, own)| own & other == 0)
    }

    /// Whether every part in this set is in `other`.
    #[inline]
    pub fn is_subset(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own & !other == 0)
    }
}

impl dyn Canvas {
    /// The target of a task's `output`, or why there is none.
    pub fn target_of(&self, output: &Json) -> Result<Box<dyn Target>, String> {
        self.target(&self.read(output)?)
    }
}
