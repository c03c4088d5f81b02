//! Sorting bars by naming a key for each, so that every puzzle has a program of its own.

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::sync::Arc;

use dreamcoder_language::{Example, Primitive, Task, Type};
use dreamcoder_search::{Domain, Picture};

use super::{cut, objects};
use crate::Grid;

/// The language for sorting a fixed number of bars.
#[derive(Clone, Copy, Debug)]
pub struct Bars(usize);

impl Bars {
    /// How many bars there can be. Each length needs a colour.
    pub const COUNTS: RangeInclusive<usize> = 3..=9;

    /// The language for `count` bars, if that is among [`Self::COUNTS`].
    pub fn new(count: usize) -> Option<Self> {
        Self::COUNTS.contains(&count).then_some(Self(count))
    }

    /// The task to put bars of these `lengths` in order, shortest first.
    /// `None` unless there is one for each bar, from 1 to their number.
    pub fn task(self, lengths: &[usize]) -> Option<Task> {
        let draw = |lengths: &[usize]| {
            let bar = |&length: &usize| Grid::from_fn(length, 1, |_, _| length as u8).map(Arc::new);
            Some(self.reassemble(&lengths.iter().map(bar).collect::<Option<Vec<_>>>()?)?.to_json())
        };
        let mut sorted = lengths.to_vec();
        sorted.sort();
        let example = Example { inputs: vec![draw(lengths)?], output: draw(&sorted)? };
        let request = Type::function(vec![Grid::ty()], Grid::ty());
        Some(Task { name: format!("{lengths:?}"), ..Task::unchecked(request, vec![example]) })
    }

    /// Draws the bars, one on every other row.
    fn reassemble(self, bars: &[Arc<Grid>]) -> Option<Grid> {
        let fit = bars.len() == self.0 && bars.iter().all(|bar| bar.width <= self.0);
        fit.then_some(())?;
        Grid::from_fn(self.0, 2 * self.0 + 1, |x, y| {
            if y % 2 == 1 && x < bars[y / 2].width { bars[y / 2].at(x, 0) } else { 0 }
        })
    }
}

impl Domain for Bars {
    fn name(&self) -> &str {
        "bars"
    }

    fn primitives(&self) -> Vec<Primitive> {
        let language = *self;
        let orders =
            [order::<3>, order::<4>, order::<5>, order::<6>, order::<7>, order::<8>, order::<9>];
        let keys = (0..self.0 as i64).map(|key| Primitive::constant(&key.to_string(), key));
        let operations = [
            Primitive::function("objects", |grid: Arc<Grid>| {
                let boxes = objects(&grid).filter_map(|object| cut(&grid, object));
                boxes.map(Arc::new).collect::<Vec<_>>()
            }),
            orders[self.0 - Self::COUNTS.start()](),
            Primitive::function("arrange", arrange),
            Primitive::function("reassemble", move |bars: Vec<Arc<Grid>>| {
                language.reassemble(&bars).map(Arc::new)
            }),
        ];
        keys.chain(operations).collect()
    }

    fn painter(&self) -> Option<fn(&Task) -> Picture> {
        Some(paint)
    }
}

/// The input beside the output, each stretched to fill its half.
fn paint(task: &Task) -> Picture {
    const HALF: usize = Picture::SIDE / 2;
    let mut picture = Picture::default();
    let sides =
        task.examples.iter().take(1).flat_map(|e| e.inputs.iter().take(1).chain([&e.output]));
    for (side, grid) in sides.filter_map(|json| Grid::read(json).ok()).enumerate() {
        let count = (grid.height / 2).max(1);
        for (y, row) in picture.0.iter_mut().enumerate() {
            let bar = (2 * (y * count / Picture::SIDE) + 1).min(grid.height - 1);
            for (x, pixel) in row[side * HALF..][..HALF].iter_mut().enumerate() {
                *pixel = f32::from(grid.at(x * grid.width / HALF, bar) != 0);
            }
        }
    }
    picture
}

fn order<const N: usize>() -> Primitive {
    let ty = format!("{}list(int)", "int -> ".repeat(N));
    Primitive::new::<N>("order", &ty, |machine, keys| machine.heap.list(&keys))
}

/// Sorts `bars` by `keys`. Ties put the longer bar first, so equal keys cannot solve a task.
fn arrange(bars: Vec<Arc<Grid>>, keys: Vec<i64>) -> Option<Vec<Arc<Grid>>> {
    (bars.len() == keys.len()).then(|| {
        let mut keyed: Vec<_> = keys.into_iter().zip(bars).collect();
        keyed.sort_by_key(|(key, bar)| (*key, Reverse(bar.cells.len())));
        keyed.into_iter().map(|(_, bar)| bar).collect()
    })
}
