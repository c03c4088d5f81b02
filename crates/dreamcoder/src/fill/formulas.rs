//! Keeping data from turning into something that a spreadsheet would run.

/// The kinds of formula that the examples are, which filled cells may be too.
pub struct Formulas(Vec<Kind>);

#[derive(Clone, Copy, PartialEq)]
struct Kind {
    lead: char,
    /// Whether it may name a cell or a function, and whether it may call one or reach another program.
    names: bool,
    calls: bool,
}

impl Formulas {
    pub fn of<'a>(examples: impl Iterator<Item = &'a str>) -> Self {
        let mut kinds = Vec::new();
        for kind in examples.filter_map(kind) {
            kinds.extend((!kinds.contains(&kind)).then_some(kind));
        }
        Self(kinds)
    }

    pub fn allow(&self, text: &str) -> bool {
        kind(text).is_none_or(|new| {
            self.0.iter().any(|known| {
                known.lead == new.lead && known.names >= new.names && known.calls >= new.calls
            })
        })
    }
}

/// `None` for text, and for a number with a sign.
fn kind(text: &str) -> Option<Kind> {
    let mut characters = text.trim_start().chars();
    let (lead, rest) =
        (characters.next().filter(|&c| "=+-@＝＋－＠".contains(c))?, characters.as_str());
    let is_number =
        "+-".contains(lead) && rest.chars().all(|c| c.is_ascii_digit() || " .,%$€£¥".contains(c));
    let names = rest.contains(char::is_alphabetic);
    (!is_number).then_some(Kind { lead, names, calls: names && rest.contains(['(', '|', '!']) })
}
