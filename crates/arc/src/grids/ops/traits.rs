//! Numeric features (traits) of objects.

use dreamcoder_language::fingerprint;

use super::objects::{Object, Scene};
use crate::grids::cells::{
    Cells, STEPS, commonest, components, minus, plus, present, rarest, without,
};
use crate::grids::values::{Field, Motion, Number, Trait, Ways};

/// (name, is a key, function). For a key, the trait's value is the number of chosen objects that
/// share the key.
pub const TRAITS: [(&str, bool, Measure); 18] = [
    ("area", false, area),
    ("extent", false, |object, _| object.frame.area()),
    ("wide", false, |object, _| object.frame.size[0] as usize),
    ("tall", false, |object, _| object.frame.size[1] as usize),
    ("rightward", false, |object, _| object.frame.corner[0] as usize + 1),
    ("downward", false, |object, _| object.frame.corner[1] as usize + 1),
    ("colorful", false, |object, _| present(&object.counts).count()),
    ("spotted", false, |object, scene| {
        let rare = rarest(&without(scene.grid.counts(), scene.background)).unwrap_or(0);
        1 + object.counts[usize::from(rare)]
    }),
    ("holed", false, holes),
    ("rectangular", false, |object, _| {
        let [width, height] = object.frame.size;
        let is_full = object.cells.len() == object.frame.area();
        1 + usize::from(is_full) + usize::from(is_full && width == height)
    }),
    ("symmetric", false, |object, _| {
        1 + usize::from(
            Motion::all().any(|motion| motion.is_mirror() && is_symmetric(object, motion)),
        )
    }),
    ("framed", false, |object, _| {
        let (inside, frame) = (object.frame.grown(-1), object.frame);
        let rim = object.cells.iter().filter(|cell| !inside.contains(cell.0)).count();
        1 + usize::from(
            inside.size.iter().all(|&side| side > 0) && rim == frame.area() - inside.area(),
        )
    }),
    ("inner", false, |object, scene| {
        let inside = scene.grid.frame().grown(-1);
        1 + usize::from(object.cells.iter().all(|cell| inside.contains(cell.0)))
    }),
    ("touching", false, |object, scene| {
        let around = object
            .cells
            .iter()
            .flat_map(|cell| STEPS.map(|step| scene.grid.get(plus(cell.0, step))));
        let mut foreign = around
            .flatten()
            .filter(|&color| color != scene.background && object.counts[usize::from(color)] == 0);
        1 + usize::from(foreign.next().is_some())
    }),
    ("same_shape", true, |object, scene| key(object, |color| (color != scene.background).into())),
    ("same_color", true, |object, scene| {
        commonest(&without(object.counts, scene.background)).map_or(0, usize::from)
    }),
    ("same_look", true, |object, _| key(object, |color| color)),
    ("shape", false, |object, scene| {
        1 + key(object, |color| (color != scene.background).into()) % 251
    }),
];

type Measure = fn(&Object, &Scene) -> usize;

/// The value of a trait for each chosen object.
pub fn measures(Trait(position): Trait, scene: &Scene) -> Vec<usize> {
    let (_, is_shared, measure) = TRAITS[usize::from(position) % TRAITS.len()];
    let values: Vec<_> = scene.chosen.iter().map(|object| measure(object, scene)).collect();
    let sharing = |value: &usize| values.iter().filter(|&other| other == value).count();
    if is_shared { values.iter().map(sharing).collect() } else { values }
}

/// A field with each object's trait value in that object's cells.
pub fn measure(measure: &Trait, scene: &Scene) -> Option<Field> {
    let mut field = scene.grid.map(|_| 0);
    for (object, value) in scene.chosen.iter().zip(measures(*measure, scene)) {
        object.cells.iter().for_each(|cell| field.set(cell.0, value.min(255) as u8));
    }
    Some(Field(field))
}

/// The trait value of the first object.
pub fn value(measure: &Trait, scene: &Scene) -> Option<Number> {
    measures(*measure, scene)[0].try_into().ok().map(Number)
}

/// In the cells of each object, 1 in its half on this side and 2 in the other.
pub fn side(ways: &Ways, scene: &Scene) -> Option<Field> {
    let (step, mut field) =
        (ways.single().filter(|step| step.contains(&0))?, scene.grid.map(|_| 0));
    for (object, &(point, _)) in
        scene.chosen.iter().flat_map(|object| object.cells.iter().map(move |cell| (object, cell)))
    {
        let away = minus(point.map(|x| 2 * x), object.frame.double_center());
        field.set(point, if away[0] * step[0] + away[1] * step[1] > 0 { 1 } else { 2 });
    }
    Some(Field(field))
}

/// The number of cells. If some object mixes ink and background, as panels do, only ink counts.
fn area(object: &Object, scene: &Scene) -> usize {
    let blanks = |object: &Object| object.counts[usize::from(scene.background)];
    let is_mixed = |object: &Object| (1..object.cells.len()).contains(&blanks(object));
    let counts_ink = blanks(object) > 0 && scene.chosen.iter().any(|other| is_mixed(other));
    object.cells.len() - if counts_ink { blanks(object) } else { 0 }
}

fn holes(object: &Object, scene: &Scene) -> usize {
    let frame = object.frame.grown(1);
    let Some(around) = scene.grid.cut(frame).filter(|_| object.cells.len() >= 4) else { return 1 };
    let mut own = around.map(|_| 0);
    object.cells.iter().for_each(|cell| own.set(minus(cell.0, frame.corner), 1));
    components(&own, 4, |cell| (cell == 0).then_some(0)).len()
}

fn is_symmetric(object: &Object, motion: Motion) -> bool {
    let center = object.frame.double_center();
    object.cells.iter().all(|&(point, color)| {
        let image = motion.about(center, point);
        let found = object
            .cells
            .binary_search_by_key(&[image[1], image[0]], |cell| [2 * cell.0[1], 2 * cell.0[0]]);
        found.is_ok_and(|at| object.cells[at].1 == color)
    })
}

/// A hash of the object's cell positions within its frame, and of `look` of their colours. Stored
/// tables contain the `shape` values derived from it, so it must never change.
fn key(object: &Object, look: impl Fn(u8) -> u8) -> usize {
    let cells = object.cells.iter().map(|cell| (minus(cell.0, object.frame.corner), look(cell.1)));

    cells.fold(0u64, |key, cell| key.wrapping_add(fingerprint(cell))) as u32 as usize
}
