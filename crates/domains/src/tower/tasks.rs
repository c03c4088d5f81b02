//! The bundled towers: families of buildings, each at several sizes.
//!
//! A building is the text of a program in which `k` stands for what follows it.

use crate::drawing::marks::then;

pub fn programs() -> Vec<(String, String)> {
    let mut all = Vec::new();
    let mut add = |name: String, building: String| all.push((name, building));
    for height in [1, 2, 3, 6, 4, 8] {
        add(format!("gate {height} high"), gate(height));
    }
    for (count, gap) in [(3, 4), (6, 2), (5, 5), (8, 3)] {
        add(format!("fence of {count}, {gap} apart"), row(count, POST, gap));
    }
    for count in [2, 4, 3, 7] {
        add(format!("{count} gates stacked"), repeat(count, &aside(&gate(1))));
    }
    for (count, height, gap) in [
        (2, 1, 8),
        (3, 2, 6),
        (5, 1, 6),
        (4, 3, 7),
        (6, 2, 8),
        (2, 4, 6),
        (5, 3, 6),
        (7, 1, 7),
        (3, 5, 8),
        (4, 1, 6),
        (8, 2, 6),
        (6, 4, 6),
    ] {
        add(
            format!("arcade of {count}, {height} high, {gap} apart"),
            row(count, &gate(height), gap),
        );
    }
    for (width, height) in [(2, 2), (4, 2), (3, 4), (7, 1), (5, 2), (2, 6), (8, 3), (4, 4), (7, 4)]
    {
        add(format!("wall {width} by {height}"), wall(width, height));
    }
    for (name, step, gap) in
        [("slabs", SLAB, 6), ("posts", POST, 2), ("gates", &aside(&gate(1)), 6)]
    {
        for steps in [4, 6, 5] {
            let column = format!("(tower_loopM i (λ (_ k) {step}) k)");
            add(format!("{steps} steps of {name}"), counting(steps, &then(&column, &walk(gap))));
        }
    }
    for (count, gap) in [(5, 2), (7, 3), (8, 1)] {
        add(format!("{count} slabs leaning by {gap}"), repeat(count, &then(SLAB, &walk(gap))));
    }
    for (floors, width) in [(2, 3), (3, 2), (4, 4), (3, 5), (2, 6), (5, 3)] {
        add(
            format!("house of {floors} floors, {width} wide"),
            repeat(floors, &aside(&row(width, &gate(1), 6))),
        );
    }
    for (width, height) in [(3, 2), (4, 3), (5, 1)] {
        let base = then(&wall(width, 1), &walk(4));
        add(format!("gate {height} high on a wall of {width}"), then(&base, &gate(height)));
        add(format!("arcade on a wall of {width}"), then(&base, &row(width - 1, &gate(height), 6)));
        add(format!("battlements on a wall of {width}"), then(&base, &row(width + 1, POST, 4)));
    }
    all
}

const POST: &str = "(1x3 k)";
const SLAB: &str = "(3x1 k)";

fn walk(distance: usize) -> String {
    format!("(moveHand {distance} k)")
}

fn aside(building: &str) -> String {
    format!("(tower_embed (λ (k) {building}) k)")
}

fn repeat(count: usize, body: &str) -> String {
    format!("(tower_loopM {count} (λ (_ k) {body}) k)")
}

/// A loop whose body may use the index `i`.
fn counting(count: usize, body: &str) -> String {
    format!("(tower_loopM {count} (λ (i k) {body}) k)")
}

fn row(count: usize, building: &str, gap: usize) -> String {
    repeat(count, &then(&aside(building), &walk(gap)))
}

fn gate(height: usize) -> String {
    let legs = repeat(height, &then(POST, &aside(&then(&walk(4), POST))));
    then(&then(&legs, &walk(2)), SLAB)
}

fn wall(width: usize, height: usize) -> String {
    let course = row(width, SLAB, 6);
    repeat(height, &then(&aside(&course), &aside(&then(&walk(3), &course))))
}
