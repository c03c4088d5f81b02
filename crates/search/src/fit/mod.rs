//! Fitting the real parameters of a program to a task, by Levenberg-Marquardt from a few starts.
//!
//! A search fits thousands of tiny problems a second, so this allocates nothing per step and
//! evaluates whole columns, which a general solver would not.

mod descent;
mod redundancy;
mod starts;

pub use descent::Clip;

use dreamcoder_language::eval::{LANES, Limits, Node};
use dreamcoder_language::{Library, Likelihood, Machine, Task, Term, Value};
use smallvec::SmallVec;

use crate::bank::plan::ColumnPlan;
use crate::verifier::{FUEL_WORK, load};

/// The fit sees this many examples. The verifier then sees all.
const MAX_ROWS: usize = 256;
/// If the median output magnitude is in this range, the fit is not rescaled.
const USUAL_SIZES: std::ops::Range<f64> = 0.1..10.0;

type Parameters = SmallVec<[f64; 6]>;

/// Fits programs to the examples of one task.
pub struct Fitter<'a> {
    library: &'a Library,
    machine: Machine<'a>,
    /// A column for each input.
    inputs: Vec<Vec<Value>>,
    outputs: Vec<Value>,
    /// The reals in the outputs, in order.
    wanted: Vec<f64>,
    /// The scale of the outputs, by which starting points and distances are scaled.
    unit: f64,
    columns: Vec<Value>,
    scratch: Vec<Value>,
    /// The work that has not been charged yet.
    pub(crate) work: u64,
}

/// A program as a function of its parameters and then its inputs.
struct Curve {
    plan: Option<ColumnPlan>,
    node: Node,
    parameters: usize,
}

impl<'a> Fitter<'a> {
    /// A fitter for a `task` that has examples, whose outputs are reals or lists of them.
    pub fn new(task: &Task, library: &'a Library, limits: Limits) -> Self {
        let mut machine = Machine::new(library, limits);
        let rows = (0..task.examples.len()).step_by(task.examples.len().div_ceil(MAX_ROWS));
        let (rows, outputs): (Vec<_>, Vec<_>) =
            rows.map(|row| load(task, row, &mut machine)).unzip();
        let width = rows.len().next_multiple_of(LANES);
        let column =
            |input: usize| (0..width).map(|row| rows[row.min(rows.len() - 1)][input]).collect();
        let mut wanted = Vec::new();
        outputs.iter().for_each(|&output| {
            _ = machine.heap.pair_reals(output, output, &mut |number, _| wanted.push(number))
        });
        Self {
            library,
            inputs: (0..task.request.arity()).map(column).collect(),
            machine,
            outputs,
            wanted,
            unit: 1.0,
            columns: Vec::new(),
            scratch: Vec::new(),
            work: 0,
        }
    }

    /// Under a relative `likelihood`, scales the fit to the median output, if that is far from 1.
    pub(crate) fn for_likelihood(mut self, likelihood: &Likelihood) -> Self {
        let mut sizes: Vec<_> = self.wanted.iter().map(|y| y.abs()).filter(|&y| y > 0.0).collect();
        sizes.sort_by(f64::total_cmp);
        if let (Likelihood::Relative(_), Some(median)) = (likelihood, sizes.get(sizes.len() / 2))
            && !USUAL_SIZES.contains(median)
        {
            self.unit = *median;
        }
        self
    }

    fn with_curve<T>(&mut self, program: &Term, work: impl FnOnce(&mut Self, &Curve) -> T) -> T {
        let parameters = program.holes();
        let mut left = parameters as u32;
        let open = program.map_holes(|_, depth| {
            left -= 1;
            Term::Variable(depth + left)
        });
        self.with_function(&open.under_lambdas(parameters), parameters, work)
    }

    fn with_function<T>(
        &mut self,
        function: &Term,
        parameters: usize,
        work: impl FnOnce(&mut Self, &Curve) -> T,
    ) -> T {
        let mark = self.machine.mark();
        let curve = Curve {
            plan: ColumnPlan::of_function(function, self.library),
            node: self.machine.compile(function),
            parameters,
        };
        self.work += 500 * function.size() as u64;
        let result = work(self, &curve);
        self.machine.release(mark);
        result
    }

    /// Writes the reals of all results to `into`, with infinities where evaluation fails.
    fn evaluate(&mut self, curve: &Curve, parameters: &[f64], into: &mut Vec<f64>) {
        into.clear();
        let (rows, width) = (self.outputs.len(), self.outputs.len().next_multiple_of(LANES));
        if let Some(plan) = curve.plan.as_ref().filter(|_| !self.outputs[0].is_list()) {
            self.columns.clear();
            parameters.iter().chain(&[0.0]).for_each(|&number| {
                self.columns.resize(self.columns.len() + width, Value::real(number))
            });
            let (constant, results) = self.columns.split_at_mut(parameters.len() * width);
            let arguments: SmallVec<[&[Value]; 8]> =
                constant.chunks(width).chain(self.inputs.iter().map(Vec::as_slice)).collect();
            let cells = self.machine.heap.cells();
            plan.run(&mut self.machine, &arguments, results, &mut self.scratch);
            self.machine.heap.truncate(cells);
            into.extend(
                results[..rows]
                    .iter()
                    .map(|result| if result.is_error() { f64::INFINITY } else { result.as_real() }),
            );
            self.work += (3 * width + plan.len() * (20 + width / 2)) as u64;
            return;
        }
        for (row, &output) in self.outputs.iter().enumerate() {
            let arguments = parameters
                .iter()
                .map(|&number| Value::real(number))
                .chain(self.inputs.iter().map(|column| column[row]));
            let (cells, burnt) = (self.machine.heap.cells(), self.machine.burnt());
            let result = self.machine.run(curve.node, &arguments.collect::<SmallVec<[Value; 8]>>());
            let fits =
                self.machine.heap.pair_reals(result, output, &mut |number, _| into.push(number));
            self.machine.heap.truncate(cells);
            self.work += FUEL_WORK * (2 + self.machine.burnt() - burnt);
            if !fits {
                into.clear();
                return into.resize(self.wanted.len(), f64::INFINITY);
            }
        }
    }
}

/// The dot product, in four partial sums so that it vectorises.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let sums = a
        .iter()
        .zip(b)
        .fold([0.0; 4], |sums, (a, b)| std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
