//! The primitives, which write commands, and the hand that carries them out.

use crate::drawing::{Figure, Mark};
use dreamcoder_language::{Primitive, Value};

use crate::drawing::marks::{bracket, command, counted_loop, numbers};

const STAND: i64 = 0;
const LAY: i64 = 1;
/// Followed by a distance.
const MOVE: i64 = 2;
const REVERSE: i64 = 3;
const SAVE: i64 = 4;
const RESTORE: i64 = 5;
/// Followed by a distance, which does not depend on the way that the hand faces.
const LEFT: i64 = 6;
const RIGHT: i64 = 7;

/// The width and height of the block that `STAND` and `LAY` drop.
pub const SIZES: [[f64; 2]; 2] = [[2.0, 6.0], [6.0, 2.0]];

pub fn primitives() -> Vec<Primitive> {
    let plain = |name, code| {
        Primitive::new(name, "tower -> tower", move |machine, [rest]| {
            command(code, &[], rest, machine)
        })
    };
    let others = [
        plain("1x3", STAND),
        plain("3x1", LAY),
        moving("moveHand", MOVE),
        plain("reverseHand", REVERSE),
        counted_loop("tower_loopM", "tower"),
        bracket("tower_embed", "tower", [SAVE, RESTORE]),
    ];
    numbers(1..=8).chain(others).collect()
}

/// `left` and `right`, the original's default replacements for `moveHand` and `reverseHand`.
pub fn absolute_moves() -> [Primitive; 2] {
    [moving("left", LEFT), moving("right", RIGHT)]
}

fn moving(name: &str, code: i64) -> Primitive {
    Primitive::new(name, "int -> tower -> tower", move |machine, [distance, rest]| {
        command(code, &[distance], rest, machine)
    })
}

/// Executes `commands`, dropping the blocks onto an empty floor.
pub fn trace(commands: &mut dyn Iterator<Item = Value>) -> Figure {
    let (mut figure, mut saved, mut skyline) = (Figure::default(), Vec::new(), Skyline::default());
    while let Some(code) = commands.next() {
        let hand = &mut figure.end;
        match code.as_int() {
            code @ (MOVE | LEFT | RIGHT) => {
                let direction = match code {
                    LEFT => -1.0,
                    RIGHT => 1.0,
                    _ => hand.heading[0],
                };
                hand.position[0] += direction * commands.next().map_or(0, Value::as_int) as f64;
            }
            REVERSE => hand.heading[0] = -hand.heading[0],
            SAVE => saved.push(*hand),
            RESTORE => *hand = saved.pop().unwrap_or(*hand),
            block => {
                figure.marks.push(skyline.drop(hand.position[0], SIZES[usize::from(block == LAY)]))
            }
        }
    }
    figure
}

/// The height at each unit of the floor that has been built on.
#[derive(Default)]
pub struct Skyline(foldhash::HashMap<i64, f64>);

impl Skyline {
    /// Drops a block with its centre at the whole number `x`, and returns where it lands.
    pub fn drop(&mut self, x: f64, [width, height]: [f64; 2]) -> Mark {
        let units = (x - width / 2.0) as i64..(x + width / 2.0) as i64;
        let below = units.clone().filter_map(|unit| self.0.get(&unit)).fold(0.0, |a, &b| b.max(a));
        self.0.extend(units.map(|unit| (unit, below + height)));
        [x, below + height / 2.0, width, height]
    }
}
