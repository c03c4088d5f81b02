//! The primitives, which write commands, and the turtle that carries them out.

use std::f64::consts::TAU;

use crate::drawing::{Figure, Pose};
use dreamcoder_language::{Primitive, Value};

use crate::drawing::marks::{bracket, command, counted_loop, numbers};

/// Followed by a length and an angle.
const FORWARD: i64 = 0;
const SAVE: i64 = 1;
const RESTORE: i64 = 2;
const LIFT: i64 = 3;
const LOWER: i64 = 4;

/// Stands for the result of dividing by zero, which fails only when a stroke uses it.
const UNDEFINED: f64 = 1e100;

pub fn primitives() -> Vec<Primitive> {
    let constant = |name, ty, number| Primitive::new(name, ty, move |_, []| Value::real(number));
    let scaling = |name, ty, scale: fn(f64, f64) -> f64| {
        Primitive::new(name, &format!("{ty} -> int -> {ty}"), move |_, [a, b]| {
            store(scale(load(a), b.as_int() as f64))
        })
    };
    let sum = |name, sign: f64| {
        Primitive::new(name, "tangle -> tangle -> tangle", move |_, [a, b]| {
            store(load(a) + sign * load(b))
        })
    };
    let forward = "tlength -> tangle -> turtle -> turtle";
    let others = [
        Primitive::constant("logo_IFTY", 20),
        constant("logo_ZL", "tlength", 0.0),
        constant("logo_epsL", "tlength", 0.05),
        constant("logo_UL", "tlength", 1.0),
        constant("logo_ZA", "tangle", 0.0),
        constant("logo_epsA", "tangle", 0.025),
        constant("logo_UA", "tangle", 1.0),
        scaling("logo_MULL", "tlength", |a, b| a * b),
        scaling("logo_DIVL", "tlength", |a, b| a / b),
        scaling("logo_MULA", "tangle", |a, b| a * b),
        scaling("logo_DIVA", "tangle", |a, b| a / b),
        sum("logo_ADDA", 1.0),
        sum("logo_SUBA", -1.0),
        Primitive::new("logo_FWRT", forward, |machine, [length, angle, rest]| {
            command(FORWARD, &[length, angle], rest, machine)
        }),
        counted_loop("logo_forLoop", "turtle"),
        bracket("logo_GETSET", "turtle", [SAVE, RESTORE]),
        bracket("logo_PT", "turtle", [LIFT, LOWER]),
    ];
    numbers(0..=9).chain(others).collect()
}

pub fn trace(commands: &mut dyn Iterator<Item = Value>) -> Figure {
    let (mut figure, mut saved, mut lifts) = (Figure::default(), Vec::new(), 0);
    // Caches the last sine and cosine, since loops repeat the same angle.
    let (mut last_angle, mut turn) = (0.0, [1.0, 0.0]);
    while let Some(code) = commands.next() {
        match code.as_int() {
            SAVE => saved.push(figure.end),
            RESTORE => figure.end = saved.pop().unwrap_or(figure.end),
            LIFT => lifts += 1,
            LOWER => lifts -= 1,
            _ => {
                let [length, angle] = [(); 2].map(|()| commands.next().map_or(f64::NAN, load));
                if angle != last_angle {
                    let (sin, cos) = (TAU * angle.fract()).sin_cos();
                    (last_angle, turn) = (angle, [cos, sin]);
                }
                let [x, y] = figure.end.position;
                figure.end = figure.end.then(&Pose { position: [length, 0.0], heading: turn });
                if lifts == 0 {
                    figure.marks.push([x, y, figure.end.position[0], figure.end.position[1]]);
                }
            }
        }
    }
    figure
}

fn store(number: f64) -> Value {
    Value::real(if number.abs() < UNDEFINED { number } else { UNDEFINED })
}

fn load(value: Value) -> f64 {
    Some(value.as_real()).filter(|number| number.abs() < UNDEFINED).unwrap_or(f64::NAN)
}
