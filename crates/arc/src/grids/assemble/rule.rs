//! A rule paints a colour or copies a piece where a few conditions hold.

use super::sets::CellSets;
use super::writer::{Code, Writer};
use crate::grids::primitives::COLORS;

/// The position of a condition among those of the sets, and whether it must hold or fail.
pub type Guard = (usize, bool);

#[derive(Clone, Copy)]
pub enum Action {
    Paint(u8),
    Copy(usize),
}

pub struct Rule {
    pub guards: Vec<Guard>,
    pub action: Action,
    pub nats: f64,
}

impl Action {
    /// The cells where it gives the output's colour.
    pub fn right(self, sets: &CellSets) -> &[u64] {
        match self {
            Self::Paint(color) => &sets.colors[usize::from(color)],
            Self::Copy(source) => sets.right(source),
        }
    }
}

impl Rule {
    pub fn new(action: Action, guards: Vec<Guard>, sets: &CellSets, writer: &Writer<'_>) -> Self {
        let price = |name| writer.price(name);
        let each = guards.iter().map(|&(condition, holds)| {
            sets.conditions[condition].nats + if holds { 0.0 } else { price("not") }
        });
        let own = match action {
            Action::Paint(color) => price("paint") + price(COLORS[usize::from(color)]),
            Action::Copy(source) => price("copy") + sets.sources[source].code.nats,
        };
        let nats = own + each.sum::<f64>() + price("and") * guards.len().saturating_sub(1) as f64;
        Self { guards, action, nats }
    }

    /// Those of the `open` cells that it applies to.
    pub fn cells(&self, open: &[u64], sets: &CellSets) -> Vec<u64> {
        let mut cells = open.to_vec();
        for &(condition, holds) in &self.guards {
            let flip = if holds { 0 } else { u64::MAX };
            cells.iter_mut().zip(sets.holds(condition)).for_each(|(word, set)| *word &= set ^ flip);
        }
        cells
    }

    /// The rule in front of what is `behind` it.
    pub fn write(&self, behind: Code, sets: &CellSets, writer: &Writer<'_>) -> Code {
        let masks = self.guards.iter().map(|&(condition, holds)| {
            let mask = sets.write(condition, writer);
            if holds { mask } else { writer.call("not", [mask]) }
        });
        let mask = masks.reduce(|a, b| writer.call("and", [a, b]));
        let (name, source) = match self.action {
            Action::Paint(color) => ("paint", writer.color(color)),
            Action::Copy(source) => ("copy", sets.sources[source].code.clone()),
        };
        writer.call(name, mask.into_iter().chain([source, behind]))
    }
}
