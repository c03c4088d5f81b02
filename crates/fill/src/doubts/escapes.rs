//! Detecting escape sequences in an input that the rule fails to decode.

use std::collections::HashSet;
use std::ops::Range;

use super::Case;
use crate::runner::Runner;

/// How many escapes of a cell are tried.
const TRIED: usize = 16;

/// The escapes of URLs, JSON and HTML that the examples' inputs have, such as `%20` and `&amp;`.
pub struct Escapes {
    /// `None` if an example output has an escape, which shows that they are meant to stay.
    seen: Option<HashSet<String>>,
}

impl Escapes {
    pub fn of(examples: &[Case<'_>]) -> Self {
        let are_kept = examples.iter().any(|case| escapes(case.result).next().is_some());
        let inputs = examples.iter().flat_map(|case| case.inputs);
        let seen = inputs.flat_map(|input| escapes(input).map(|span| input[span].to_owned()));
        Self { seen: (!are_kept).then(|| seen.collect()) }
    }

    /// An escape that no example has, and whose replacement by a letter would change the result.
    pub fn ignored(&self, case: Case<'_>, runner: &mut Runner<'_>) -> Option<Box<str>> {
        let seen = self.seen.as_ref()?;
        case.inputs.iter().enumerate().find_map(|(input, &text)| {
            let new = escapes(text).filter(|span| !seen.contains(&text[span.clone()]));
            let span =
                new.take(TRIED).find(|span| !case.ignores(input, span.clone(), "e", runner))?;
            Some(text[span].into())
        })
    }
}

fn escapes(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
    text.match_indices(['%', '\\', '&']).filter_map(move |(at, _)| {
        let length = match &text.as_bytes()[at..] {
            [b'%', a, b, ..] if is_hex(&[*a, *b]) => 3,
            [b'\\', b'u', a, b, c, d, ..] if is_hex(&[*a, *b, *c, *d]) => 6,
            [b'\\', b'"' | b'/', ..] => 2,
            [b'&', rest @ ..] => {
                let name =
                    rest.iter().take_while(|c| c.is_ascii_alphanumeric() || **c == b'#').count();
                Some(name + 2)
                    .filter(|_| (2..=8).contains(&name) && rest.get(name) == Some(&b';'))?
            }
            _ => return None,
        };
        Some(at..at + length)
    })
}
