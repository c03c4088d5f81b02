//! The pieces that have the size of the outputs, as sets of cells: where each is right, and where
//! each condition on it holds.

use dreamcoder_language::fingerprint;
use dreamcoder_search::decision_list::{PricedSets, count};
use dreamcoder_search::{Code, Costs};
use foldhash::{HashMap, HashSet};

use super::{Proposals, color_code, number_code};
use crate::Grid;
use crate::grids::cells::Cells;
use crate::grids::primitives::{COLORS, LARGEST};

/// The words that the conditions may take in all.
const MAX_WORDS: usize = 8_000_000;

pub struct CellSets {
    /// The cells of all outputs, one after another.
    outputs: Vec<u8>,
    /// The sizes of the outputs, and then those that the first piece has on the test inputs.
    sizes: Vec<[usize; 2]>,
    examples: usize,
    pub words: usize,
    /// All cells, and those of each example.
    pub all: Vec<u64>,
    pub cases: Vec<Vec<u64>>,
    pieces: Vec<Code>,
    seen: HashSet<u64>,
    /// The piece that each condition tests, and how.
    conditions: Vec<(usize, CellTest)>,
    pub holds: PricedSets,
    known: HashMap<u64, usize>,
    /// Where each action is right: painting each colour, and then copying from each source.
    pub right: PricedSets,
    pub sources: Vec<CopySource>,
}

#[derive(Clone, Copy)]
enum CellTest {
    /// The piece is a mask.
    Holds,
    Ink,
    Is(u8),
    Equals(u8),
    Exceeds(u8),
}

/// A piece that cells can be copied from.
pub struct CopySource {
    pub code: Code,
    /// The condition that holds where it has ink.
    pub ink: Option<usize>,
}

impl CellSets {
    pub fn new(outputs: &[Grid], costs: &Costs) -> Self {
        let cells: Vec<u8> = outputs.iter().flat_map(|output| &output.cells).copied().collect();
        let owners: Vec<u8> = (0..)
            .zip(outputs)
            .flat_map(|(case, output)| std::iter::repeat_n(case, output.cells.len()))
            .collect();
        let mut right = PricedSets::default();
        for color in 0..Grid::COLORS as u8 {
            let cost = costs.of("paint") + costs.of(COLORS[usize::from(color)]);
            right.push(select(&cells, move |cell| cell == color), cost);
        }
        Self {
            sizes: outputs.iter().map(Grid::size).collect(),
            examples: outputs.len(),
            words: cells.len().div_ceil(64),
            all: select(&cells, |_| true).collect(),
            cases: (0..outputs.len() as u8)
                .map(|case| select(&owners, move |owner| owner == case).collect())
                .collect(),
            outputs: cells,
            pieces: Vec::new(),
            seen: HashSet::default(),
            conditions: Vec::new(),
            holds: PricedSets::default(),
            known: HashMap::default(),
            sources: Vec::new(),
            right,
        }
    }

    /// Whether a column has the sizes of the outputs, and of the pieces so far.
    pub fn fits(&self, grids: &[&Grid]) -> bool {
        grids.iter().zip(&self.sizes).all(|(grid, size)| grid.size() == *size)
            && self.conditions.len() * self.words < MAX_WORDS
    }

    /// Returns whether the piece is new.
    pub fn add_grids(
        &mut self,
        code: &Code,
        grids: &[&Grid],
        costs: &Costs,
        found: &mut Proposals,
    ) -> bool {
        let Some(cells) = self.begin(code, grids, 0, found) else { return false };
        let same: Vec<u8> = cells.iter().zip(&self.outputs).map(|(a, b)| a ^ b).collect();
        self.right.push(select(&same, |difference| difference == 0), costs.of("copy") + code.cost);
        let backgrounds = grids.iter().take(self.examples).flat_map(|grid| {
            let background = grid.background();
            grid.cells.iter().map(move |cell| cell ^ background)
        });
        let ink = self.add_condition(
            CellTest::Ink,
            costs.of("ink"),
            select(&backgrounds.collect::<Vec<_>>(), |cell| cell != 0),
        );
        self.sources.push(CopySource { code: code.clone(), ink });
        let palette = cells.iter().fold(0u16, |bits, color| bits | 1 << color);
        for color in (0..Grid::COLORS as u8).filter(|color| palette >> color & 1 == 1) {
            let nats = costs.of("is") + costs.of(COLORS[usize::from(color)]);
            self.add_condition(
                CellTest::Is(color),
                nats,
                select(&cells, move |cell| cell == color),
            );
        }
        true
    }

    pub fn add_field(
        &mut self,
        code: &Code,
        fields: &[&Grid],
        costs: &Costs,
        found: &mut Proposals,
    ) {
        let Some(cells) = self.begin(code, fields, 1, found) else { return };
        let numbers = cells.iter().fold(0u16, |bits, &number| bits | 1 << number.min(15));
        let [equals, exceeds] = ["equals", "exceeds"].map(|name| costs.of(name) + costs.of("1"));
        for number in (0..=LARGEST as u8).filter(|number| numbers >> number & 1 == 1) {
            self.add_condition(
                CellTest::Equals(number),
                equals,
                select(&cells, move |cell| cell == number),
            );
            if number <= 5 {
                self.add_condition(
                    CellTest::Exceeds(number),
                    exceeds,
                    select(&cells, move |cell| cell > number),
                );
            }
        }
    }

    pub fn add_mask(&mut self, code: &Code, masks: &[&Grid], found: &mut Proposals) {
        if let Some(cells) = self.begin(code, masks, 2, found) {
            self.add_condition(CellTest::Holds, 0.0, select(&cells, |cell| cell == 1));
        }
    }

    /// The mask of a condition.
    pub fn write(&self, condition: usize, costs: &Costs) -> Code {
        let (piece, test) = self.conditions[condition];
        let piece = &self.pieces[piece];
        match test {
            CellTest::Holds => piece.clone(),
            CellTest::Ink => costs.call("ink", &[piece]),
            CellTest::Is(color) => costs.call("is", &[&color_code(costs, color), piece]),
            CellTest::Equals(number) => {
                costs.call("equals", &[&number_code(costs, number.into()), piece])
            }
            CellTest::Exceeds(number) => {
                costs.call("exceeds", &[&number_code(costs, number.into()), piece])
            }
        }
    }

    /// The cells of a piece on the examples, unless one of its `kind` had the same.
    fn begin(
        &mut self,
        code: &Code,
        grids: &[&Grid],
        kind: u8,
        found: &mut Proposals,
    ) -> Option<Vec<u8>> {
        self.sizes = grids.iter().map(|grid| grid.size()).collect();
        let cells = grids
            .iter()
            .take(self.examples)
            .map(|grid| &grid.cells[..])
            .collect::<Vec<_>>()
            .concat();
        found.work += 1_500 + 4 * cells.len() as u64;
        self.seen.insert(fingerprint((kind, &cells))).then_some(())?;
        found.bytes += 500 + 80 * self.words;
        self.pieces.push(code.clone());
        Some(cells)
    }

    /// A condition on the last piece. Of those that hold in the same cells, the cheapest stays.
    fn add_condition(
        &mut self,
        test: CellTest,
        nats: f64,
        set: impl Iterator<Item = u64>,
    ) -> Option<usize> {
        let (set, piece) = (Vec::from_iter(set), self.pieces.len() - 1);
        if count(&set) == 0 || set == self.all {
            return None;
        }
        let (cost, next) = (nats + self.pieces[piece].cost, self.conditions.len());
        let position = *self.known.entry(fingerprint(&set)).or_insert(next);
        if position == next {
            self.conditions.push((piece, test));
            self.holds.push(set, cost);
        } else if cost < self.holds.costs[position] {
            (self.conditions[position], self.holds.costs[position]) = ((piece, test), cost);
        }
        Some(position)
    }
}

/// The set of those `cells` for which `holds` is true.
#[inline]
fn select(cells: &[u8], holds: impl Fn(u8) -> bool) -> impl Iterator<Item = u64> {
    cells.chunks(64).map(move |chunk| {
        let mut flags = [0u8; 64];
        flags.iter_mut().zip(chunk).for_each(|(flag, &cell)| *flag = holds(cell).into());
        // The product gathers the low bit of each byte into the highest byte.
        let bytes = flags
            .as_chunks::<8>()
            .0
            .iter()
            .map(|&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56);
        bytes.enumerate().fold(0, |word, (at, byte)| word | byte << (8 * at))
    })
}

#[test]
fn a_selection_has_a_bit_for_each_cell() {
    for length in [1, 63, 64, 65, 1_000] {
        let cells = Vec::from_iter((0..length).map(|at| fingerprint(at) as u8));
        let odd: Vec<_> = select(&cells, |cell| cell % 2 == 1).collect();
        assert!((0..length).all(|at| (odd[at / 64] >> (at % 64) & 1) as u8 == cells[at] % 2));
    }
}
