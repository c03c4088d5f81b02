//! Programs that leave marks with a moving cursor, such as drawings and buildings.
//!
//! A part of such a program is a value: its marks relative to where it starts, and where it ends.
//! That lets the search find where a part fits the target, and join parts without running them.

use dreamcoder_language::{Json, Type, Value};
use smallvec::SmallVec;

/// The meaning of programs that draw.
///
/// They take no inputs and are written with a continuation. Their
/// result is a flat list of numbers, the commands. What a command does must not depend on where the
/// cursor is.
pub trait Canvas: Send + Sync {
    /// The type of every program.
    fn request(&self) -> Type;

    /// Carries out `commands` from the origin.
    fn trace(&self, commands: &mut dyn Iterator<Item = Value>) -> Figure;

    /// Whether `mark` shows.
    fn is_visible(&self, _mark: &Mark) -> bool {
        true
    }

    /// What the primitive of this name does with its body, if it is one of the usual things. The
    /// search then works out where it can be used, instead of trying it everywhere.
    fn role(&self, _primitive: &str) -> Option<Role> {
        None
    }

    /// What `marks` look like as a task's output; `None` if they do not fit on the canvas.
    fn write(&self, marks: &[Mark]) -> Option<Json>;

    /// The marks of a task's output, or what is wrong with its form.
    fn read(&self, output: &Json) -> Result<Vec<Mark>, String>;

    /// Readies what [`Self::read`] gave to be searched for, or says why no program can make it.
    fn target(&self, marks: &[Mark]) -> Result<Box<dyn Target>, String>;
}

/// What a primitive does with a body, before it goes on with the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It takes a count, and runs the body for each number below that.
    Repeat,
    /// It runs the body, and puts the cursor back.
    Restore,
    /// It runs the body without making marks.
    Hide,
}

/// What a program must draw, divided into numbered parts.
pub trait Target {
    /// The number of parts.
    fn parts(&self) -> usize;

    /// The ways in which visible, traced `marks` fit into it. They only steer the search.
    fn place(&self, marks: &[Mark]) -> Vec<Placement>;

    /// Whether the traced `marks` of a whole program make it.
    fn is_made_by(&self, marks: &[Mark]) -> bool;
}

/// Four numbers, such as the ends of a line or the centre and size of a block.
pub type Mark = [f64; 4];

/// What some commands do.
#[derive(Clone, Debug, Default)]
pub struct Figure {
    /// In the order that they are made.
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
    /// Where a `point` that is given relative to this pose lies.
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
    /// The parts that the marks make.
    pub covered: Parts,
    /// The other parts that must be there before.
    pub needs: Parts,
    /// The parts that are there afterwards and cannot be made again. Empty where marks may overlap.
    pub standing: Parts,
    /// The parts that need one of the covered.
    pub bears: Parts,
}

impl Placement {
    /// Whether `next` can be made right after this. If it rests on this, it may also need parts that
    /// can be made before both.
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

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let spilled =
            [&self.covered, &self.needs, &self.standing, &self.bears].map(|parts| &parts.0);
        size_of::<Self>()
            + spilled.iter().filter(|w| w.spilled()).map(|w| 16 + 8 * w.len()).sum::<usize>()
    }
}

/// A set of a target's parts. The default is empty, and cannot grow.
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

    /// Whether it has none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    /// How many it has.
    #[inline]
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// How many it has together with `other`.
    #[inline]
    pub fn count_with(&self, other: &Self) -> usize {
        self.0.iter().zip(&other.0).map(|(own, other)| (own | other).count_ones() as usize).sum()
    }

    #[inline]
    fn is_disjoint(&self, other: &Self) -> bool {
        other.0.iter().zip(&self.0).all(|(other, own)| own & other == 0)
    }

    /// Whether `other` has all of these.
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
