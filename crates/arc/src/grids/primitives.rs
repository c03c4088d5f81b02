//! The language: each primitive's name, its weight before learning, and its work for each cell.

use dreamcoder_language::Primitive;
use dreamcoder_language::eval::Hole;

use super::ops::{
    arrange, colors, copying, fields, geometry, lines, masks, moving, objects, repair, resize,
    tables, topology, traits,
};
use super::values::{Color, Field, GridFunction, Motion, Number, TableText, Trait, Ways};
use crate::Grid;

pub const COLORS: [&str; Grid::COLORS] =
    ["black", "blue", "red", "green", "yellow", "gray", "pink", "orange", "cyan", "brown"];
/// The largest number that is a constant.
pub const LARGEST: u16 = 10;

/// Initial weights of the primitives that return grids. The input variable has weight 1.
const COMMON: f64 = 0.12;
const USUAL: f64 = 0.05;
const RARE: f64 = 0.02;

pub fn all() -> Vec<Primitive> {
    [constants(), on_grids(), on_objects(), on_numbers(), witnessed()].concat()
}

fn op<Signature>(
    name: &str,
    weight: f64,
    effort: usize,
    function: impl GridFunction<Signature>,
) -> Primitive {
    function.define(name, effort).with_weight(weight)
}

fn constants() -> Vec<Primitive> {
    let ways = [
        ("up", 1),
        ("down", 2),
        ("left", 4),
        ("right", 8),
        ("up_left", 16),
        ("down_right", 32),
        ("up_right", 64),
        ("down_left", 128),
        ("vertical", 3),
        ("horizontal", 12),
        ("straight", 15),
        ("diagonal", 240),
        ("around", 255),
    ];
    let colors =
        (0..).zip(COLORS).map(|(color, name)| op(name, 1.0, 0, move || Some(Color(color))));
    let numbers =
        (0..=LARGEST).map(|number| op(&number.to_string(), 1.0, 0, move || Some(Number(number))));
    let ways = ways.map(|(name, bits)| {
        op(name, if bits & 15 == 0 && bits != 240 { 0.4 } else { 1.0 }, 0, move || Some(Ways(bits)))
    });
    let motions = (1..)
        .zip(&tables::TILES[1..8])
        .map(|(bits, name)| op(name, 1.0, 0, move || Some(Motion(bits))));
    let traits = (0..).zip(traits::TRAITS).map(|(at, (name, ..))| {
        op(name, if at == 0 { 4.0 } else { 1.0 }, 0, move || Some(Trait(at)))
    });
    colors.chain(numbers).chain(ways).chain(motions).chain(traits).collect()
}

fn on_grids() -> Vec<Primitive> {
    vec![
        op("major", 2.0, 1, colors::major),
        op("minor", 2.0, 1, colors::minor),
        op("dominant", 1.0, 1, colors::dominant),
        op("first_color", 0.5, 2, colors::first),
        op("last_color", 0.5, 2, colors::last),
        op("middle_color", 0.5, 0, colors::middle),
        op("only", 2.0 * COMMON, 1, colors::only),
        op("erase", COMMON, 1, colors::erase),
        op("solid", COMMON, 1, colors::solid),
        op("darken", RARE, 1, colors::darken),
        op("invert", RARE, 1, colors::invert),
        op("swap", RARE, 1, colors::swap),
        op("ranking", RARE, 1, colors::ranking),
        op("turn", 2.0 * COMMON, 2, geometry::turn),
        op("symmetrize", USUAL, 6, geometry::symmetrize),
        op("overlay", RARE, 1, geometry::overlay),
        op("crop", COMMON, 2, geometry::crop),
        op("crop_to", COMMON, 3, geometry::crop_to),
        op("trim", USUAL, 1, geometry::trim),
        op("pad", RARE, 1, geometry::pad),
        op("half", COMMON, 1, geometry::half),
        op("dedupe", USUAL, 3, geometry::dedupe),
        op("compact", USUAL, 3, geometry::compact),
        op("unrule", RARE, 3, geometry::unrule),
        op("unit", RARE, 5, geometry::unit),
        op("nest", USUAL, 3, geometry::nest),
        op("roll", RARE, 4, geometry::roll),
        op("shift", 2.0 * COMMON, 2, geometry::shift),
        op("rays", 2.0 * COMMON, 6, lines::rays),
        op("shoot", COMMON, 5, lines::shoot),
        op("reach", USUAL, 5, lines::reach),
        op("connect", COMMON, 6, lines::connect),
        op("meet", USUAL, 6, lines::meet),
        op("span", USUAL, 8, lines::span),
        op("prolong", RARE, 4, lines::prolong),
        op("corner_rays", RARE, 4, lines::corner_rays),
        op("bounce", RARE, 4, lines::bounce),
        op("repeat_lines", RARE, 8, lines::repeat_lines),
        op("stripes", COMMON, 5, lines::stripes),
        op("fall", USUAL, 5, lines::fall),
        op("fill_holes", USUAL, 15, topology::fill_holes),
        op("flood", RARE, 15, topology::flood),
        op("pour", RARE, 15, topology::pour),
        op("grow", USUAL, 4, topology::grow),
        op("interior", USUAL, 3, topology::interior),
        op("nearest", RARE, 10, topology::nearest),
        op("despeckle", RARE, 6, topology::despeckle),
        op("mend", USUAL, 80, repair::mend),
        op("uncover", RARE, 10, repair::uncover),
        op("complete", USUAL, 20, repair::complete),
        op("wallpaper", RARE, 15, repair::wallpaper),
        op("carry_on", RARE, 8, repair::carry_on),
        op("denoise", RARE, 30, repair::denoise),
    ]
}

fn on_objects() -> Vec<Primitive> {
    vec![
        op("shapes", 2.0, 8, objects::connected(8, true)),
        op("blobs", 2.0, 8, objects::connected(8, false)),
        op("parts", 2.0, 8, objects::connected(4, true)),
        op("clumps", 1.0, 8, objects::connected(4, false)),
        op("whole", 0.7, 5, objects::whole),
        op("by_color", 1.5, 6, objects::by_color),
        op("regions", 0.5, 25, objects::regions),
        op("gaps", 1.0, 20, objects::gaps),
        op("panels", 1.5, 12, objects::panels),
        op("block", 0.3, 5, objects::block),
        op("block_of", 0.3, 10, objects::block_of),
        op("most", 6.0, 3, objects::most),
        op("least", 6.0, 3, objects::least),
        op("having", 2.0, 1, objects::having),
        op("others", 1.0, 1, objects::others),
        op("sort", 0.5, 3, objects::sort),
        op("color_of", 1.0, 0, arrange::color),
        op("draw", 2.0 * COMMON, 1, arrange::draw),
        op("remove", USUAL, 1, arrange::remove),
        op("cut", 4.0 * COMMON, 1, arrange::cut),
        op("surroundings", RARE, 1, arrange::surroundings),
        op("rims", RARE, 2, arrange::rims),
        op("boxes", COMMON, 1, arrange::boxes),
        op("centers", USUAL, 1, arrange::centers),
        op("flatten", USUAL, 1, arrange::flatten),
        op("stain", USUAL, 1, arrange::stain),
        op("evert", RARE, 2, arrange::evert),
        op("borrow", USUAL, 2, arrange::borrow),
        op("liken", USUAL, 2, arrange::liken),
        op("turn_each", USUAL, 2, moving::turn_each),
        op("unfold_each", RARE, 2, copying::unfold),
        op("hop", RARE, 2, moving::hop),
        op("slide", USUAL, 3, moving::slide),
        op("attract", USUAL, 3, moving::attract),
        op("point", USUAL, 3, moving::point(false)),
        op("strike", RARE, 3, moving::point(true)),
        op("fire", RARE, 2, moving::fire(false)),
        op("fire_through", RARE, 2, moving::fire(true)),
        op("orbit", USUAL, 3, copying::orbit),
        op("march", RARE, 10, copying::march),
        op("copy_onto", COMMON, 2, copying::copy_onto),
        op("imitate", USUAL, 30, copying::imitate),
        op("pile", USUAL, 2, arrange::pile),
        op("share", RARE, 3, copying::share),
        op("summary", USUAL, 1, arrange::summary),
        op("list", RARE, 1, arrange::list),
        op("row_of", RARE, 2, arrange::line_up(false)),
        op("column_of", RARE, 2, arrange::line_up(true)),
    ]
}

fn on_numbers() -> Vec<Primitive> {
    vec![
        op("width", 1.5, 0, |grid: &Grid| Some(Number(grid.width as u16))),
        op("height", 1.5, 0, |grid: &Grid| Some(Number(grid.height as u16))),
        op("count_colors", 1.0, 1, colors::count_colors),
        op("count_ink", 1.0, 1, colors::count_ink),
        op("count", 2.0, 0, objects::count),
        op("value", 2.0, 1, traits::value),
        op("side", 0.7, 2, traits::side),
        op("measure", 10.0, 3, traits::measure),
        op("depth", 2.0, 6, fields::depth),
        op("alike", 1.0, 10, fields::alike),
        op("sight", 1.0, 8, fields::sight),
        op("run", 1.0, 20, fields::run),
        op("line_ink", 1.0, 3, fields::line_ink),
        op("distance", 0.5, 15, fields::distance),
        op("thickness", 0.5, 25, fields::thickness),
        op("frequency", 0.5, 1, fields::frequency),
        op("rank", 3.0, 2, fields::rank(false)),
        op("rank_up", 2.0, 2, fields::rank(true)),
        op("mod2", 2.0, 1, fields::cycle(2)),
        op("mod3", 1.0, 1, fields::cycle(3)),
    ]
}

/// The primitives that are not enumerated: witness functions infer their arguments from outputs.
pub fn witnessed() -> Vec<Primitive> {
    let resizings = resize::RESIZINGS.map(|(name, resize)| {
        op(name, USUAL, 3, move |&Number(width): &Number, &Number(height): &Number, grid: &Grid| {
            resize([width.into(), height.into()], grid)
        })
    });
    let others = [
        op("gauge", USUAL, 1, resize::gauge),
        op("plus", 1.0, 0, |a: &Number, b: &Number| a.0.checked_add(b.0).map(Number)),
        op("times", 2.0, 0, |a: &Number, b: &Number| a.0.checked_mul(b.0).map(Number)),
        op("ink", 2.0, 1, masks::ink),
        op("is", 2.0, 1, masks::is),
        op("equals", 1.0, 1, masks::equals),
        op("exceeds", 0.5, 1, masks::exceeds),
        op("not", 1.0, 1, masks::not),
        op("and", 1.0, 1, masks::and),
        op("paint", 4.0 * COMMON, 1, masks::paint),
        op("copy", 2.0 * COMMON, 1, masks::copy),
        Primitive::with_hole("TABLE", "table", Hole::Table(tables::tabulate), |_, [table]| table),
        op("recolor", COMMON, 5, |table: &TableText, grid: &Grid| tables::look_up(table, &[grid])),
        op("by_number", USUAL, 5, |table: &TableText, field: &Field, grid: &Grid| {
            tables::look_up(table, &[&field.0, grid])
        }),
        op("by_pair", USUAL, 5, |table: &TableText, key: &Grid, grid: &Grid| {
            tables::look_up(table, &[key, grid])
        }),
        op("by_case", RARE, 5, tables::by_case),
        op("stamp", USUAL, 5, tables::stamp),
        op("mosaic", USUAL, 5, tables::mosaic),
    ];
    resizings.into_iter().chain(others).collect()
}
