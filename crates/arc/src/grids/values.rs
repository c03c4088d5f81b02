//! The types of the language, and how plain functions on them become primitives.

use std::borrow::Borrow;
use std::sync::Arc;

use dreamcoder_language::eval::{Heap, Opaque};
use dreamcoder_language::{Primitive, Value};

use super::cells::{Point, STEPS, minus, plus};
use super::ops::objects::Scene;
use crate::Grid;

#[derive(Clone, Copy)]
pub struct Color(pub u8);

#[derive(Clone, Copy)]
pub struct Number(pub u16);

/// Directions, as bits for [`STEPS`].
#[derive(Clone, Copy)]
pub struct Ways(pub u8);

/// A symmetry of the square. Bit 0 mirrors x, bit 1 mirrors y, and bit 2 swaps the axes.
#[derive(Clone, Copy, PartialEq)]
pub struct Motion(pub u8);

/// A numeric feature of objects, as an index into `TRAITS`.
#[derive(Clone, Copy)]
pub struct Trait(pub u8);

/// A number in each cell; 0 where there is nothing to measure.
#[derive(PartialEq, Eq, Hash)]
pub struct Field(pub Grid);

/// 1 in some cells and 0 in the others.
#[derive(PartialEq, Eq, Hash)]
pub struct Mask(pub Grid);

/// The text that a fitted primitive is given.
pub struct TableText(pub String);

impl Ways {
    pub fn steps(self) -> impl Iterator<Item = Point> + Clone {
        (0..8).filter(move |bit| self.0 >> bit & 1 == 1).map(|bit| STEPS[bit])
    }

    pub fn single(self) -> Option<Point> {
        self.steps().next().filter(|_| self.0.is_power_of_two())
    }
}

impl Motion {
    pub const AS_IS: Self = Self(0);
    pub const MIRROR_Y: Self = Self(2);
    pub const TRANSPOSE: Self = Self(4);
    pub const TURN_LEFT: Self = Self(5);
    pub const TURN_RIGHT: Self = Self(6);

    /// Applies the motion to a point, about the origin.
    #[inline]
    pub fn of(self, [x, y]: Point) -> Point {
        let [x, y] = [if self.0 & 1 == 0 { x } else { -x }, if self.0 & 2 == 0 { y } else { -y }];
        if self.0 & 4 == 0 { [x, y] } else { [y, x] }
    }

    /// Applies the motion to `point`, about `center / 2`. The result is doubled, as `center` is.
    pub fn about(self, center: Point, point: Point) -> Point {
        plus(self.of(minus(point.map(|x| 2 * x), center)), center)
    }

    pub fn is_mirror(self) -> bool {
        matches!(self.0, 1 | 2 | 4 | 7)
    }

    /// Whether `shift` may follow this motion. For a mirror, it must be perpendicular to the axis.
    pub fn allows(self, shift: Point) -> bool {
        !self.is_mirror() || plus(self.of(shift), shift) == [0, 0]
    }

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..8).map(Self)
    }
}

/// A type of the language.
pub trait GridType: Sized + 'static {
    const TYPE: &str;
    type Read: Borrow<Self>;

    fn read(value: Value, heap: &Heap) -> Option<Self::Read>;
    fn write(self, heap: &mut Heap) -> Value;

    /// The number of cells, by which an operation on this value is charged.
    fn cells(&self) -> usize {
        0
    }
}

macro_rules! small {
    ($($own:ident: $name:literal),*) => {$(
        impl GridType for $own {
            const TYPE: &str = $name;
            type Read = Self;

            fn read(value: Value, _: &Heap) -> Option<Self> {
                value.as_int().try_into().ok().map(Self)
            }

            fn write(self, _: &mut Heap) -> Value {
                Value::int(self.0.into())
            }
        }
    )*};
}

small!(Color: "color", Number: "int", Ways: "ways", Motion: "motion", Trait: "trait");

macro_rules! held {
    ($($own:ident: $cells:expr),*) => {$(
        impl GridType for $own {
            const TYPE: &str = <Self as Opaque>::NAME;
            type Read = Arc<Self>;

            fn read(value: Value, heap: &Heap) -> Option<Arc<Self>> {
                heap.get(value)
            }

            fn write(self, heap: &mut Heap) -> Value {
                heap.hold(Arc::new(self))
            }

            fn cells(&self) -> usize {
                let grid: fn(&Self) -> &Grid = $cells;
                grid(self).cells.len()
            }
        }
    )*};
}

held!(Grid: |grid| grid, Field: |field| &field.0, Mask: |mask| &mask.0, Scene: |scene| &scene.grid);

impl Opaque for Field {
    const NAME: &str = "field";

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

impl Opaque for Mask {
    const NAME: &str = "mask";

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

impl GridType for TableText {
    const TYPE: &str = "table";
    type Read = Self;

    fn read(value: Value, heap: &Heap) -> Option<Self> {
        Some(Self(heap.elements(value).map(Value::as_char).collect()))
    }

    fn write(self, heap: &mut Heap) -> Value {
        heap.list(&self.0.chars().map(Value::char).collect::<Vec<_>>())
    }
}

/// A function on references to [`GridType`]s, which fails with `None`.
pub trait GridFunction<Signature> {
    /// Makes the primitive. `effort` is the rough nanoseconds per cell of its arguments and result.
    fn define(self, name: &str, effort: usize) -> Primitive;
}

macro_rules! operation {
    ($count:literal $(, $own:ident $value:ident)*) => {
        impl<F, R: GridType $(, $own: GridType)*> GridFunction<fn($($own),*) -> R> for F
        where
            F: Fn($(&$own),*) -> Option<R> + Send + Sync + 'static,
        {
            fn define(self, name: &str, effort: usize) -> Primitive {
                let ty = [$($own::TYPE,)* R::TYPE].join(" -> ");
                Primitive::new::<$count>(name, &ty, move |machine, [$($value),*]| {
                    $(let Some($value) = $own::read($value, &machine.heap) else { return Value::ERROR };)*
                    let result = self($($value.borrow()),*);
                    let cells = result.as_ref().map_or(0, R::cells) $(+ <$own as GridType>::cells($value.borrow()))*;
                    machine.spend(CALL_FUEL + cells * effort / CELL_NANOSECONDS_PER_FUEL);
                    result.map_or(Value::ERROR, |result| result.write(&mut machine.heap))
                })
                .with_data::<Grid>()
            }
        }
    };
}

const CALL_FUEL: usize = 6;
const CELL_NANOSECONDS_PER_FUEL: usize = 30;

operation!(0);
operation!(1, A a);
operation!(2, A a, B b);
operation!(3, A a, B b, C c);
operation!(4, A a, B b, C c, D d);
