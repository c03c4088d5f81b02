//! A likelihood and a synthesizer of your own: bit patterns with cells that do not matter, and
//! Gaussian elimination to find which expressions to combine by `xor`.

use std::{error::Error, sync::Arc};

use dreamcoder::{Domain, Effort, Example, Likelihood, Model, Portfolio, Primitive};
use dreamcoder::{SearchContext, Synthesizer, Task, Type};

struct Bytes;

impl Domain for Bytes {
    fn name(&self) -> &str {
        "bytes"
    }

    fn primitives(&self) -> Vec<Primitive> {
        vec![
            Primitive::function("xor", |a: i64, b: i64| a ^ b),
            Primitive::function("and", |a: i64, b: i64| a & b),
            Primitive::function("left", |a: i64| a << 1 & 255),
            Primitive::function("right", |a: i64| a >> 1),
        ]
    }

    /// A likelihood only scores. Here an output is null where any result will do.
    fn likelihood(&self) -> Likelihood {
        Likelihood::Graded(Arc::new(|output, result| {
            (output.is_null() || output == result).then_some(0.0)
        }))
    }

    fn portfolio(&self) -> Portfolio {
        Portfolio::of(Elimination)
    }
}

struct Elimination;

impl Synthesizer for Elimination {
    /// A synthesizer only proposes. This one reduces the outputs by the most probable expressions.
    fn run(&self, context: &mut SearchContext<'_>) {
        let (outputs, costs) = (Vec::from_iter(context.task().outputs()), context.costs());
        // The bytes on the rows that matter, as one vector of bits.
        let bits = |value: &dyn Fn(usize) -> Option<u64>| {
            let rows = (0..outputs.len().min(16)).filter(|&row| !outputs[row].is_null());
            rows.fold(0, |bits, row| bits << 8 | u128::from(value(row).unwrap_or(0)))
        };
        let expressions = context.enumerate(&Type::int(), 100);
        let vectors =
            expressions.iter().map(|each| bits(&|row| each.values[row].as_ref()?.as_u64()));
        // Each vector comes with the set of the expressions that it is the sum of.
        let reduce = |basis: &[(u128, u128)], own: (u128, u128)| {
            basis.iter().fold(own, |own, other| own.min((own.0 ^ other.0, own.1 ^ other.1)))
        };
        let mut basis = Vec::new();
        for (position, vector) in vectors.enumerate() {
            basis.extend(Some(reduce(&basis, (vector, 1 << position))).filter(|new| new.0 != 0));
        }
        if let (0, chosen) = reduce(&basis, (bits(&|row| outputs[row].as_u64()), 0)) {
            let terms = (0..expressions.len()).filter(|at| chosen >> at & 1 == 1);
            let sum = terms
                .map(|at| costs.code(&expressions[at].term))
                .reduce(|a, b| costs.call("xor", &[&a, &b]));
            sum.into_iter().for_each(|sum| _ = context.offer(&sum.term.under_lambdas(1)));
        }
    }
}

/// Finds a program that is far too long to be enumerated.
pub fn main() -> Result<(), Box<dyn Error>> {
    let rule =
        |x: i64| (x ^ x << 1 ^ x << 2 ^ x << 3 ^ x >> 1 ^ x >> 2 ^ x >> 3 ^ x & x >> 1) & 255;
    let example =
        |x: i64| Example { inputs: vec![x.into()], output: (x % 5 > 0).then(|| rule(x)).into() };
    let examples = (1..=16).map(|n| example(n * 167 % 256)).collect();
    let task = Task::new("mix", Some("int -> int".parse()?), examples, Vec::new(), Bytes.schema())?;

    let model = Model::new(Arc::new(Bytes))?;
    let program = model.solve(&task, Effort::Steps(10_000)).program?;
    println!("{}", model.library().readable(&program, &task.request));
    Ok(())
}
