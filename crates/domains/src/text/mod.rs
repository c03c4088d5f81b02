//! Editing strings, in the base language of the DreamCoder paper.

mod tasks;

use std::sync::Arc;

use dreamcoder_language::eval::Hole;
use dreamcoder_language::{Example, Primitive, TaskSets};
use dreamcoder_search::Domain;

use crate::paper::Paper;

/// Constants are guessed from this many examples, and from this many characters of each.
const SOURCES: usize = 10;
const MAX_LENGTH: usize = 500;

/// The text-editing domain.
pub struct Text;

impl Domain for Text {
    fn name(&self) -> &str {
        "text"
    }

    fn primitives(&self) -> Vec<Primitive> {
        let characters = [
            ("'.'", '.'),
            ("','", ','),
            ("'-'", '-'),
            ("SPACE", ' '),
            ("LPAREN", '('),
            ("RPAREN", ')'),
        ];
        let constant = Hole::Constant { nats_per_character: 62f64.ln(), guess };
        let mut primitives = crate::list::primitives::core();
        primitives.push(Primitive::function("char-eq?", |a: char, b: char| a == b));
        primitives.extend(characters.map(|(name, character)| Primitive::constant(name, character)));
        primitives.push(Primitive::with_hole("STRING", "str", constant, |_, [text]| text));
        primitives
    }

    fn bundled_tasks(&self) -> TaskSets {
        tasks::generate()
    }

    fn paper(&self) -> Option<Arc<dyn Domain>> {
        Some(Arc::new(Paper::of(Self)))
    }
}

/// Guesses string constants: those of three or more characters that are the longest common
/// substring of at least two pairs of outputs, or of the only pair.
fn guess(examples: &[Example]) -> Vec<String> {
    let outputs = examples.iter().take(SOURCES).filter_map(|example| example.output.as_str());
    let outputs: Vec<Vec<char>> =
        outputs.map(|output| output.chars().take(MAX_LENGTH).collect()).collect();
    let pairs =
        (0..outputs.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    let mut shared: Vec<_> = pairs.map(|(a, b)| longest_common(&outputs[a], &outputs[b])).collect();
    shared.sort_unstable();
    let needed = shared.len().min(2);
    let constants =
        shared.chunk_by(|a, b| a == b).filter(|same| same.len() >= needed && same[0].len() >= 3);
    constants.map(|same| same[0].iter().collect()).collect()
}

/// The longest common substring. Ties go to the first in `a`.
fn longest_common<'a>(a: &'a [char], b: &[char]) -> &'a [char] {
    let (mut best, mut lengths) = (0..0, vec![0; b.len() + 1]);
    for (end, &x) in (1..).zip(a) {
        for (position, &y) in b.iter().enumerate().rev() {
            lengths[position + 1] = if x == y { lengths[position] + 1 } else { 0 };
            if lengths[position + 1] > best.len() {
                best = end - lengths[position + 1]..end;
            }
        }
    }
    &a[best]
}
