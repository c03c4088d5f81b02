//! The concatenation witness: laying parts end to end so that they spell all the outputs at once
//! (the DAG of FlashFill: Gulwani, 2011).
//!
//! A *position* says how much of each output has been spelled. The best ways on from it do not
//! depend on the way there, so they are worked out once.

use std::rc::Rc;

use foldhash::HashMap;

/// The most parts in a row.
const LONGEST: usize = 64;

/// The parts that a synthesizer has, and how it ranks their sequences.
/// A method gives `None` when the budget is spent.
pub trait Speller {
    /// Something that spells a stretch of every output.
    type Part;
    /// Parts that spell the rest of every output.
    type Suffix;

    /// The sequence of no parts.
    fn end(&self) -> Self::Suffix;

    /// The parts that can come next at `position`, each with its length in each output.
    fn parts_at(&mut self, position: &[usize]) -> Option<Vec<(Self::Part, Vec<usize>)>>;

    /// The best sequences that begin with one of these parts and go on with one of its suffixes.
    fn best(&mut self, ways: Ways<Self>, is_whole: bool) -> Option<Vec<Self::Suffix>>;
}

/// Parts, each with the suffixes that can follow it.
pub type Ways<S> = Vec<(<S as Speller>::Part, Rc<[<S as Speller>::Suffix]>)>;

/// The best sequences that spell outputs of these `lengths`, through at most so many `positions`.
pub fn spell<S: Speller>(
    speller: &mut S,
    lengths: &[usize],
    positions: usize,
) -> Option<Rc<[S::Suffix]>> {
    let mut graph = PositionGraph { speller, lengths, positions, known: HashMap::default() };
    graph.suffixes(vec![0; lengths.len()], 0)
}

struct PositionGraph<'a, S: Speller> {
    speller: &'a mut S,
    lengths: &'a [usize],
    positions: usize,
    known: HashMap<Vec<usize>, Rc<[S::Suffix]>>,
}

impl<S: Speller> PositionGraph<'_, S> {
    fn suffixes(&mut self, position: Vec<usize>, depth: usize) -> Option<Rc<[S::Suffix]>> {
        if let Some(suffixes) = self.known.get(&position) {
            return Some(suffixes.clone());
        }
        let suffixes: Rc<[_]> = if position == self.lengths {
            Rc::new([self.speller.end()])
        } else if depth == LONGEST || self.known.len() > self.positions {
            return Some(Rc::new([]));
        } else {
            let mut ways = Vec::new();
            for (part, mut next) in self.speller.parts_at(&position)? {
                next.iter_mut().zip(&position).for_each(|(length, at)| *length += at);
                let suffixes = self.suffixes(next, depth + 1)?;
                ways.extend((!suffixes.is_empty()).then_some((part, suffixes)));
            }
            self.speller.best(ways, depth == 0)?.into()
        };
        self.known.insert(position, suffixes.clone());
        Some(suffixes)
    }
}
