//! The library as a graph: a band per layer, with each invention below those that it calls.

use serde::Serialize;

use super::library::InventionCard;
use super::shortened;

const WIDTH: usize = 1120;
/// The room on the left for the names of the layers.
const MARGIN: usize = 64;
/// The width and height of a node with a picture, and of one with a type.
const PICTURED: [usize; 2] = [84, 100];
const TYPED: [usize; 2] = [132, 56];
/// The width and height of a character of a type, and the height of the name above it.
const CHARACTER: [usize; 2] = [6, 13];
const NAME_HEIGHT: usize = 24;
const GAP: [usize; 2] = [10, 40];

#[derive(Default, Serialize)]
pub struct Graph {
    size: [usize; 2],
    node: [usize; 2],
    /// The top and the height of each layer.
    bands: Vec<[usize; 2]>,
    nodes: Vec<GraphNode>,
    /// Pairs of node indices: a callee and its caller.
    edges: Vec<[usize; 2]>,
}

#[derive(Serialize)]
struct GraphNode {
    x: usize,
    y: usize,
    picture: Option<String>,
    /// The invention's type, broken into lines.
    label: Vec<String>,
}

impl Graph {
    pub fn of(library: &[InventionCard]) -> Self {
        let node =
            if library.iter().any(|entry| picture(entry).is_some()) { PICTURED } else { TYPED };
        let unplaced = |entry| GraphNode {
            x: 0,
            y: 0,
            picture: picture(entry).cloned(),
            label: label(entry, node),
        };
        let mut nodes: Vec<_> = library.iter().map(unplaced).collect();
        let (per_row, row_height) = ((WIDTH - MARGIN) / (node[0] + GAP[0]), node[1] + GAP[1]);
        let (mut bands, mut top) = (Vec::new(), 0);
        for layer in 1..=library.iter().map(|entry| entry.layer).max().unwrap_or(0) {
            let mut members: Vec<_> =
                (0..nodes.len()).filter(|&i| library[i].layer == layer).collect();
            // Order the nodes by the mean x of their callees, so that few edges cross.
            members.sort_by_key(|&member| {
                let parts = &library[member].parts;
                parts.iter().map(|&part| nodes[part].x).sum::<usize>() / parts.len().max(1)
            });
            let rows = members.len().div_ceil(per_row).max(1);
            for (row, members) in members.chunks(members.len().div_ceil(rows).max(1)).enumerate() {
                let step = ((WIDTH - MARGIN) / members.len()).min(node[0] * 3 / 2 + GAP[0]);
                let left = (WIDTH + MARGIN - step * (members.len() - 1) - node[0]) / 2;
                for (column, &member) in members.iter().enumerate() {
                    nodes[member].x = left + column * step;
                    nodes[member].y = top + row * row_height + GAP[1] / 2;
                }
            }
            bands.push([top, rows * row_height]);
            top += rows * row_height;
        }
        let edges = library.iter().enumerate();
        let edges =
            edges.flat_map(|(whole, entry)| entry.parts.iter().map(move |&part| [part, whole]));
        Self { size: [WIDTH, top], node, bands, nodes, edges: edges.collect() }
    }
}

fn picture(entry: &InventionCard) -> Option<&String> {
    entry.examples.first().filter(|_| !entry.is_shown_in_use)?.exhibit.picture.as_ref()
}

/// The type of `entry`, broken after arrows to fit a node of this size.
fn label(entry: &InventionCard, [width, height]: [usize; 2]) -> Vec<String> {
    let (columns, rows) = (width / CHARACTER[0] - 1, (height - NAME_HEIGHT) / CHARACTER[1]);
    let mut lines: Vec<String> = Vec::new();
    for part in entry.ty.to_string().replace(" -> ", "→").split_inclusive('→') {
        let is_last = lines.len() == rows;
        match lines.last_mut() {
            Some(line) if is_last || line.chars().chain(part.chars()).count() <= columns => {
                *line += part
            }
            _ => lines.push(part.to_owned()),
        }
    }
    lines.iter().map(|line| shortened(line, columns)).collect()
}
