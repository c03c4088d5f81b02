//! A tower as a search target: its blocks, which support which, and where other blocks fit.

use crate::drawing::{Mark, Parts, Placement, Pose, Target};
use foldhash::HashMap;

use super::hand::{SIZES, Skyline};
use crate::drawing::marks::span;

type Block = [i64; 4];

pub struct Building {
    /// Centred and sorted.
    blocks: Vec<Block>,
    numbers: HashMap<Block, usize>,
    surroundings: Vec<Surroundings>,
}

/// The blocks related to one block.
struct Surroundings {
    /// The blocks below it, and above it, that overlap it horizontally.
    under: Parts,
    over: Parts,
    /// The blocks whose tops are no higher than its bottom.
    lower: Parts,
}

impl Building {
    /// Fails, with the reason, if the blocks cannot come to rest like this.
    pub fn of(marks: &[Mark]) -> Result<Self, String> {
        if marks.is_empty() {
            return Err("the tower is blank: it has no blocks".into());
        }
        let mut rising: Vec<(usize, &Mark)> = (1..).zip(marks).collect();
        rising.sort_by(|a, b| (2.0 * a.1[1] - a.1[3]).total_cmp(&(2.0 * b.1[1] - b.1[3])));
        let mut skyline = Skyline::default();
        for (number, &[x, y, width, height]) in rising {
            let problem = if !SIZES.contains(&[width, height]) {
                format!("is {width} by {height}, and the hand has only 2 by 6 and 6 by 2")
            } else if (x - marks[0][0]).fract() != 0.0 {
                "is no whole number of units from block 1".into()
            } else {
                match skyline.drop(x - marks[0][0], [width, height])[1] {
                    rest if rest == y => continue,
                    rest if rest < y => "floats in the air".into(),
                    _ if y < height / 2.0 => "is below the floor".into(),
                    _ => "overlaps another".into(),
                }
            };
            return Err(format!("the tower is physically impossible: block {number} {problem}"));
        }
        let blocks = standard(marks);
        let select = |keep: &dyn Fn(&Block) -> bool| {
            let mut parts = Parts::none(blocks.len());
            (0..blocks.len())
                .filter(|&other| keep(&blocks[other]))
                .for_each(|other| parts.insert(other));
            parts
        };
        let is_lower = |a: &Block, b: &Block| a[1] + a[3] / 2 <= b[1] - b[3] / 2;
        let is_under =
            |a: &Block, b: &Block| is_lower(a, b) && 2 * (a[0] - b[0]).abs() < a[2] + b[2];
        let surroundings = blocks.iter().map(|block| Surroundings {
            under: select(&|other| is_under(other, block)),
            over: select(&|other| is_under(block, other)),
            lower: select(&|other| is_lower(other, block)),
        });
        let surroundings = surroundings.collect();
        Ok(Self { numbers: blocks.iter().copied().zip(0..).collect(), blocks, surroundings })
    }

    /// The placement that maps `blocks[0]` to the target's block `anchor`, mirrored if `way` is -1.
    fn anchored(&self, blocks: &[Block], anchor: usize, way: i64) -> Option<Placement> {
        let [x, y] =
            [self.blocks[anchor][0] - way * blocks[0][0], self.blocks[anchor][1] - blocks[0][1]];
        let [mut covered, mut needs, mut bears] = [(); 3].map(|()| Parts::none(self.parts()));
        for block in blocks {
            let number =
                *self.numbers.get(&[x + way * block[0], y + block[1], block[2], block[3]])?;
            covered.insert(number);
            needs.extend(&self.surroundings[number].under);
            bears.extend(&self.surroundings[number].over);
        }
        let mut standing = self.surroundings[anchor].lower.clone();
        [&covered, &needs].into_iter().for_each(|parts| standing.extend(parts));
        needs.remove(&covered);
        let pose = Pose { position: [x as f64, 0.0], heading: [way as f64, 0.0] };
        Some(Placement { pose, covered, needs, standing, bears })
    }
}

impl Target for Building {
    fn parts(&self) -> usize {
        self.blocks.len()
    }

    /// Places the blocks as a rigid group, arranged as they land on an empty floor, at any height.
    fn place(&self, marks: &[Mark]) -> Vec<Placement> {
        if !(1..=self.parts()).contains(&marks.len()) {
            return Vec::new();
        }
        let blocks: Vec<_> = marks.iter().map(|mark| mark.map(|x| x as i64)).collect();
        let anchors = (0..self.parts()).filter(|&anchor| self.blocks[anchor][2] == blocks[0][2]);
        let options = anchors.flat_map(|anchor| [(anchor, 1), (anchor, -1)]);
        options.filter_map(|(anchor, way)| self.anchored(&blocks, anchor, way)).collect()
    }

    fn is_made_by(&self, marks: &[Mark]) -> bool {
        marks.len() == self.parts() && standard(marks) == self.blocks
    }
}

/// The canonical form of a tower, as in task files: centred and sorted.
pub fn standard(marks: &[Mark]) -> Vec<Block> {
    let [low, high] = span(marks.iter().map(|mark| mark[0]));
    let middle = low + ((high - low) / 2.0).floor();
    let mut blocks: Vec<_> = marks
        .iter()
        .map(|&[x, y, width, height]| [x - middle, y, width, height].map(|x| x as i64))
        .collect();
    blocks.sort_unstable();
    blocks
}
