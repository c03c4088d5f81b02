//! How far real results may be from the outputs.
//!
//! A formula with a few free numbers comes close to any smooth curve, so a small error does not
//! make it the true one. Under [`Likelihood::Relative`], an error that is neither negligible nor
//! the outputs' own rounding must look like noise in a runs test (Wald and Wolfowitz, 1940).

use dreamcoder_language::{Likelihood, Task, numbers_in};

/// A mean squared error below this share of the limit counts as zero: `[absolute, relative]`.
const NEGLIGIBLE: [f64; 2] = [1e-6, 1e-9];
/// An error of more than this share of the limit is not put down to rounding.
const MOST_ROUNDING: f64 = 1e-3;
/// Noise cannot be told from a misfit with fewer residuals than this, beyond the fitted numbers.
const LEAST_FREEDOM: f64 = 12.0;
/// The standard deviations by which noise may fall short of its expected changes of sign.
const DEVIATIONS: f64 = 3.0;
/// The residuals are ordered by at most this many numbers of the inputs.
const MAX_KEYS: usize = 16;

#[derive(Clone, Copy)]
pub struct Tolerance {
    /// The limit on the mean squared error.
    pub limit: f64,
    /// A mean squared error below this is as good as none.
    pub negligible: f64,
    is_relative: bool,
}

impl Tolerance {
    /// The tolerance for `task`; `None` unless `likelihood` accepts close results.
    pub fn of(task: &Task, likelihood: &Likelihood) -> Option<Self> {
        if !likelihood.is_close() {
            return None;
        }
        let limit = likelihood.error_limit(&Vec::from_iter(task.outputs()))?;
        let is_relative = matches!(likelihood, Likelihood::Relative(_));
        Some(Self { limit, negligible: limit * NEGLIGIBLE[usize::from(is_relative)], is_relative })
    }

    /// Whether a program with so many fitted `parameters` explains `task`. `results` are the reals
    /// that it gives on all examples, with a mean squared `error` within the limit.
    pub fn admits(&self, task: &Task, results: &[f64], error: f64, parameters: usize) -> bool {
        if !self.is_relative || error <= self.negligible {
            return true;
        }
        let outputs: Vec<_> = task.outputs().flat_map(numbers_in).collect();
        let residuals: Vec<_> = outputs.iter().zip(results).map(|(y, fit)| y - fit).collect();
        let unit = outputs.iter().map(|&y| last_place(y)).fold(f64::INFINITY, f64::min);
        if error <= MOST_ROUNDING * self.limit && residuals.iter().all(|r| r.abs() <= unit) {
            return true;
        }
        let is_noise = |key: &[f64]| looks_random(&residuals, key, parameters);
        is_noise(results) && keys(task).iter().all(|key| is_noise(key))
    }
}

/// The value of the last digit that `number` is written with.
fn last_place(number: f64) -> f64 {
    let text = format!("{:.11e}", number.abs());
    let (digits, exponent) = text.split_once('e').expect("scientific notation");
    let places = digits.trim_end_matches('0').len() as i32 - 2;
    let exponent: i32 = exponent.parse().expect("a whole exponent");
    if number == 0.0 { f64::INFINITY } else { 10f64.powi(exponent - places) }
}

/// Sort keys for the residuals: for each leading input number, its value for each output real.
fn keys(task: &Task) -> Vec<Vec<f64>> {
    let mut keys = vec![Vec::new(); MAX_KEYS];
    for example in &task.examples {
        let (inputs, count) =
            (example.inputs.iter().flat_map(numbers_in), numbers_in(&example.output).len());
        let mut filled = 0;
        for (key, input) in keys.iter_mut().zip(inputs) {
            key.extend(std::iter::repeat_n(input, count));
            filled += 1;
        }
        keys.truncate(filled);
    }
    keys
}

/// Whether `residuals`, in the order of their `key`, change sign about as often as noise does.
/// Fitting k numbers brings about k changes by itself, and each other one has probability ½.
fn looks_random(residuals: &[f64], key: &[f64], parameters: usize) -> bool {
    let mut pairs: Vec<_> = key.iter().zip(residuals).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(b.0));
    let changes = pairs.windows(2).filter(|pair| (*pair[0].1 > 0.0) != (*pair[1].1 > 0.0)).count();
    let [freedom, free_changes] =
        [pairs.len() as f64 - 1.0, changes as f64].map(|count| count - parameters as f64);
    freedom >= LEAST_FREEDOM && free_changes >= (freedom - DEVIATIONS * freedom.sqrt()) / 2.0
}
