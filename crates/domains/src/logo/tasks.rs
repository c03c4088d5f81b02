//! The bundled drawings: families of figures, each at several sizes and counts.
//!
//! A figure is the text of a program in which `k` stands for what follows it.

use crate::drawing::marks::then;

pub fn programs() -> Vec<(String, String)> {
    let mut all = Vec::new();
    let mut add = |name: String, figure: String| all.push((name, figure));
    for (sides, side) in [
        (3, 2),
        (4, 1),
        (5, 2),
        (6, 1),
        (3, 4),
        (4, 4),
        (8, 2),
        (7, 2),
        (5, 3),
        (9, 1),
        (6, 3),
        (4, 5),
    ] {
        add(format!("{sides} sides of {side}"), polygon(sides, &units(side)));
    }
    for (sides, tilt) in [(3, 4), (4, 8), (5, 6), (6, 4)] {
        add(
            format!("{sides} sides, tilted by 1/{tilt}"),
            then(&turn(tilt), &polygon(sides, &units(2))),
        );
    }
    for size in [1, 2, 4, 3, 6, 7] {
        add(format!("arc of {size}"), arc(&size.to_string()));
        add(format!("ring of {size}"), ring(&size.to_string()));
    }
    for (points, step) in [(5, 2), (7, 3), (8, 3), (7, 2), (9, 2)] {
        let stroke = forward(&units(5), &format!("(logo_MULA {} {step})", part(points)));
        add(format!("star {points}/{step}"), repeat(points, &stroke));
    }
    for (turns, corners) in [(6, 4), (7, 3), (9, 4), (5, 6), (9, 3)] {
        let stroke = forward("(logo_MULL logo_UL i)", &part(corners));
        add(format!("spiral of {turns} with {corners} corners"), counting(turns, &stroke));
    }
    for count in [2, 4, 6] {
        let stroke = forward("(logo_MULL logo_epsL i)", &format!("(logo_MULA logo_epsA {count})"));
        add(format!("snail {count}"), counting(20, &stroke));
    }
    for (count, sides) in [(4, 3), (5, 6), (6, 4)] {
        let figure = counting(count, &polygon(sides, "(logo_MULL logo_UL i)"));
        add(format!("{count} nested figures of {sides} sides"), figure);
    }
    add("nested rings".into(), counting(7, &ring("i")));

    let [stroke, gap] = [line(1), hop(1)];
    let motifs = [
        ("strokes", line(2)),
        ("triangles", polygon(3, &units(1))),
        ("arcs", arc("2")),
        ("rings", ring("2")),
        ("pentagons", polygon(5, &units(1))),
        ("flags", then(&line(2), &polygon(3, &units(1)))),
        ("balloons", then(&line(2), &ring("1"))),
        ("far squares", then(&hop(2), &polygon(4, &units(1)))),
        ("far arcs", then(&gap, &arc("2"))),
        ("hooks", then(&stroke, &arc("2"))),
        ("rays", then(&gap, &line(2))),
    ];
    for (number, (name, motif)) in motifs.iter().enumerate() {
        for count in [3 + number % 3, 6 + number % 4] {
            add(
                format!("wheel of {count} {name}"),
                repeat(count, &then(&aside(motif), &turn(count))),
            );
        }
    }
    for (number, (name, motif)) in motifs[1..5].iter().enumerate() {
        for count in [2 + number % 2, 4] {
            add(format!("row of {count} {name}"), repeat(count, &then(&aside(motif), &hop(2))));
        }
        add(format!("a stroke, then {name}"), then(&then(&line(2), &gap), motif));
    }
    for count in [2, 3, 4] {
        let back = format!("(logo_SUBA logo_ZA {})", part(4));
        let step = then(&forward(&units(2), &part(4)), &forward(&units(1), &back));
        add(format!("{count} stairs"), repeat(count, &step));
        add(format!("{count} dashes"), repeat(count, &then(&stroke, &hop(1))));
    }
    all
}

fn units(count: usize) -> String {
    if count == 1 { "logo_UL".into() } else { format!("(logo_MULL logo_UL {count})") }
}

fn part(count: usize) -> String {
    format!("(logo_DIVA logo_UA {count})")
}

fn forward(length: &str, angle: &str) -> String {
    format!("(logo_FWRT {length} {angle} k)")
}

fn line(length: usize) -> String {
    forward(&units(length), "logo_ZA")
}

fn hop(length: usize) -> String {
    format!("(logo_PT (λ (k) {}) k)", line(length))
}

fn turn(count: usize) -> String {
    forward("logo_ZL", &part(count))
}

fn aside(figure: &str) -> String {
    format!("(logo_GETSET (λ (k) {figure}) k)")
}

fn repeat(count: usize, body: &str) -> String {
    counting(count, body).replacen("(i k)", "(_ k)", 1)
}

/// A loop whose body may use the index `i`.
fn counting(count: usize, body: &str) -> String {
    let count = if count == 20 { "logo_IFTY".into() } else { count.to_string() };
    format!("(logo_forLoop {count} (λ (i k) {body}) k)")
}

fn polygon(sides: usize, length: &str) -> String {
    repeat(sides, &forward(length, &part(sides)))
}

fn arc(size: &str) -> String {
    repeat(20, &forward(&format!("(logo_MULL logo_epsL {size})"), "logo_epsA"))
}

fn ring(size: &str) -> String {
    repeat(2, &arc(size))
}
