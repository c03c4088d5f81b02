//! The pieces that have the size of the outputs, as sets of cells: where each is right, and where
//! each condition on it holds.

use dreamcoder_language::assembly::Found;
use dreamcoder_language::{Grid, fingerprint};
use foldhash::{HashMap, HashSet};

use super::bits::{count, select};
use super::writer::{Code, Writer};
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
    /// All cells, those of each example, and those that should have each colour.
    pub all: Vec<u64>,
    pub cases: Vec<Vec<u64>>,
    pub colors: Vec<Vec<u64>>,
    pieces: Vec<Code>,
    seen: HashSet<u64>,
    pub conditions: Vec<CellCondition>,
    pub holds: Vec<u64>,
    known: HashMap<u64, usize>,
    pub sources: Vec<CopySource>,
    pub right: Vec<u64>,
}

#[derive(Clone, Copy)]
pub struct CellCondition {
    piece: usize,
    test: CellTest,
    pub nats: f64,
}

#[derive(Clone, Copy)]
enum CellTest {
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
    pub fn new(outputs: &[Grid]) -> Self {
        let cells: Vec<u8> = outputs.iter().flat_map(|output| &output.cells).copied().collect();
        let owners: Vec<u8> = (0..)
            .zip(outputs)
            .flat_map(|(case, output)| std::iter::repeat_n(case, output.cells.len()))
            .collect();
        Self {
            sizes: outputs.iter().map(Grid::size).collect(),
            examples: outputs.len(),
            words: cells.len().div_ceil(64),
            all: select(&cells, |_| true).collect(),
            cases: (0..outputs.len() as u8)
                .map(|case| select(&owners, move |owner| owner == case).collect())
                .collect(),
            colors: (0..Grid::COLORS as u8)
                .map(|color| select(&cells, move |cell| cell == color).collect())
                .collect(),
            outputs: cells,
            pieces: Vec::new(),
            seen: HashSet::default(),
            conditions: Vec::new(),
            holds: Vec::new(),
            known: HashMap::default(),
            sources: Vec::new(),
            right: Vec::new(),
        }
    }

    /// Whether a column has the sizes of the outputs, and of the pieces so far.
    pub fn fits(&self, grids: &[&Grid]) -> bool {
        grids.iter().zip(&self.sizes).all(|(grid, size)| grid.size() == *size)
            && self.holds.len() < MAX_WORDS
    }

    /// Returns whether the piece is new.
    pub fn add_grids(
        &mut self,
        code: &Code,
        grids: &[&Grid],
        writer: &Writer<'_>,
        found: &mut Found,
    ) -> bool {
        let Some(cells) = self.begin(code, grids, 0, found) else { return false };
        let same: Vec<u8> = cells.iter().zip(&self.outputs).map(|(a, b)| a ^ b).collect();
        self.right.extend(select(&same, |difference| difference == 0));
        let backgrounds = grids.iter().take(self.examples).flat_map(|grid| {
            let background = grid.background();
            grid.cells.iter().map(move |cell| cell ^ background)
        });
        let ink = self.add_condition(
            CellTest::Ink,
            writer.price("ink"),
            select(&backgrounds.collect::<Vec<_>>(), |cell| cell != 0),
        );
        self.sources.push(CopySource { code: code.clone(), ink });
        let palette = cells.iter().fold(0u16, |bits, color| bits | 1 << color);
        for color in (0..Grid::COLORS as u8).filter(|color| palette >> color & 1 == 1) {
            let nats = writer.price("is") + writer.price(COLORS[usize::from(color)]);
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
        writer: &Writer<'_>,
        found: &mut Found,
    ) {
        let Some(cells) = self.begin(code, fields, 1, found) else { return };
        let numbers = cells.iter().fold(0u16, |bits, &number| bits | 1 << number.min(15));
        let [equals, exceeds] =
            ["equals", "exceeds"].map(|name| writer.price(name) + writer.price("1"));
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

    pub fn holds(&self, condition: usize) -> &[u64] {
        &self.holds[condition * self.words..][..self.words]
    }

    pub fn right(&self, source: usize) -> &[u64] {
        &self.right[source * self.words..][..self.words]
    }

    pub fn write(&self, condition: usize, writer: &Writer<'_>) -> Code {
        let CellCondition { piece, test, .. } = self.conditions[condition];
        let piece = self.pieces[piece].clone();
        match test {
            CellTest::Ink => writer.call("ink", [piece]),
            CellTest::Is(color) => writer.call("is", [writer.color(color), piece]),
            CellTest::Equals(number) => {
                writer.call("equals", [writer.number(number.into()), piece])
            }
            CellTest::Exceeds(number) => {
                writer.call("exceeds", [writer.number(number.into()), piece])
            }
        }
    }

    /// The cells of a piece on the examples, unless one of its `kind` had the same.
    fn begin(
        &mut self,
        code: &Code,
        grids: &[&Grid],
        kind: u8,
        found: &mut Found,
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
        let (start, piece, next) = (self.holds.len(), self.pieces.len() - 1, self.conditions.len());
        let condition = CellCondition { piece, test, nats: nats + self.pieces[piece].nats };
        self.holds.extend(set);
        let set = &self.holds[start..];
        let position = (count(set) > 0 && set != self.all)
            .then(|| *self.known.entry(fingerprint(set)).or_insert(next));
        if position == Some(next) {
            self.conditions.push(condition);
            return position;
        }
        self.holds.truncate(start);
        let known = &mut self.conditions[position?];
        *known = if condition.nats < known.nats { condition } else { *known };
        position
    }
}
