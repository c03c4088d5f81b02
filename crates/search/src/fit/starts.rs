//! Descending from several starts, and when to stop.

use dreamcoder_language::{Term, random};
use rand::RngExt;
use smallvec::SmallVec;

use super::descent::{Clip, Distance, MAX_ITERATIONS};
use super::{Fitter, Parameters};

const MAX_STARTS: usize = 16;
const START_RANGES: [f64; 3] = [5.0, 5.0, 15.0];
/// Restarts stop once `ARRIVALS` of them end within the share `SAME` of the least loss, or once a
/// few have all stayed above a chordal loss of `HOPELESS` per value.
const ARRIVALS: usize = 3;
const SAME: f64 = 0.1;
const HOPELESS: f64 = 0.15;
/// `minimize` repeats a descent until one reduces the loss by less than this share.
const SETTLED: f64 = 1e-4;
/// `minimize` stops after this many starts per distinct local minimum found.
const STARTS_PER_VALLEY: usize = 10;

impl Fitter<'_> {
    /// The least-squares parameters found, unless their mean squared error is above `2 * limit`.
    /// The result depends only on the inlined program.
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
                if this.unit != 1.0 {
                    // Which of the numbers carry the unit depends on the formula, so it is guessed.
                    let carries = |_: &&mut f64| start == 0 || random.random();
                    parameters.iter_mut().filter(carries).for_each(|number| *number *= this.unit);
                }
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
                    if loss * this.unit.powi(2) >= enough {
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

    /// Fits the first `parameters` arguments of `function`; the rest are the task's inputs. Returns
    /// the best of up to `starts` starts, stopping early at a mean squared error below `enough`.
    /// This is many times as thorough as a search can afford to be.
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
}
