//! Arithmetic primitives on reals, with inverse semantics (witness functions).

use dreamcoder_language::eval::Wanted;
use dreamcoder_language::{Likelihood, Primitive, Value};

/// A formula must explain 99.9% of the variance of the outputs.
pub const CLOSE_FIT: Likelihood = Likelihood::Relative(0.001);

pub fn primitives() -> Vec<Primitive> {
    vec![
        Primitive::function("+.", |a: f64, b: f64| a + b)
            .with_inverse(1, |_, sum, a| solved(sum, a, |sum, a| sum - a)),
        Primitive::function("-.", |a: f64, b: f64| a - b)
            .with_inverse(0, |_, rest, b| solved(rest, b, |rest, b| rest + b))
            .with_inverse(1, |_, rest, a| solved(rest, a, |rest, a| a - rest)),
        Primitive::function("*.", |a: f64, b: f64| a * b)
            .with_inverse(1, |_, product, a| solved(product, a, |product, a| product / a)),
        Primitive::function("/.", |a: f64, b: f64| a / b)
            .with_inverse(0, |_, ratio, b| {
                solved(ratio, b, |ratio, b| if b == 0.0 { f64::INFINITY } else { ratio * b })
            })
            .with_inverse(1, |_, ratio, a| solved(ratio, a, |ratio, a| a / ratio)),
        Primitive::function("power", f64::powf)
            .with_inverse(0, |_, power, b| solved(power, b, root)),
    ]
}

/// The argument that gives `result`, from the `known` one. NaN means 0 / 0, where any value works.
fn solved(result: Value, known: &[Value], solve: impl Fn(f64, f64) -> f64) -> Wanted {
    let number = solve(result.as_real(), known[0].as_real());
    match Value::real(number) {
        _ if number.is_nan() => Wanted::Several,
        Value::ERROR => Wanted::Impossible,
        value => Wanted::Exactly(value),
    }
}

/// The non-negative base with `base^exponent = power`, or infinity if there is no unique one.
fn root(power: f64, exponent: f64) -> f64 {
    if power < 0.0 || exponent == 0.0 { f64::INFINITY } else { power.powf(exponent.recip()) }
}
