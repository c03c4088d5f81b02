//! The bundled physics tasks, generated from a fixed seed.

use dreamcoder_language::task::generated;
use dreamcoder_language::{Json, Random, Task, TaskSets, random};
use rand::RngExt;
use serde_json::json;

type Vector = [f64; 3];

pub fn generate(pi: f64) -> TaskSets {
    let random = &mut random(0, &[]);
    let train = vec![
        law("speed", random, |[d, t], []| json!(d / t)),
        law("wavelength", random, |[c, f], []| json!(c / f)),
        law("circumference", random, |[r], []| json!(2.0 * pi * r)),
        law("area of a sphere", random, |[r], []| json!(4.0 * pi * r * r)),
        law("area of a triangle", random, |[b, h], []| json!(b * h / 2.0)),
        law("energy of a coil", random, |[l, i], []| json!(l * i * i / 2.0)),
        law("distance of a fall", random, |[g, t], []| json!(g * t * t / 2.0)),
        law("speed of a wave on a string", random, |[t, m], []| json!((t / m).sqrt())),
        law("geometric mean", random, |[a, b], []| json!((a * b).sqrt())),
        law("reduced mass", random, |[a, b], []| json!(a * b / (a + b))),
        law("ideal gas", random, |[n, r, t, v], []| json!(n * r * t / v)),
        law("weight", random, |[m], [g]| json!(scaled(m, g))),
        law("mean velocity", random, |[t], [d]| json!(scaled(1.0 / t, d))),
        law("displacement", random, |[], [a, b]| json!(plus(a, scaled(-1.0, b)))),
        law("resultant", random, |[], [a, b]| json!(plus(a, b))),
        law("position after a time", random, |[t], [x, v]| json!(plus(x, scaled(t, v)))),
        law("midpoint", random, |[], [a, b]| json!(scaled(0.5, plus(a, b)))),
        law("flux", random, |[], [b, a]| json!(dot(b, a))),
        law("energy of a dipole", random, |[], [p, e]| json!(-dot(p, e))),
        law("work on a charge", random, |[q], [e, d]| json!(q * dot(e, d))),
        law("squared length", random, |[], [v]| json!(dot(v, v))),
        law("length", random, |[], [v]| json!(dot(v, v).sqrt())),
        law("energy from momentum", random, |[m], [p]| json!(dot(p, p) / (2.0 * m))),
        law("intensity", random, |[p], [r]| json!(p / dot(r, r))),
        law("potential", random, |[q], [r]| json!(q / dot(r, r).sqrt())),
        law("distance", random, |[], [a, b]| json!(distance(a, b))),
        law("direction", random, |[], [v]| json!(scaled(1.0 / dot(v, v).sqrt(), v))),
    ];
    let test = vec![
        law("period of a circuit", random, |[l, c], []| json!(2.0 * pi * (l * c).sqrt())),
        law("energy of a field", random, |[e], [f]| json!(e * dot(f, f) / 2.0)),
        law("potential between two charges", random, |[p, q], [a, b]| {
            json!(p * q / distance(a, b))
        }),
        law("component along a direction", random, |[], [a, b]| {
            json!(dot(a, b) / dot(b, b).sqrt())
        }),
        law("projection", random, |[], [a, b]| json!(scaled(dot(a, b) / dot(b, b), b))),
        law("cosine of an angle", random, |[], [a, b]| {
            json!(dot(a, b) / (dot(a, a) * dot(b, b)).sqrt())
        }),
        law("total momentum", random, |[m, n], [u, v]| json!(plus(scaled(m, u), scaled(n, v)))),
        law("work along a path", random, |[], [f, a, b]| json!(dot(f, plus(b, scaled(-1.0, a))))),
        law("drag", random, |[c], [v]| json!(scaled(-c * dot(v, v).sqrt(), v))),
    ];
    TaskSets { train, test }
}

/// A task for a physical law whose inputs are `N` positive numbers and then `V` vectors.
fn law<const N: usize, const V: usize>(
    name: &str,
    random: &mut Random,
    function: impl Fn([f64; N], [Vector; V]) -> Json,
) -> Task {
    let result = if function([1.0; N], [[1.0; 3]; V]).is_array() { "list(real)" } else { "real" };
    let ty = format!("{}{}{result}", "real -> ".repeat(N), "list(real) -> ".repeat(V));
    generated(name, &ty, [16, 16], || {
        let numbers: [f64; N] = std::array::from_fn(|_| random.random_range(0.5..12.0));
        let vectors: [Vector; V] =
            std::array::from_fn(|_| std::array::from_fn(|_| random.random_range(-9.0..9.0)));
        (
            numbers.iter().map(|x| json!(x)).chain(vectors.iter().map(|v| json!(v))).collect(),
            function(numbers, vectors),
        )
    })
}

fn plus(a: Vector, b: Vector) -> Vector {
    std::array::from_fn(|i| a[i] + b[i])
}

fn scaled(factor: f64, v: Vector) -> Vector {
    v.map(|x| factor * x)
}

fn dot(a: Vector, b: Vector) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

fn distance(a: Vector, b: Vector) -> f64 {
    let between = plus(a, scaled(-1.0, b));
    dot(between, between).sqrt()
}
