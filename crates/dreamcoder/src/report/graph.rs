//! The library as a graph: a band for each layer, with each invention below those that it is made of.

use serde::Serialize;

use super::library::Entry;
use super::shortened;

const WIDTH: usize = 1120;
/// The room on the left for the names of the layers.
const MARGIN: usize = 64;
/// The width and height of a node with a picture, and of one with a type.
const PICTURED: [usize; 2] = [72, 88];
const TYPED: [usize; 2] = [132, 44];
const TYPE_LENGTH: usize = 20;
const GAP: [usize; 2] = [10, 40];

#[derive(Default, Serialize)]
pub struct Graph {
    size: [usize; 2],
    node: [usize; 2],
    /// The top and the height of each layer.
    bands: Vec<[usize; 2]>,
    nodes: Vec<Node>,
    /// The positions of a part and of the invention that has it.
    edges: Vec<[usize; 2]>,
}

#[derive(Serialize)]
struct Node {
    x: usize,
    y: usize,
    picture: Option<String>,
    label: String,
}

impl Graph {
    pub fn of(library: &[Entry]) -> Self {
        let mut nodes: Vec<_> = library.iter().map(Node::of).collect();
        let node = if nodes.iter().any(|node| node.picture.is_some()) { PICTURED } else { TYPED };
        let (per_row, row_height) = ((WIDTH - MARGIN) / (node[0] + GAP[0]), node[1] + GAP[1]);
        let (mut bands, mut top) = (Vec::new(), 0);
        for layer in 1..=library.iter().map(|entry| entry.layer).max().unwrap_or(0) {
            let mut members: Vec<_> =
                (0..nodes.len()).filter(|&i| library[i].layer == layer).collect();
            // Near its parts, so that few edges cross.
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

impl Node {
    fn of(entry: &Entry) -> Self {
        let example = entry.examples.first().filter(|_| !entry.is_shown_in_use);
        let picture = example.and_then(|example| example.exhibit.picture.clone());
        let label = shortened(&entry.ty.to_string().replace(" -> ", "→"), TYPE_LENGTH);
        Self { x: 0, y: 0, picture, label }
    }
}
