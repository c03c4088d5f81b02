//! Fitting the real parameters of a program to a task, by Levenberg-Marquardt from a few starts.
//!
//! A search fits thousands of tiny problems a second, so this allocates nothing per step and
//! evaluates whole columns, which a general solver would not.

use dreamcoder_language::eval::{LANES, Limits, Node};
use dreamcoder_language::{Library, Machine, Task, Term, Type, Value, random};
use rand::RngExt;
use smallvec::SmallVec;

use crate::fast::Plan;
use crate::judge::{FUEL_WORK, load};

/// The fit sees this many examples. The judge then sees all.
const MAX_ROWS: usize = 256;
const MAX_STARTS: usize = 16;
const START_RANGES: [f64; 3] = [5.0, 5.0, 15.0];
/// The starts end once this many have come within `SAME` of the least loss, or once a few have all
/// stayed above a chordal loss per value that is `HOPELESS`.
const ARRIVALS: usize = 3;
const SAME: f64 = 0.1;
const HOPELESS: f64 = 0.15;
const MAX_ITERATIONS: usize = 40;
/// A descent ends on a step that takes off less than this share of the loss.
const SLOW: f64 = 0.03;
/// Where the least loss itself is wanted, descents follow each other until they take off only this.
const SETTLED: f64 = 1e-4;
/// The starts then go on until there have been this many for each distinct loss that they end at.
const STARTS_PER_VALLEY: usize = 10;
/// A parameter is redundant if the others can mimic it up to this share of its effect.
const MIMICKED: f64 = 1e-6;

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
    columns: Vec<Value>,
    scratch: Vec<Value>,
    /// The work that has not been charged yet.
    pub(crate) work: u64,
}

/// A program as a function of its parameters and then its inputs.
struct Curve {
    plan: Option<Plan>,
    node: Node,
    parameters: usize,
}

/// How a difference counts.
#[derive(Clone, Copy, PartialEq)]
enum Distance {
    Plain,
    /// Between points of the projective line, on which a pole can move past an example.
    Chordal,
    Clipped(Clip),
}

/// Bounds on how much one wrong result can count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clip {
    /// A result that is larger than this in size counts as this.
    pub result: f64,
    /// Likewise a squared error.
    pub square: f64,
}

impl Clip {
    /// No bounds.
    pub const NONE: Self = Self { result: f64::INFINITY, square: f64::INFINITY };

    /// How far `result` counts as being above `wanted`.
    pub fn error(self, result: f64, wanted: f64) -> f64 {
        let within = |number: f64, bound: f64| number.min(bound).max(-bound);
        within(within(result, self.result) - wanted, self.square.sqrt())
    }
}

impl<'a> Fitter<'a> {
    /// For a `task` that has examples, whose outputs are reals or lists of them.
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
            columns: Vec::new(),
            scratch: Vec::new(),
            work: 0,
        }
    }

    /// With positive numbers of many sizes for the real inputs, on which no formula has a pole.
    pub(crate) fn on_generic_inputs(mut self, request: &Type) -> Self {
        let random = &mut random(0, &[]);
        for (column, _) in
            self.inputs.iter_mut().zip(request.parameters()).filter(|(_, ty)| **ty == Type::real())
        {
            column.fill_with(|| Value::real(random.random_range(-2.5..2.5f64).exp()));
        }
        self
    }

    /// The parameters with the least squared error found, unless their mean is far above `limit`.
    /// The same program with its inventions inlined always gives the same ones.
    pub(crate) fn fit(&mut self, program: &Term, limit: f64) -> Option<Parameters> {
        self.with_curve(program, |this, curve| {
            let (random, enough) = (&mut random(0, &[]), limit * this.outputs.len() as f64);
            let mut best: Option<(f64, Parameters)> = None;
            // The least chordal loss so far, and how many starts have ended there.
            let (mut least, mut arrivals) = (f64::INFINITY, 0);
            for start in 0..MAX_STARTS {
                let range = START_RANGES[start % START_RANGES.len()];
                let mut parameters: Parameters =
                    (0..curve.parameters).map(|_| random.random_range(-range..range)).collect();
                if start > 0 {
                    let loss = this.descend(curve, &mut parameters, Distance::Chordal);
                    arrivals = if loss < (1.0 - SAME) * least {
                        1
                    } else {
                        arrivals + usize::from(loss < (1.0 + SAME) * least)
                    };
                    least = least.min(loss);
                    if arrivals == ARRIVALS
                        || (start >= curve.parameters
                            && least > HOPELESS * this.wanted.len() as f64)
                    {
                        break;
                    }
                    if loss >= enough {
                        continue;
                    }
                }
                let loss = this.descend(curve, &mut parameters, Distance::Plain);
                if loss < best.as_ref().map_or(2.0 * enough, |best| best.0) {
                    best = Some((loss, parameters));
                }
                if loss < 1e-9 * enough {
                    break;
                }
            }
            best.map(|(_, parameters)| parameters)
        })
    }

    /// The values of the first `parameters` of `function`, which the inputs follow, with the least
    /// mean squared error that up to so many `starts` find, or the first that are below `enough`.
    /// It is many times as thorough as a search can afford to be.
    pub fn minimize(
        &mut self,
        function: &Term,
        parameters: usize,
        starts: usize,
        enough: f64,
        clip: Clip,
    ) -> Option<Vec<f64>> {
        self.with_function(function, parameters, |this, curve| {
            let (random, enough) = (&mut random(0, &[]), enough * this.outputs.len() as f64);
            let (mut least, mut best) = (f64::INFINITY, None);
            let mut valleys: SmallVec<[f64; 16]> = SmallVec::new();
            for start in 0..starts {
                let range = START_RANGES[start % START_RANGES.len()];
                let mut point =
                    (0..parameters).map(|_| random.random_range(-range..range)).collect();
                if start > 0 {
                    let loss = this.descend(curve, &mut point, Distance::Chordal);
                    if loss.is_finite()
                        && valleys.iter().all(|known| (known - loss).abs() > SAME * loss)
                    {
                        valleys.push(loss);
                    }
                }
                // Clipped errors have no slope, so the first start descends without them.
                let clip_now = if start == 0 { Clip::NONE } else { clip };
                let mut loss = this.descend(curve, &mut point, Distance::Clipped(clip_now));
                if loss < least {
                    for _ in 0..MAX_ITERATIONS {
                        let before = loss;
                        loss = this.descend(curve, &mut point, Distance::Clipped(clip));
                        if loss < enough || loss >= (1.0 - SETTLED) * before {
                            break;
                        }
                    }
                    (least, best) = (loss, Some(point.to_vec()));
                }
                if least < enough.max(1e-20) || start >= STARTS_PER_VALLEY * valleys.len().max(1) {
                    break;
                }
            }
            best
        })
    }

    /// Whether some parameter of `program` adds nothing, as in `(+. REAL REAL)`.
    pub(crate) fn is_redundant(&mut self, program: &Term) -> bool {
        self.with_curve(program, |this, curve| {
            let point: Parameters = (0..curve.parameters)
                .map(|i| 0.6 + (0.7 + 0.618 * i as f64).fract() * 1.3)
                .collect();
            let mut basis: Vec<Vec<f64>> = Vec::new();
            (0..curve.parameters).any(|moved| {
                let [mut effect, lower] = [1e-4, -1e-4].map(|step| {
                    let (mut nearby, mut values) = (point.clone(), Vec::new());
                    nearby[moved] += step;
                    this.evaluate(curve, &nearby, &mut values);
                    values
                });
                effect.iter_mut().zip(lower).for_each(|(upper, lower)| {
                    *upper = (*upper - lower) / (upper.abs() + lower.abs()).max(1e-9)
                });
                let before = dot(&effect, &effect).sqrt();
                for other in &basis {
                    let along = dot(&effect, other);
                    effect.iter_mut().zip(other).for_each(|(own, other)| *own -= along * other);
                }
                let after = dot(&effect, &effect).sqrt();
                basis.push(effect.iter().map(|part| part / after).collect());
                after <= MIMICKED * before || before < 1e-10
            })
        })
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
            plan: Plan::of_function(function, self.library),
            node: self.machine.compile(function),
            parameters,
        };
        self.work += 500 * function.size() as u64;
        let result = work(self, &curve);
        self.machine.release(mark);
        result
    }

    /// Moves `parameters` downhill, and returns the sum of squared distances where they end.
    fn descend(&mut self, curve: &Curve, parameters: &mut Parameters, distance: Distance) -> f64 {
        let (mut residuals, mut trial, mut slopes) =
            (Vec::new(), Vec::new(), vec![Vec::new(); parameters.len()]);
        let (mut loss, mut damping) =
            (self.residuals(curve, parameters, distance, &mut residuals), 1e-3);
        for _ in 0..MAX_ITERATIONS {
            if !(loss.is_finite() && loss > 1e-20) {
                break;
            }
            for (moved, slope) in slopes.iter_mut().enumerate() {
                let (mut nearby, step) =
                    (parameters.clone(), 1e-7 * (1.0 + parameters[moved].abs()));
                nearby[moved] += step;
                self.residuals(curve, &nearby, distance, slope);
                slope
                    .iter_mut()
                    .zip(&residuals)
                    .for_each(|(slope, here)| *slope = (*slope - here) / step);
            }
            let normal: SmallVec<[Parameters; 6]> =
                slopes.iter().map(|a| slopes.iter().map(|b| dot(a, b)).collect()).collect();
            let gradient: Parameters = slopes.iter().map(|slope| dot(slope, &residuals)).collect();
            self.work += (12 * parameters.len() * parameters.len()) as u64;
            let before = loss;
            for _ in 0..6 {
                let moved = parameters
                    .iter()
                    .zip(solve(&normal, &gradient, damping))
                    .map(|(value, step)| value - step)
                    .collect();
                let after = self.residuals(curve, &moved, distance, &mut trial);
                if after < loss {
                    (*parameters, loss, damping) = (moved, after, damping / 10.0);
                    std::mem::swap(&mut residuals, &mut trial);
                    break;
                }
                damping = (damping * 8.0).max(1e-4);
            }
            if loss > (1.0 - SLOW) * before {
                break;
            }
        }
        loss
    }

    /// Writes the distance of each result from its output, and returns the sum of their squares.
    fn residuals(
        &mut self,
        curve: &Curve,
        parameters: &Parameters,
        distance: Distance,
        into: &mut Vec<f64>,
    ) -> f64 {
        self.evaluate(curve, parameters, into);
        let pairs = into.iter_mut().zip(&self.wanted);
        match distance {
            Distance::Plain => pairs.for_each(|(result, wanted)| *result -= wanted),
            Distance::Clipped(clip) => {
                pairs.for_each(|(result, wanted)| *result = clip.error(*result, *wanted))
            }
            Distance::Chordal => pairs.for_each(|(result, wanted)| {
                *result = (*result - wanted)
                    / ((1.0 + *result * *result) * (1.0 + wanted * wanted)).sqrt()
            }),
        }
        dot(into, into)
    }

    /// Writes the reals in the results; infinities if one fails.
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

/// In four partial sums, so that it vectorises.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let sums = a
        .iter()
        .zip(b)
        .fold([0.0; 4], |sums, (a, b)| std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// The x for which `normal` x is `gradient`, once its diagonal is raised by `damping` times itself.
fn solve(normal: &[Parameters], gradient: &[f64], damping: f64) -> Parameters {
    let (mut rows, mut x): (SmallVec<[Parameters; 6]>, Parameters) =
        (normal.into(), gradient.into());
    (0..x.len()).for_each(|i| rows[i][i] += damping * rows[i][i] + 1e-30);
    for pivot in 0..x.len() {
        for row in (0..x.len()).filter(|&row| row != pivot) {
            let factor = rows[row][pivot] / rows[pivot][pivot];
            (pivot..x.len()).for_each(|column| rows[row][column] -= factor * rows[pivot][column]);
            x[row] -= factor * x[pivot];
        }
    }
    (0..x.len()).map(|i| x[i] / rows[i][i]).collect()
}
