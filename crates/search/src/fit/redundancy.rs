//! Testing a program's parameters for redundancy, by the rank of its Jacobian (Gram-Schmidt).

use dreamcoder_language::{Term, Type, Value, random};
use rand::RngExt;

use super::{Fitter, Parameters, dot};

/// A parameter is redundant if at most this share of its effect is outside the others' span.
const MIMICKED: f64 = 1e-6;

impl Fitter<'_> {
    /// Replaces the real inputs by random positive numbers of varied size, which avoid poles.
    pub(crate) fn on_generic_inputs(mut self, request: &Type) -> Self {
        let random = &mut random(0, &[]);
        for (column, _) in
            self.inputs.iter_mut().zip(request.parameters()).filter(|(_, ty)| **ty == Type::real())
        {
            column.fill_with(|| Value::real(random.random_range(-2.5..2.5f64).exp()));
        }
        self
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
}
