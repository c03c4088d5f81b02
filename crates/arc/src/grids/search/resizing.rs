//! Making grids of the predicted sizes, from pieces of other sizes or from numbers.

use std::sync::Arc;

use dreamcoder_language::Deadline;
use dreamcoder_search::Code;

use super::state::{GridPiece, SearchState};
use crate::Grid;
use crate::grids::ops::resize;
use crate::grids::search::Proposals;

impl SearchState {
    /// Brings more pieces to each predicted size.
    pub fn resize(&mut self, work: u64, deadline: &Deadline, found: &mut Proposals) {
        let predictions = self.sizes.predictions(&self.costs, found);
        for ([width, height], sizes) in &predictions {
            let limit = found.work + work / predictions.len() as u64;
            let slot =
                self.resized.iter().position(|known| known.0 == *sizes).unwrap_or_else(|| {
                    self.resized.push((sizes.clone(), 0));
                    self.resized.len() - 1
                });
            let cells = sizes.iter().map(|[width, height]| width * height).sum::<usize>();
            while let Some(piece) = self
                .misfits
                .get(self.resized[slot].1)
                .filter(|_| found.work < limit && !deadline.has_passed())
                .cloned()
            {
                self.resized[slot].1 += 1;
                let own: usize = piece.grids.iter().map(|grid| grid.cells.len()).sum();
                for (name, resize) in resize::RESIZINGS {
                    let grids = piece
                        .grids
                        .iter()
                        .zip(sizes)
                        .map(|(grid, &size)| resize(size, grid).map(Arc::new));
                    found.work += 1_000 + 3 * (cells + own) as u64;
                    if let Some(grids) = grids.collect() {
                        let code = self.costs.call(name, &[width, height, &piece.code]);
                        self.add_grids(GridPiece { code, grids }, found);
                    }
                }
            }
            self.try_gauge([width, height], found);
        }
    }

    /// Where each output starts with cells of one colour and goes on in black.
    fn try_gauge(&mut self, [width, height]: [&Code; 2], found: &mut Proposals) -> Option<()> {
        let ink = |output: &Grid| {
            output.cells.iter().take_while(|&&cell| cell == output.cells[0] && cell != 0).count()
        };
        let counts: Vec<_> = self.outputs.iter().map(ink).collect();
        self.outputs
            .iter()
            .zip(&counts)
            .all(|(output, &count)| output.cells[count..].iter().all(|&cell| cell == 0))
            .then_some(())?;
        let is_right = |colors: &[u8]| {
            self.outputs
                .iter()
                .zip(colors)
                .all(|(output, color)| [0, *color].contains(&output.cells[0]))
        };
        let (color, _) = self.colors.iter().find(|known| is_right(&known.1))?;
        let count = self.sizes.cheapest(&counts, &self.costs).into_iter().next()?.0;
        self.propose(self.costs.call("gauge", &[width, height, &count, color]), 0.0, found);
        Some(())
    }
}
