//! Fitted primitives: each takes a look-up table that is inferred from the examples.
//!
//! A table is text, so that a finished program runs as it is printed.

use std::collections::{BTreeMap, BTreeSet};

use dreamcoder_language::eval::Heap;
use dreamcoder_language::{Primitive, Value};

use super::geometry::turn;
use crate::Grid;
use crate::grids::cells::{Cells, Frame, Point, plus};
use crate::grids::values::{Field, Motion, Number, TableText};

/// The log-likelihood penalty for each entry of a table.
const ENTRY_NATS: f64 = 2.0;
/// The extra penalty for an entry that only one example supports.
const LONELY_NATS: f64 = 5.0;
/// The largest offset, on either axis, in a stencil (the table of `stamp`).
const REACH: i32 = 3;
/// A wildcard in a stencil: any ink as the source, or the source's colour as the result.
const ANY: u8 = 10;
/// The tiles of a mosaic, in the order of [`Motion`], and an empty one.
pub const TILES: [&str; 9] = [
    "as_is",
    "mirror_x",
    "mirror_y",
    "half_turn",
    "transpose",
    "turn_left",
    "turn_right",
    "antitranspose",
    "blank",
];

/// The arguments after the table, and the output.
pub type TableExample<'a> = (Vec<&'a Grid>, &'a Grid);

/// An entry's text, and a bit set of the examples that support it.
type TableEntry = (String, u64);

/// Infers the table for the primitive `name`, and returns it with its penalty in nats.
pub fn fit(name: &str, cases: &[TableExample<'_>]) -> Option<(String, f64)> {
    let entries = match name {
        "recolor" | "by_number" | "by_pair" => fit_lookup(cases),
        "stamp" => fit_stencil(cases),
        "mosaic" => return fit_mosaic(cases),
        "by_case" => fit_cases(cases),
        _ => None,
    }?;
    let price = |(_, seen_in): &TableEntry| {
        ENTRY_NATS + if seen_in.count_ones() == 1 { LONELY_NATS } else { 0.0 }
    };
    let texts: Vec<_> = entries.iter().map(|entry| entry.0.as_str()).collect();
    (!entries.is_empty()).then(|| (texts.join(" "), entries.iter().map(price).sum()))
}

/// Like `fit`, for examples given as values on a machine's `heap`.
pub fn tabulate(
    primitive: &Primitive,
    cases: &[(Vec<Value>, Value)],
    heap: &Heap,
) -> Option<(String, f64)> {
    let read = |&value: &Value| {
        heap.get::<Grid>(value)
            .map(|grid| Grid::clone(&grid))
            .or_else(|| Some(heap.get::<Field>(value)?.0.clone()))
            .or_else(|| (!value.is_error()).then(|| key_of(value.as_int() as usize)))
    };
    let case = |(arguments, output): &(Vec<Value>, Value)| {
        Some((arguments.iter().map(read).collect::<Option<Vec<_>>>()?, read(output)?))
    };
    let grids: Vec<_> = cases.iter().map(case).collect::<Option<_>>()?;
    fit(
        primitive.name(),
        &grids
            .iter()
            .map(|(arguments, output)| (arguments.iter().collect(), output))
            .collect::<Vec<_>>(),
    )
}

/// Recolours by entries like `3>4`, or `2,3>4` for two `keys`. Other cells copy the last key grid.
pub fn look_up(TableText(table): &TableText, keys: &[&Grid]) -> Option<Grid> {
    let (entries, grid) = (parse(table)?, keys.last()?);
    keys.iter().all(|key| key.size() == grid.size()).then_some(())?;
    let cell = |at: usize| {
        let entry = entries.iter().find(|(key, _)| {
            key.iter().copied().eq(keys.iter().map(|grid| i32::from(grid.cells[at])))
        });
        entry.map_or(Some(grid.cells[at]), |entry| Some(entry.1).filter(|&color| color < ANY))
    };
    Some(Grid { cells: (0..grid.cells.len()).map(cell).collect::<Option<_>>()?, ..**grid })
}

fn fit_lookup(cases: &[TableExample<'_>]) -> Option<Vec<TableEntry>> {
    let mut colors = [[u8::MAX; Grid::COLORS]; 256];
    for (keys, output) in cases {
        let (first, last) = (keys.first()?, keys.last()?);
        (first.size() == output.size() && last.size() == output.size()).then_some(())?;
        for ((&a, &b), &wanted) in first.cells.iter().zip(&last.cells).zip(&output.cells) {
            let known = colors[usize::from(a)].get_mut(usize::from(b))?;
            (*known == wanted || std::mem::replace(known, wanted) == u8::MAX).then_some(())?;
        }
    }
    let mut changes = BTreeMap::<_, u64>::new();
    for (case, (keys, output)) in cases.iter().enumerate() {
        let cells = keys[0].cells.iter().zip(&keys[keys.len() - 1].cells).zip(&output.cells);
        for ((a, b), new) in cells.filter(|((_, old), new)| old != new) {
            *changes.entry([a, b, new]).or_default() |= 1 << (case % 64);
        }
    }
    let text = |[a, b, new]: [&u8; 3]| {
        if cases[0].0.len() == 1 { format!("{b}>{new}") } else { format!("{a},{b}>{new}") }
    };
    Some(changes.into_iter().map(|(change, seen_in)| (text(change), seen_in)).collect())
}

/// Looks up a whole grid by `number`, in entries like `3>12/21`, where `/` separates rows.
pub fn by_case(TableText(table): &TableText, &Number(number): &Number) -> Option<Grid> {
    let prefix = format!("{number}>");
    let rows = table.split_whitespace().find_map(|entry| entry.strip_prefix(&prefix))?.split('/');
    Grid::read(
        &rows.map(|row| row.chars().map(|digit| digit.to_digit(10)).collect::<Vec<_>>()).collect(),
    )
    .ok()
}

/// Encodes a number as a 2 × 1 grid, so that it can be a table's key.
pub fn key_of(number: usize) -> Grid {
    Grid { width: 2, height: 1, cells: (number as u16).to_be_bytes().into() }
}

fn fit_cases(cases: &[TableExample<'_>]) -> Option<Vec<TableEntry>> {
    let mut grids = BTreeMap::new();
    for (case, (keys, output)) in cases.iter().enumerate() {
        let (known, seen_in) = grids
            .entry(u16::from_be_bytes(keys[0].cells[..].try_into().ok()?))
            .or_insert((output, 0));
        (*known == output && output.cells.len() <= 25).then(|| *seen_in |= 1 << (case % 64))?;
    }
    let row = |row: &[u8]| row.iter().map(u8::to_string).collect::<String>();
    let entry = |(number, (grid, seen_in)): (_, (&&Grid, u64))| {
        (format!("{number}>{}", grid.rows().map(row).collect::<Vec<_>>().join("/")), seen_in)
    };
    (grids.len() < cases.len()).then(|| grids.into_iter().map(entry).collect())
}

/// Applies entries `source,dx,dy>colour`: `2,-1,0>4` paints a 4 to the left of each 2. The number
/// 10 is the wildcard `ANY`. Only background and the source cell itself are painted.
pub fn stamp(TableText(table): &TableText, grid: &Grid) -> Option<Grid> {
    let (ink, background, mut stamped) = (grid.ink(), grid.background(), grid.clone());
    for (key, new) in parse(table)?.iter().rev() {
        let &[source, x, y] = &key[..] else { return None };
        for &(point, color) in
            ink.iter().filter(|cell| [cell.1, ANY].map(i32::from).contains(&source))
        {
            if [x, y] == [0, 0] || grid.get(plus(point, [x, y])) == Some(background) {
                stamped.set(plus(point, [x, y]), if *new >= ANY { color } else { *new });
            }
        }
    }
    Some(stamped)
}

fn fit_stencil(cases: &[TableExample<'_>]) -> Option<Vec<TableEntry>> {
    let seen = cases.iter().map(|(keys, output)| {
        Some((keys[0], keys[0].ink(), keys[0].background(), *output))
            .filter(|_| keys[0].size() == output.size())
    });
    let seen: Vec<_> = seen.collect::<Option<_>>()?;
    seen.iter().all(|case| case.1.len() <= 40).then_some(())?;
    let mut steps: Vec<Point> =
        Frame { corner: [0, 0], size: [1, 1] }.grown(REACH).points().collect();
    steps.sort_by_key(|[x, y]| x * x + y * y);
    let (mut entries, mut done) = (Vec::<TableEntry>::new(), BTreeSet::new());
    for (source, step) in
        (0..=ANY).rev().flat_map(|source| steps.iter().map(move |&step| (source, step)))
    {
        // The cells that the entry would paint: ((example, place), old, new, source colour).
        let mut cells = Vec::new();
        for (case, (grid, ink, background, output)) in seen.iter().enumerate() {
            for &(point, own) in ink.iter().filter(|cell| source == ANY || cell.1 == source) {
                let place = plus(point, step);
                let old = grid.get(place).filter(|old| step == [0, 0] || old == background);
                cells.extend(
                    old.zip(output.get(place)).map(|(old, new)| ((case, place), old, new, own)),
                );
            }
        }
        cells.retain(|cell| !done.contains(&cell.0));
        let Some(&(_, old, first, _)) = cells.first() else { continue };
        let new =
            if source == ANY && cells.iter().all(|cell| cell.2 == cell.3) { ANY } else { first };
        if first != old && (new == ANY || cells.iter().all(|cell| cell.2 == new)) {
            done.extend(cells.iter().map(|cell| cell.0));
            let seen_in = cells.iter().fold(0, |bits, cell| bits | 1 << (cell.0.0 % 64));
            entries.push((format!("{source},{},{}>{new}", step[0], step[1]), seen_in));
        }
    }
    let table =
        TableText(entries.iter().map(|entry| entry.0.as_str()).collect::<Vec<_>>().join(" "));
    seen.iter().all(|case| stamp(&table, case.0).as_ref() == Some(case.3)).then_some(entries)
}

/// Tiles turned copies of `grid`. The table has rows of names from `TILES`, separated by `/`.
pub fn mosaic(TableText(table): &TableText, grid: &Grid) -> Option<Grid> {
    let tiles = tiles(grid);
    let tile = |name| tiles[TILES.iter().position(|&known| known == name)?].as_ref();
    let rows =
        table.split('/').map(|row| row.split_whitespace().map(tile).collect::<Option<Vec<_>>>());
    let rows: Vec<_> = rows.collect::<Option<_>>()?;
    rows.iter().all(|row| row.len() == rows[0].len()).then_some(())?;
    let [width, height] = grid.size();
    Grid::from_fn(rows[0].len() * width, rows.len() * height, |x, y| {
        rows[y / height][x / width].at(x % width, y % height)
    })
}

fn fit_mosaic(cases: &[TableExample<'_>]) -> Option<(String, f64)> {
    let [across, down] = cases
        .first()
        .map(|(keys, output)| [output.width / keys[0].width, output.height / keys[0].height])?;
    let fits = |(keys, output): &TableExample<'_>| {
        output.size() == [across * keys[0].width, down * keys[0].height]
    };
    ((2..=25).contains(&(across * down)) && cases.iter().all(fits)).then_some(())?;
    let all: Vec<_> = cases.iter().map(|case| tiles(case.0[0])).collect();
    let name = |x: usize, y: usize| {
        let is_right = |&kind: &usize| {
            cases.iter().zip(&all).all(|((keys, output), tiles)| {
                let size = keys[0].frame().size;
                tiles[kind]
                    == output.cut(Frame { corner: [x as i32 * size[0], y as i32 * size[1]], size })
            })
        };
        (0..TILES.len()).find(is_right).map(|kind| TILES[kind])
    };
    let row = |y| Some((0..across).map(|x| name(x, y)).collect::<Option<Vec<_>>>()?.join(" "));
    Some(((0..down).map(row).collect::<Option<Vec<_>>>()?.join(" / "), (across * down) as f64))
}

/// The tile for each name in `TILES`; `None` where turning changes the size of `grid`.
fn tiles(grid: &Grid) -> Vec<Option<Grid>> {
    let turned =
        Motion::all().map(|motion| turn(&motion, grid).filter(|tile| tile.size() == grid.size()));
    turned.chain([Some(grid.blank())]).collect()
}

fn parse(table: &str) -> Option<Vec<(Vec<i32>, u8)>> {
    let entry = |entry: &str| {
        let (key, color) = entry.split_once('>')?;
        let key = key.split(',').map(|part| part.parse::<i16>().ok().map(i32::from));
        Some((key.collect::<Option<_>>()?, color.parse().ok()?))
    };
    table.split_whitespace().map(entry).collect()
}
