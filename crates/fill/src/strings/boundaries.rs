//! A ranking feature: the kinds of boundary at which an output is cut out of the inputs.
//!
//! If the examples take `Voss` from `Hana Voss`, a rule that takes `Holt` from `Sam Reyes-Holt`
//! cuts where none of them did.

use smallvec::SmallVec;

use super::ops::pattern::{is_alphanumeric, is_digit};

/// Characters that may join two words into one unit, as in `Reyes-Holt`.
const LINKS: [char; 7] = [' ', '-', '\'', '.', '_', ',', ':'];
/// Only this many characters of a text are examined.
const LONGEST: usize = 160;

/// The bits for a cut between two letters or two digits.
pub const WITHIN_WORDS: u32 = 1 | 1 << 16;

type Folded = SmallVec<[char; 64]>;

/// The kinds of cut around the substrings that `output` copies: bits 0-15 left, bits 16-31 right.
pub fn boundaries(inputs: &[&str], output: &str) -> u32 {
    let fold = |text: &str| {
        text.chars().take(LONGEST).map(|c| c.to_lowercase().next().unwrap_or(c)).collect::<Folded>()
    };
    let (inputs, output) =
        (inputs.iter().map(|input| fold(input)).collect::<SmallVec<[_; 2]>>(), fold(output));
    let (mut all, mut at) = (0, 0);
    while at < output.len() {
        let mut best = (0, 0);
        for input in inputs.iter().filter(|_| is_alphanumeric(output[at])) {
            for start in (0..input.len()).filter(|&start| input[start] == output[at]) {
                let shared =
                    input[start..].iter().zip(&output[at..]).take_while(|(a, b)| a == b).count();
                let length = 1 + input[start..start + shared]
                    .iter()
                    .rposition(|&c| is_alphanumeric(c))
                    .unwrap_or(0);
                let (before, after) =
                    (input[..=start].iter().rev(), input[start + length - 1..].iter());
                let boundaries: u32 = boundary(before.copied()) | boundary(after.copied()) << 16;
                if length > best.0 || length == best.0 && boundaries < best.1 {
                    best = (length, boundaries);
                }
            }
        }
        // Ignore likely chance matches: one character, or two inside a longer word.
        let is_inner = |at: usize| output.get(at).is_some_and(|&c| is_alphanumeric(c));
        let least = if is_inner(at.wrapping_sub(1)) || is_inner(at + best.0) { 3 } else { 2 };
        all |= if best.0 >= least { best.1 } else { 0 };
        at += best.0.max(1);
    }
    all
}

/// The bit for the kind of cut after the first character of `outward`; 0 for a clean break.
fn boundary(mut outward: impl Iterator<Item = char>) -> u32 {
    let [inside, next, beyond] = [(); 3].map(|()| outward.next().unwrap_or('\0'));
    match LINKS.iter().position(|&link| link == next) {
        Some(link) if is_alphanumeric(beyond) => 4 << link,
        _ if is_alphanumeric(next) => 1 << u32::from(is_digit(inside) != is_digit(next)),
        _ => 0,
    }
}
