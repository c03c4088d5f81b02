//! What all outputs of the examples have in common, which a result should have too.

use std::collections::{BTreeSet, HashSet};

use super::{Case, digit_runs};
use crate::strings::{OutputProfile, shape};

/// A result whose anomaly score is at least this is unlike the examples.
const ODD: f64 = 0.54;

pub struct Looks {
    profile: OutputProfile,
    /// The punctuation of the outputs, if they are codes of one format, such as phone numbers.
    marks: Vec<char>,
    /// The separators in the outputs, if all have the same ones.
    separators: Option<BTreeSet<char>>,
    /// The length of the outputs, if they are such codes and equally long.
    length: Option<usize>,
    /// Whether the outputs vary, and each is a substring of an input.
    are_copied: bool,
    /// `high - low`, if the outputs are numeric ranges that all have the same width.
    width: Option<i64>,
}

impl Looks {
    pub fn of(examples: &[Case<'_>]) -> Self {
        let outputs = || examples.iter().map(|case| case.result);
        let formats: HashSet<_> = outputs().map(|output| shape([output])).collect();
        let code =
            outputs().nth(1).filter(|code| formats.len() == 1 && code.contains(char::is_numeric));
        let length = |text: &str| text.chars().count();
        let vary = outputs().any(|output| output != examples[0].result);
        Self {
            profile: OutputProfile::of(&Vec::from_iter(outputs().map(|output| (&[][..], output)))),
            marks: code.unwrap_or_default().chars().filter(|c| !c.is_alphanumeric()).collect(),
            separators: Some(separators(examples[0].result))
                .filter(|usual| vary && outputs().all(|output| separators(output) == *usual)),
            length: code
                .map(length)
                .filter(|&usual| outputs().all(|output| length(output) == usual)),
            are_copied: vary && examples.iter().all(|&case| is_copied(case)),
            width: width(examples[0].result)
                .filter(|&usual| vary && outputs().all(|output| width(output) == Some(usual))),
        }
    }

    pub fn are_unlike(&self, case: Case<'_>) -> bool {
        let result = case.result;
        self.profile.anomaly(&[], Some(result)) >= ODD
            || self.marks.iter().any(|&mark| !result.contains(mark))
            || self.separators.as_ref().is_some_and(|usual| !separators(result).is_subset(usual))
            || self.length.is_some_and(|usual| result.chars().count() > 2 * usual + 1)
            || (self.are_copied && !is_copied(case))
            || (self.width.is_some() && width(result) != self.width)
    }
}

/// The punctuation of `text`, but for that which words have within them, as in `O'Neill-Ng`.
fn separators(text: &str) -> BTreeSet<char> {
    text.chars().filter(|c| c.is_ascii_punctuation() && !"'-_".contains(*c)).collect()
}

fn is_copied(case: Case<'_>) -> bool {
    case.inputs.iter().any(|input| input.contains(case.result))
}

fn width(range: &str) -> Option<i64> {
    let mut numbers = digit_runs(range).map(|run| run.parse::<i64>().ok());
    let (low, high) = (numbers.next()??, numbers.next()??);
    numbers.next().is_none().then_some(high - low)
}
