//! Predicting the size of the output from numbers that programs give.

use dreamcoder_search::{Code, Costs};

use crate::Grid;
use crate::grids::search::{Proposals, number_code};

/// How many numbers are kept, and how many of those are tried with each other.
const MAX_NUMBERS: usize = 2_000;
const PAIRED: usize = 30;
/// A constant that fits the examples is often an accident of their all having one size.
const CONSTANT_NATS: f64 = 1.0;

/// A program for a number, with its values on the examples and the test inputs.
type SizeProgram = (Code, Vec<usize>);

type SizeOperation = fn(usize, usize) -> usize;

pub struct Sizes {
    /// The widths and the heights of the outputs.
    wanted: [Vec<usize>; 2],
    numbers: Vec<SizeProgram>,
}

impl Sizes {
    pub fn new(outputs: &[Grid]) -> Self {
        Self {
            wanted: [0, 1].map(|axis| outputs.iter().map(|output| output.size()[axis]).collect()),
            numbers: Vec::new(),
        }
    }

    pub fn add(&mut self, code: Code, values: Vec<usize>) {
        if self.numbers.len() < MAX_NUMBERS {
            self.numbers.push((code, values));
        }
    }

    /// The likeliest programs for the width and the height that predict different sizes.
    pub fn predictions(
        &self,
        costs: &Costs,
        found: &mut Proposals,
    ) -> Vec<([Code; 2], Vec<[usize; 2]>)> {
        found.work += 100_000 + 100 * self.numbers.len() as u64;
        let [widths, heights] = self.wanted.each_ref().map(|wanted| self.cheapest(wanted, costs));
        let pair = |rank: usize| {
            let [(width, across), (height, down)] =
                [widths.get(rank).or(widths.first())?, heights.get(rank).or(heights.first())?];
            Some((
                [width.clone(), height.clone()],
                across.iter().zip(down).map(|(&x, &y)| [x, y]).collect(),
            ))
        };
        (0..widths.len().max(heights.len())).filter_map(pair).collect()
    }

    /// At most two programs that give the `wanted` numbers, and differ on the test inputs.
    pub fn cheapest(&self, wanted: &[usize], costs: &Costs) -> Vec<SizeProgram> {
        let (mut all, rows) = (Vec::new(), self.numbers.first().map_or(0, |number| number.1.len()));
        if wanted.iter().all(|&number| number == wanted[0]) && rows > 0 {
            let constant = number_code(costs, wanted[0]);
            all.push((
                CONSTANT_NATS + constant.cost.min(costs.of("1")),
                (constant, vec![wanted[0]; rows]),
            ));
        }
        let operations: [(_, SizeOperation); 2] = [("plus", |a, b| a + b), ("times", |a, b| a * b)];
        for (position, (code, values)) in self.numbers.iter().enumerate() {
            if values.starts_with(wanted) {
                all.push((code.cost, (code.clone(), values.clone())));
            }
            let partners =
                &self.numbers[..if position < 4 * PAIRED { PAIRED.min(position + 1) } else { 0 }];
            for ((other, others), (name, operation)) in
                partners.iter().flat_map(|partner| operations.map(|operation| (partner, operation)))
            {
                let results = values.iter().zip(others).map(|(&a, &b)| operation(a, b));
                if results.clone().take(wanted.len()).eq(wanted.iter().copied()) {
                    let code = costs.call(name, &[other, code]);
                    all.push((code.cost, (code, results.collect())));
                }
            }
        }
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut all = all.into_iter().map(|(_, measure)| measure);
        let best = all.next();
        let rival = all.find(|other| {
            best.as_ref().is_some_and(|best| best.1 != other.1 && other.0.cost < best.0.cost + 9.0)
        });
        best.into_iter().chain(rival).collect()
    }
}
