//! One descent by Levenberg-Marquardt.

use smallvec::SmallVec;

use super::{Curve, Fitter, Parameters, dot};

pub const MAX_ITERATIONS: usize = 40;
/// A descent ends on a step that takes off less than this share of the loss.
const SLOW: f64 = 0.03;

/// The residual between a result `a` and an output `b`.
#[derive(Clone, Copy, PartialEq)]
pub enum Distance {
    Plain,
    /// `(a - b) / √((1 + a²)(1 + b²))`. It is finite at poles, so a pole can move past an example.
    Chordal,
    Clipped(Clip),
}

/// Bounds on how much one wrong result can count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clip {
    /// Results are clamped to this magnitude.
    pub result: f64,
    /// Squared errors are clamped to this.
    pub square: f64,
}

impl Clip {
    /// No bounds.
    pub const NONE: Self = Self { result: f64::INFINITY, square: f64::INFINITY };

    /// The signed error `result - wanted`, with both bounds applied.
    pub fn error(self, result: f64, wanted: f64) -> f64 {
        let within = |number: f64, bound: f64| number.min(bound).max(-bound);
        within(within(result, self.result) - wanted, self.square.sqrt())
    }
}

impl Fitter<'_> {
    /// Moves `parameters` downhill, and returns the sum of squared distances where they end.
    pub(super) fn descend(
        &mut self,
        curve: &Curve,
        parameters: &mut Parameters,
        distance: Distance,
    ) -> f64 {
        let (mut residuals, mut trial, mut slopes) =
            (Vec::new(), Vec::new(), vec![Vec::new(); parameters.len()]);
        let (mut loss, mut damping) =
            (self.residuals(curve, parameters, distance, &mut residuals), 1e-3);
        let unit = if distance == Distance::Chordal { 1.0 } else { self.unit };
        for _ in 0..MAX_ITERATIONS {
            if !(loss.is_finite() && loss > 1e-20 * unit * unit) {
                break;
            }
            for (moved, slope) in slopes.iter_mut().enumerate() {
                let (mut nearby, step) =
                    (parameters.clone(), 1e-7 * (self.unit.min(1.0) + parameters[moved].abs()));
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
                    .zip(solve(&normal, &gradient, damping, 1e-30 * (unit * unit).min(1.0)))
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
        let (pairs, per_unit) = (into.iter_mut().zip(&self.wanted), self.unit.recip());
        match distance {
            Distance::Plain => pairs.for_each(|(result, wanted)| *result -= wanted),
            Distance::Clipped(clip) => {
                pairs.for_each(|(result, wanted)| *result = clip.error(*result, *wanted))
            }
            Distance::Chordal => pairs.for_each(|(result, wanted)| {
                let (a, b) = (*result * per_unit, wanted * per_unit);
                *result = (a - b) / ((1.0 + a * a) * (1.0 + b * b)).sqrt()
            }),
        }
        dot(into, into)
    }
}

/// Solves `(N + damping * diag(N) + floor * I) x = gradient` by Gauss-Jordan elimination, where N
/// is `normal`. The `floor` keeps the pivots from 0.
fn solve(normal: &[Parameters], gradient: &[f64], damping: f64, floor: f64) -> Parameters {
    let (mut rows, mut x): (SmallVec<[Parameters; 6]>, Parameters) =
        (normal.into(), gradient.into());
    (0..x.len()).for_each(|i| rows[i][i] += damping * rows[i][i] + floor);
    for pivot in 0..x.len() {
        for row in (0..x.len()).filter(|&row| row != pivot) {
            let factor = rows[row][pivot] / rows[pivot][pivot];
            (pivot..x.len()).for_each(|column| rows[row][column] -= factor * rows[pivot][column]);
            x[row] -= factor * x[pivot];
        }
    }
    (0..x.len()).map(|i| x[i] / rows[i][i]).collect()
}
