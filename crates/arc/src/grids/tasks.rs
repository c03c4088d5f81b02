//! The bundled puzzles. Their rules are plain Rust, independent of the primitives.

use dreamcoder_language::task::{generated, hold_out};
use dreamcoder_language::{Random, TaskSets, random};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::Grid;

const SEED: u64 = 2019;
/// One puzzle in this many is a test task.
const TEST_EVERY: usize = 4;
const RED: u8 = 2;
const YELLOW: u8 = 4;

type InputGenerator = fn(&mut Random) -> Grid;
type Transformation = fn(&Grid) -> Grid;

/// A name, what the inputs look like, and the steps that lead to the outputs.
const PUZZLES: &[(&str, InputGenerator, &[Transformation])] = &[
    ("upside down", mosaic, &[flip]),
    ("mirror", mosaic, &[mirror]),
    ("transpose", mosaic, &[transpose]),
    ("half turn", mosaic, &[flip, mirror]),
    ("turn right", mosaic, &[transpose, mirror]),
    ("turn left", mosaic, &[transpose, flip]),
    ("crop", patch, &[crop]),
    ("crop and mirror", patch, &[crop, mirror]),
    ("crop and turn", patch, &[crop, transpose, mirror]),
    ("top half", mosaic, &[top_half]),
    ("left half", mosaic, &[transpose, top_half, transpose]),
    ("bottom half", mosaic, &[flip, top_half, flip]),
    ("twice across", mosaic, &[tile::<2, 1>]),
    ("twice down", mosaic, &[tile::<1, 2>]),
    ("thrice across", mosaic, &[tile::<3, 1>]),
    ("two by two", mosaic, &[tile::<2, 2>]),
    ("unfold to the right", mosaic, &[unfold_right]),
    ("unfold downward", mosaic, &[unfold_down]),
    ("kaleidoscope", mosaic, &[unfold_right, unfold_down]),
    ("crop and unfold", patch, &[crop, unfold_right]),
    ("double", mosaic, &[scale::<2>]),
    ("triple", mosaic, &[scale::<3>]),
    ("halve", blocks, &[halve]),
    ("crop and double", patch, &[crop, scale::<2>]),
    ("red to yellow", mosaic, &[recolor::<RED, YELLOW>]),
    ("erase red", mosaic, &[recolor::<RED, 0>]),
    ("all red", dots, &[silhouette]),
    ("yellow background", dots, &[recolor::<0, YELLOW>]),
    ("swap red and yellow", mosaic, &[swap]),
    ("swap and mirror", mosaic, &[swap, mirror]),
    ("fall", dots, &[fall]),
    ("rise", dots, &[flip, fall, flip]),
    ("slide right", dots, &[transpose, fall, transpose]),
    ("fall and turn red", dots, &[fall, silhouette]),
    ("one step down", patch, &[step_down]),
    ("one step right", patch, &[transpose, step_down, transpose]),
    ("rays down", dots, &[rays]),
    ("rays up", dots, &[flip, rays, flip]),
    ("rays right", dots, &[transpose, rays, transpose]),
    ("rays left", dots, &[transpose, flip, rays, flip, transpose]),
    ("fill holes", frames, &[fill_holes]),
    ("hollow out", boxes, &[hollow]),
    ("halo", dots, &[halo]),
    ("fill holes and flip", frames, &[fill_holes, flip]),
    ("keep the largest", boxes, &[largest]),
    ("keep the smallest", boxes, &[smallest]),
    ("cut out the largest", boxes, &[largest, crop]),
    ("cut out the smallest", boxes, &[smallest, crop]),
    ("largest turns red", boxes, &[largest, silhouette]),
    ("hollow out the largest", boxes, &[largest, hollow]),
    ("remove specks", specked, &[remove_specks]),
    ("remove specks and crop", specked, &[remove_specks, crop]),
    ("complete the mirror image", patch, &[symmetrize]),
    ("complete the reflection", patch, &[transpose, symmetrize, transpose]),
    ("add a border", mosaic, &[border]),
    ("crop and add a border", patch, &[crop, border]),
    ("crop and tile", patch, &[crop, tile::<2, 2>]),
    ("mirror and double", mosaic, &[mirror, scale::<2>]),
    ("halve and flip", blocks, &[halve, flip]),
    ("fall and mirror", dots, &[fall, mirror]),
];

pub fn generate() -> TaskSets {
    let puzzles = (1..).zip(PUZZLES).map(|(number, (name, scene, rules))| {
        let random = &mut random(SEED, &[number]);
        generated(name, "grid -> grid", [3, 1], || {
            loop {
                let input = scene(random);
                let output = rules.iter().fold(input.clone(), |grid, rule| rule(&grid));
                if output != input {
                    return (vec![input.to_json()], output.to_json());
                }
            }
        })
    });
    hold_out(TEST_EVERY, puzzles)
}

fn grid(width: usize, height: usize, cell: impl FnMut(usize, usize) -> u8) -> Grid {
    Grid::from_fn(width, height, cell).expect("a small grid")
}

fn map(old: &Grid, mut cell: impl FnMut(usize, usize, u8) -> u8) -> Grid {
    grid(old.width, old.height, |x, y| cell(x, y, old.at(x, y)))
}

/// The up to eight cells around one.
fn around(old: &Grid, x: usize, y: usize) -> impl Iterator<Item = u8> {
    let near = |at: usize, side: usize| at.saturating_sub(1)..side.min(at + 2);
    let places = near(y, old.height).flat_map(move |y| near(x, old.width).map(move |x| (x, y)));
    places.filter(move |&place| place != (x, y)).map(|(x, y)| old.at(x, y))
}

fn mosaic(random: &mut Random) -> Grid {
    let [width, height] = [(); 2].map(|()| 2 * random.random_range(2..=3));
    grid(width, height, |_, _| random.random_range(0..=5))
}

fn blocks(random: &mut Random) -> Grid {
    scale::<2>(&mosaic(random))
}

fn dots(random: &mut Random) -> Grid {
    let [width, height] = [(); 2].map(|()| random.random_range(6..=9));
    grid(width, height, |_, _| if random.random_bool(0.1) { random.random_range(1..=9) } else { 0 })
}

/// A rectangle of many colours, in the upper left of a blank grid.
fn patch(random: &mut Random) -> Grid {
    let [(width, across), (height, down)] = [(); 2].map(|()| {
        let start = random.random_range(1..=2);
        (random.random_range(10..=12), start..start + random.random_range(2..=3))
    });
    grid(width, height, |x, y| {
        if across.contains(&x) && down.contains(&y) { random.random_range(1..=9) } else { 0 }
    })
}

/// Three boxes that differ in colour and area, each in its own quarter.
fn boxes(random: &mut Random) -> Grid {
    let mut colors = [1, 3, 5, 6, 7, 8, 9];
    let mut quarters = [[0, 0], [7, 0], [0, 7], [7, 7]];
    colors.shuffle(random);
    quarters.shuffle(random);
    let mut scene = grid(15, 15, |_, _| 0);
    for (rank, (corner, color)) in quarters.into_iter().zip(colors).take(3).enumerate() {
        let mut size = [3 + rank, 3 + rank + random.random_range(0..=1)];
        size.shuffle(random);
        let [across, down] = [0, 1].map(|axis| {
            let start = corner[axis] + random.random_range(1..=7 - size[axis]);
            start..start + size[axis]
        });
        let is_inside = |x, y| across.contains(&x) && down.contains(&y);
        scene = map(&scene, |x, y, cell| if is_inside(x, y) { color } else { cell });
    }
    scene
}

fn frames(random: &mut Random) -> Grid {
    hollow(&boxes(random))
}

/// Boxes among single cells that touch nothing.
fn specked(random: &mut Random) -> Grid {
    let mut scene = boxes(random);
    for _ in 0..20 {
        let [x, y] = scene.size().map(|side| random.random_range(0..side));
        if around(&scene, x, y).all(|cell| cell == 0) {
            scene.cells[y * scene.width + x] = random.random_range(1..=9);
        }
    }
    scene
}

fn flip(old: &Grid) -> Grid {
    map(old, |x, y, _| old.at(x, old.height - 1 - y))
}

fn mirror(old: &Grid) -> Grid {
    map(old, |x, y, _| old.at(old.width - 1 - x, y))
}

fn transpose(old: &Grid) -> Grid {
    grid(old.height, old.width, |x, y| old.at(y, x))
}

fn crop(old: &Grid) -> Grid {
    let trim_rows = |old: &Grid| {
        let is_inked = |row: &[u8]| row.iter().any(|&cell| cell != 0);
        let top = old.rows().position(is_inked).unwrap_or(0);
        let bottom = old.rows().rposition(is_inked).unwrap_or(0);
        grid(old.width, bottom + 1 - top, |x, y| old.at(x, top + y))
    };
    transpose(&trim_rows(&transpose(&trim_rows(old))))
}

fn top_half(old: &Grid) -> Grid {
    grid(old.width, old.height / 2, |x, y| old.at(x, y))
}

fn tile<const ACROSS: usize, const DOWN: usize>(old: &Grid) -> Grid {
    grid(ACROSS * old.width, DOWN * old.height, |x, y| old.at(x % old.width, y % old.height))
}

fn unfold_down(old: &Grid) -> Grid {
    grid(old.width, 2 * old.height, |x, y| old.at(x, y.min(2 * old.height - 1 - y)))
}

fn unfold_right(old: &Grid) -> Grid {
    transpose(&unfold_down(&transpose(old)))
}

fn scale<const BY: usize>(old: &Grid) -> Grid {
    grid(BY * old.width, BY * old.height, |x, y| old.at(x / BY, y / BY))
}

fn halve(old: &Grid) -> Grid {
    grid(old.width / 2, old.height / 2, |x, y| old.at(2 * x, 2 * y))
}

fn recolor<const FROM: u8, const TO: u8>(old: &Grid) -> Grid {
    map(old, |_, _, cell| if cell == FROM { TO } else { cell })
}

fn silhouette(old: &Grid) -> Grid {
    map(old, |_, _, cell| if cell == 0 { 0 } else { RED })
}

fn swap(old: &Grid) -> Grid {
    map(old, |_, _, cell| match cell {
        RED => YELLOW,
        YELLOW => RED,
        other => other,
    })
}

fn fall(old: &Grid) -> Grid {
    map(old, |x, y, _| {
        let upward = (0..old.height).rev().map(|y| old.at(x, y));
        upward.filter(|&cell| cell != 0).nth(old.height - 1 - y).unwrap_or(0)
    })
}

fn step_down(old: &Grid) -> Grid {
    map(old, |x, y, _| y.checked_sub(1).map_or(0, |above| old.at(x, above)))
}

fn rays(old: &Grid) -> Grid {
    map(old, |x, y, _| (0..=y).rev().map(|y| old.at(x, y)).find(|&cell| cell != 0).unwrap_or(0))
}

/// For frames of different colours, which neither nest nor touch.
fn fill_holes(old: &Grid) -> Grid {
    map(old, |x, y, cell| {
        let left = (0..x).rev().map(|x| old.at(x, y)).find(|&cell| cell != 0);
        let right = (x..old.width).map(|x| old.at(x, y)).find(|&cell| cell != 0);
        if cell == 0 && left.is_some() && left == right { YELLOW } else { cell }
    })
}

fn hollow(old: &Grid) -> Grid {
    map(old, |x, y, cell| if around(old, x, y).all(|other| other == cell) { 0 } else { cell })
}

fn halo(old: &Grid) -> Grid {
    map(
        old,
        |x, y, cell| {
            if cell == 0 && around(old, x, y).any(|other| other != 0) { YELLOW } else { cell }
        },
    )
}

fn remove_specks(old: &Grid) -> Grid {
    map(old, |x, y, cell| if around(old, x, y).all(|other| other == 0) { 0 } else { cell })
}

fn largest(old: &Grid) -> Grid {
    keep_color(old, |area| -area)
}

fn smallest(old: &Grid) -> Grid {
    keep_color(old, |area| area)
}

/// Only the colour whose area has the least `rank`.
fn keep_color(old: &Grid, rank: fn(isize) -> isize) -> Grid {
    let area = |color| old.cells.iter().filter(|&&cell| cell == color).count() as isize;
    let kept = (1..=9).filter(|&color| area(color) > 0).min_by_key(|&color| rank(area(color)));
    map(old, |_, _, cell| if Some(cell) == kept { cell } else { 0 })
}

fn symmetrize(old: &Grid) -> Grid {
    map(old, |x, y, cell| cell.max(old.at(old.width - 1 - x, y)))
}

fn border(old: &Grid) -> Grid {
    grid(old.width + 2, old.height + 2, |x, y| {
        let is_inside = (1..=old.width).contains(&x) && (1..=old.height).contains(&y);
        if is_inside { old.at(x - 1, y - 1) } else { 8 }
    })
}
