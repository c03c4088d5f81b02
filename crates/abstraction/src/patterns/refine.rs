//! Passing a callback what it needs: `(car $0)` rather than the whole list `$0`.

use foldhash::HashMap;

use crate::arena::{Arena, Id, Ids, NodeShape, innermost, outermost_first};

const MAX_PASSED: usize = 3;
/// To be passed, a term must occur in this share of the callbacks that still use a bare variable.
const MOSTLY: f64 = 0.7;

/// Other lists of terms to call a parameter on, each with the weighted leaves that it saves.
///
/// The `callbacks` are weighted functions of `count` variables, and the terms are over those
/// variables. Each round adds the subterm that most callbacks share; ties go to the larger saving.
pub fn refinements(callbacks: &[(Id, f64)], count: u32, arena: &mut Arena) -> Vec<(Ids, f64)> {
    let body = |callback| {
        (0..count).fold(callback, |id, _| arena[id].shape.children().next().unwrap_or(id))
    };
    let bodies: Vec<_> =
        callbacks.iter().map(|&(callback, weight)| (body(callback), weight)).collect();
    let (mut chosen, mut saved, mut lists) = (Ids::new(), 0.0, Vec::new());
    while chosen.len() < MAX_PASSED {
        let tally = SubtermCounts::of(&bodies, count, &chosen, arena);
        let shared = tally
            .terms
            .iter()
            .filter(|term| term.rows > 1 && term.rows as f64 >= MOSTLY * tally.needy as f64);
        let Some(&Use { term, saving, .. }) =
            shared.min_by(|a, b| b.rows.cmp(&a.rows).then(b.saving.total_cmp(&a.saving)))
        else {
            break;
        };
        chosen.push(term);
        saved += saving;

        let bare = SubtermCounts::of(&bodies, count, &chosen, arena).bare;
        lists.push((
            outermost_first(bare)
                .map(|index| arena.variable(index))
                .chain(chosen.iter().copied())
                .collect(),
            saved,
        ));
        if bare != 0 && chosen.iter().fold(0, |free, &term| free | arena[term].free) & bare == bare
        {
            // The callbacks that still need a whole variable may be better left out.
            let fits =
                |&&(body, _): &&(Id, f64)| arena.abstract_over(body, count, &chosen).is_some();
            let share = bodies.iter().filter(fits).count() as f64 / bodies.len() as f64;
            lists.extend((share > 0.5).then(|| (chosen.clone(), saved * share)));
        }
    }
    lists
}

/// The subterms over the callbacks' own variables, outside those that are `chosen`.
struct SubtermCounts<'a> {
    arena: &'a mut Arena,
    count: u32,
    chosen: &'a [Id],
    terms: Vec<Use>,
    positions: HashMap<Id, usize>,
    /// The variables that are used outside the chosen terms.
    bare: u64,
    /// How many callbacks use a variable outside the chosen terms.
    needy: usize,
}

#[derive(Clone, Copy)]
struct Use {
    term: Id,
    saving: f64,
    /// How many callbacks it is in, and the last of them.
    rows: usize,
    last_row: usize,
}

impl<'a> SubtermCounts<'a> {
    fn of(bodies: &[(Id, f64)], count: u32, chosen: &'a [Id], arena: &'a mut Arena) -> Self {
        let mut tally = Self {
            arena,
            count,
            chosen,
            terms: Vec::new(),
            positions: HashMap::default(),
            bare: 0,
            needy: 0,
        };
        for (row, &(body, weight)) in bodies.iter().enumerate() {
            let earlier = std::mem::take(&mut tally.bare);
            tally.visit(body, 0, row, weight);
            tally.needy += usize::from(tally.bare != 0);
            tally.bare |= earlier;
        }
        tally
    }

    /// `id` is a whole application under `inner` lambdas of its callback.
    fn visit(&mut self, id: Id, inner: u32, row: usize, weight: f64) {
        let own = innermost(inner + self.count) & !innermost(inner);
        let node = self.arena[id];
        if node.free & own == 0 {
            return;
        }
        if node.free & !own == 0 && matches!(node.shape, NodeShape::Apply(..)) {
            let term = self.arena.rename(id, &mut |index| index - inner);
            if self.chosen.contains(&term) {
                return;
            }
            let position = *self.positions.entry(term).or_insert(self.terms.len());
            if position == self.terms.len() {
                self.terms.push(Use { term, saving: 0.0, rows: 1, last_row: row });
            }
            let known = &mut self.terms[position];
            known.saving += weight * f64::from(node.size - 1);
            known.rows += usize::from(std::mem::replace(&mut known.last_row, row) != row);
        }
        let (head, arguments) = self.arena.spine(id);
        match self.arena[head].shape {
            NodeShape::Lambda(body) => self.visit(body, inner + 1, row, weight),
            _ => self.bare |= (self.arena[head].free & own) >> inner,
        }
        arguments.into_iter().for_each(|argument| self.visit(argument, inner, row, weight));
    }
}
