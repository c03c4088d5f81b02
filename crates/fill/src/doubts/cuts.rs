//! Detecting cuts at a fixed character count that only narrow down where a pattern is sought.
//!
//! In `match(drop-left(x, 8), words, 2nd)`, the 8 fits by accident unless the texts have fields of
//! a fixed width. If they do, the cut falls between the same kinds of characters in every row.

use dreamcoder_language::{Library, Term};

use super::Case;
use crate::rule::Rule;
use crate::runner::{Programs, Runner};

/// A shorter cut takes off a prefix or a suffix, which is seldom an accident.
const SHORTEST: usize = 4;
const SEEKERS: [&str; 9] =
    ["match", "matches", "field", "split", "before", "after", "from", "through", "keep"];

pub struct Cuts(Vec<FixedCut>);

struct FixedCut {
    /// The position of the program that gives the text.
    text: usize,
    count: usize,
    is_from_the_end: bool,
    /// The kinds of the two characters around the cut, if all examples agree on them.
    usual: Option<[Option<char>; 2]>,
}

impl Cuts {
    pub fn of(
        rule: &Rule,
        examples: &[Case<'_>],
        programs: &mut Programs,
        library: &Library,
    ) -> Self {
        let mut cuts = Vec::new();
        rule.for_each_call(&mut |name, arguments| {
            if let Some((Term::Primitive(slice), [text, count])) =
                arguments.first().map(Term::spine)
                && let side @ ("left" | "right") = slice.name().trim_start_matches("drop-")
                && let Ok(count @ SHORTEST..) =
                    count.to_string().trim_matches(|c: char| !c.is_ascii_digit()).parse()
                && SEEKERS.contains(&name)
            {
                let text = programs.add(rule.part(text));
                cuts.push(FixedCut { text, count, is_from_the_end: side == "right", usual: None });
            }
        });
        let mut runner = programs.runner(library);
        for cut in &mut cuts {
            let mut all = examples.iter().map(|&case| cut.neighbours(case, &mut runner));
            cut.usual = all.next().filter(|first| all.all(|other| other == *first));
        }
        Self(cuts)
    }

    pub fn are_astray(&self, case: Case<'_>, runner: &mut Runner<'_>) -> bool {
        self.0.iter().any(|cut| cut.usual != Some(cut.neighbours(case, runner)))
    }
}

impl FixedCut {
    fn neighbours(&self, case: Case<'_>, runner: &mut Runner<'_>) -> [Option<char>; 2] {
        let text: String = runner.run(self.text, case.inputs).unwrap_or_default();
        let kind = |c: char| match c {
            _ if c.is_numeric() => '0',
            _ if c.is_alphabetic() => 'a',
            mark => mark,
        };
        let nth =
            |n| if self.is_from_the_end { text.chars().nth_back(n) } else { text.chars().nth(n) };
        [self.count - 1, self.count].map(|n| nth(n).map(kind))
    }
}
