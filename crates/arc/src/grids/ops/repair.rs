//! Finding the symmetry or the period of a grid, to restore what is hidden, missing or noisy.

use foldhash::HashMap;

use super::geometry::{frame_of, mismatches};
use crate::Grid;
use crate::grids::cells::{Cells, Counts, Frame, Point, commonest, minus, plus, walk, without};
use crate::grids::values::{Color, Motion};

/// A motion about the origin, and a shift after it.
type Isometry = (Motion, Point);

/// Treats cells of this colour as occluded, and restores them from the symmetries of the rest.
pub fn mend(&Color(hidden): &Color, grid: &Grid) -> Option<Grid> {
    let counts = grid.counts();
    let known = grid.cells.len() - counts[usize::from(hidden)];
    (known < grid.cells.len() && 2 * known > grid.cells.len() && grid.cells.len() <= 1_600)
        .then_some(())?;
    // Rare colours refute a symmetry soonest.
    let mut cells: Vec<_> = grid
        .frame()
        .points()
        .zip(grid.cells.iter().copied())
        .filter(|cell| cell.1 != hidden)
        .collect();
    cells.sort_by_key(|cell| counts[usize::from(cell.1)]);
    let plain = commonest(&without(counts, hidden))?;
    let telling = known - counts[usize::from(plain)];
    let support = |(motion, shift): Isometry| {
        let mut matched = 0;
        for (seen, &(point, color)) in cells.iter().enumerate() {
            match grid.get(plus(motion.of(point), shift)) {
                Some(other) if other == color => matched += usize::from(color != plain),
                Some(other) if other != hidden => return None,
                _ if seen > telling && 5 * matched < telling => return None,
                _ => {}
            }
        }
        (5 * matched >= telling.max(5)).then_some((matched, (motion, shift)))
    };
    let mut symmetries: Vec<_> = candidates(grid).filter_map(support).collect();
    symmetries.sort_by_key(|symmetry| std::cmp::Reverse(symmetry.0));
    let mut mended = grid.clone();
    let mut open: Vec<_> =
        grid.frame().points().filter(|&point| grid.get(point) == Some(hidden)).collect();
    for _ in 0..3 {
        open.retain(|&point| {
            let mut images = symmetries
                .iter()
                .filter_map(|&(_, (motion, shift))| mended.get(plus(motion.of(point), shift)));
            images.find(|&color| color != hidden).map(|color| mended.set(point, color)).is_none()
        });
    }
    Some(mended)
}

/// What [`mend`] finds under the cells of this colour.
pub fn uncover(hidden: &Color, grid: &Grid) -> Option<Grid> {
    let frame = frame_of(hidden, grid)
        .filter(|frame| frame.area() == grid.counts()[usize::from(hidden.0)])?;
    mend(hidden, grid)?.cut(frame)
}

/// The isometries to test: shifts by up to 2/3 of a side, and the other motions by up to 1/2.
fn candidates(grid: &Grid) -> impl Iterator<Item = Isometry> {
    let size = grid.frame().size;
    let shifts = move |motion: Motion| {
        let (far, reach) = (
            motion.of(minus(size, [1, 1])),
            size.map(|side| if motion == Motion::AS_IS { side * 2 / 3 } else { side / 2 }),
        );
        let centred = [0, 1].map(|axis| (size[axis] - 1 - far[axis]) / 2);
        let near = (-reach[1]..=reach[1])
            .flat_map(move |y| (-reach[0]..=reach[0]).map(move |x| plus(centred, [x, y])));

        near.filter(move |&shift| motion.allows(shift)).map(move |shift| (motion, shift))
    };
    Motion::all()
        .flat_map(shifts)
        .filter(|&(motion, shift)| motion != Motion::AS_IS || shift != [0, 0])
}

/// Adds the ink's images under `motion`, about the centre that maps the most ink onto itself.
pub fn complete(motion: &Motion, grid: &Grid) -> Option<Grid> {
    let (ink, mut votes) =
        (Some(grid.ink()).filter(|ink| ink.len() <= 120)?, HashMap::<Point, usize>::default());

    for (&(from, _), &(to, _)) in
        ink.iter().flat_map(|a| ink.iter().filter(|b| b.1 == a.1).map(move |b| (a, b)))
    {
        let shift = minus(to, motion.of(from));
        if motion.allows(shift) {
            *votes.entry(shift).or_default() += 1;
        }
    }
    let (_, shift) = votes.into_iter().map(|(shift, count)| (count, shift)).max()?;
    let (mut whole, background) = (grid.clone(), grid.background());
    for (mut point, color) in ink {
        for _ in 0..3 {
            point = plus(motion.of(point), shift);
            if whole.get(point) == Some(background) {
                whole.set(point, color);
            }
        }
    }
    Some(whole)
}

/// Extends the ink to a periodic pattern that fills the grid.
pub fn wallpaper(grid: &Grid) -> Option<Grid> {
    let (ink, [width, height]) = (grid.ink(), grid.frame().size);
    let slopes =
        (1..=width.max(height).min(12)).flat_map(|period| [([period, 1], 1), ([period, 1], -1)]);
    let mut lattices: Vec<_> =
        (1..=height).flat_map(|y| (1..=width).map(move |x| ([x, y], 0))).chain(slopes).collect();
    lattices.retain(|([x, y], _)| 3 * (x * y) as usize <= 2 * ink.len() + 3);
    lattices.sort_by_key(|([x, y], _)| x * y);
    lattices.into_iter().find_map(|([across, down], slope)| {
        let class =
            |[x, y]: Point| (y % down * across + (x + slope * y).rem_euclid(across)) as usize;
        let mut colors = vec![None; (across * down) as usize];
        ink.iter()
            .all(|&(point, color)| *colors[class(point)].get_or_insert(color) == color)
            .then_some(())?;
        let colors: Vec<u8> = colors.into_iter().collect::<Option<_>>()?;
        Some(grid.each(|point, _| colors[class(point)]))
    })
}

/// Repeats the ink along the translation under which it overlaps itself most, without conflict.
pub fn carry_on(grid: &Grid) -> Option<Grid> {
    let (ink, mut carried) = (Some(grid.ink()).filter(|ink| ink.len() <= 200)?, grid.clone());
    let frame = Frame::around(ink.iter().map(|cell| cell.0))?;
    let overlap = |step: Point| {
        let images = ink
            .iter()
            .flat_map(|&(point, color)| [(plus(point, step), color), (minus(point, step), color)]);
        let mut inside = images.filter(|image| frame.contains(image.0));
        inside.try_fold(0, |count, (point, color)| {
            (grid.get(point) == Some(color)).then_some(count + 1)
        })
    };
    let steps =
        ink.iter().skip(1).filter(|cell| cell.1 == ink[0].1).map(|cell| minus(cell.0, ink[0].0));
    let (_, step) =
        steps.rev().filter_map(|step| Some((overlap(step)?, step))).max_by_key(|found| found.0)?;
    for (&(point, color), step) in
        ink.iter().flat_map(|cell| [(cell, step), (cell, step.map(|x| -x))])
    {
        walk(grid, point, step).for_each(|cell| carried.set(cell.0, color));
    }
    Some(carried)
}

/// Each cell gets the commonest colour at its place in the period that explains the grid best.
pub fn denoise(grid: &Grid) -> Option<Grid> {
    let [across, down] = [0, 1].map(|axis| {
        let side = grid.frame().size[axis];
        let misfit = |period: i32| {
            mismatches(grid, axis, period).count() as i32 * 100 / (side - period) + 30 * period
        };
        (2..=side / 2).min_by_key(|&period| misfit(period)).unwrap_or(side)
    });
    let (class, mut counts) = (
        |[x, y]: Point| (y % down * across + x % across) as usize,
        vec![Counts::default(); (across * down) as usize],
    );
    grid.frame()
        .points()
        .zip(&grid.cells)
        .for_each(|(point, &color)| counts[class(point)][usize::from(color)] += 1);
    let colors: Vec<_> = counts.iter().map(commonest).collect::<Option<_>>()?;
    Some(grid.each(|point, _| colors[class(point)]))
}
