//! The type `grid`: a small picture in ten colours.

use dreamcoder_language::eval::{JsonForm, Opaque};
use dreamcoder_language::{Json, Type};

/// A rectangle of cells, none of its sides empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// The colours, by rows from the top.
    pub cells: Vec<u8>,
}

impl Grid {
    /// The most cells along a side.
    pub const MAX_SIDE: usize = 100;
    /// The number of colours. Every cell is below this.
    pub const COLORS: usize = 10;

    /// The type `grid`.
    #[doc(hidden)]
    pub fn ty() -> Type {
        Type::named(Self::NAME, Vec::new())
    }

    /// The grid with `cell(x, y)` in each cell, unless a side is empty or too long.
    #[inline]
    pub fn from_fn(
        width: usize,
        height: usize,
        mut cell: impl FnMut(usize, usize) -> u8,
    ) -> Option<Self> {
        [width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)).then(|| {
            let mut cells = Vec::with_capacity(width * height);
            (0..height).for_each(|y| cells.extend((0..width).map(|x| cell(x, y))));
            Self { width, height, cells }
        })
    }

    /// The cell in column `x` of row `y`.
    #[inline]
    pub fn at(&self, x: usize, y: usize) -> u8 {
        self.cells[y * self.width + x]
    }

    /// The width and the height.
    #[inline]
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// The rows, from the top.
    #[doc(hidden)]
    pub fn rows(&self) -> std::slice::ChunksExact<'_, u8> {
        self.cells.chunks_exact(self.width)
    }

    /// Parses an array of rows, or says how it is malformed.
    #[doc(hidden)]
    pub fn read(json: &Json) -> Result<Self, String> {
        let rows = json.as_array().ok_or("expected a grid: an array of rows of numbers")?;
        let (mut width, mut cells) = (None, Vec::new());
        for (number, row) in (1..).zip(rows) {
            let row = row
                .as_array()
                .ok_or_else(|| format!("row {number} of the grid is not an array"))?;
            if let first = *width.get_or_insert(row.len())
                && first != row.len()
            {
                let own = row.len();
                return Err(format!(
                    "the grid is ragged: row {number} has {own} cell(s), and row 1 has {first}"
                ));
            }
            for cell in row {
                let color = cell
                    .as_f64()
                    .filter(|x| x.fract() == 0.0 && (0.0..Self::COLORS as f64).contains(x));
                cells.push(color.ok_or_else(|| {
                    format!("row {number} has {cell}, which is no colour from 0 to 9")
                })? as u8);
            }
        }
        let (width, height, most) = (width.unwrap_or(0), rows.len(), Self::MAX_SIDE);
        match width.max(height) {
            _ if cells.is_empty() => Err("the grid is empty".into()),
            side if side > most => {
                Err(format!("the grid is {width} by {height}, and the limit is {most} by {most}"))
            }
            _ => Ok(Self { width, height, cells }),
        }
    }

    /// As an array of rows.
    #[doc(hidden)]
    pub fn to_json(&self) -> Json {
        self.rows().collect()
    }
}

impl Opaque for Grid {
    const NAME: &str = "grid";
    const JSON: Option<JsonForm<Self>> = Some(JsonForm { read: Self::read, write: Self::to_json });

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.cells.capacity()
    }
}
