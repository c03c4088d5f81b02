//! Guarding against CSV injection: results that a spreadsheet would run as formulas.

/// Where a spreadsheet may begin a new cell, if it takes the file for one with another delimiter.
const BREAKS: [char; 6] = [',', ';', '\t', '|', '\r', '\n'];

/// The kinds of formula that occur among the examples, and are therefore allowed in results.
pub struct Formulas {
    kinds: Vec<FormulaKind>,
    /// The file's delimiter. It cannot split a cell, since a cell that holds it is quoted.
    delimiter: char,
}

#[derive(Clone, Copy, PartialEq)]
struct FormulaKind {
    lead: char,
    /// `names`: it may name a cell or function. `calls`: it may call one, or another program.
    names: bool,
    calls: bool,
}

impl Formulas {
    pub fn of<'a>(examples: impl Iterator<Item = &'a str>, delimiter: u8) -> Self {
        let delimiter = delimiter.into();
        let mut kinds = Vec::new();
        for kind in examples.flat_map(|example| kinds_in(example, delimiter)) {
            kinds.extend((!kinds.contains(&kind)).then_some(kind));
        }
        Self { kinds, delimiter }
    }

    pub fn allow(&self, text: &str) -> bool {
        kinds_in(text, self.delimiter).all(|new| {
            self.kinds.iter().any(|known| {
                known.lead == new.lead && known.names >= new.names && known.calls >= new.calls
            })
        })
    }
}

/// The kinds of formula in the cell `text`, and in each cell that it may be split into.
fn kinds_in(text: &str, delimiter: char) -> impl Iterator<Item = FormulaKind> {
    let pieces = BREAKS.into_iter().filter(move |&mark| mark != delimiter && text.contains(mark));
    let pieces = pieces.flat_map(|mark| text.split(mark).skip(1));
    [text].into_iter().chain(pieces.map(|piece| piece.trim_start_matches('"'))).filter_map(kind)
}

/// The kind of formula that `text` is; `None` for plain text and for a signed number.
fn kind(text: &str) -> Option<FormulaKind> {
    let mut characters = text.trim_start().chars();
    let (lead, rest) =
        (characters.next().filter(|&c| "=+-@＝＋－＠".contains(c))?, characters.as_str());
    let is_number =
        "+-".contains(lead) && rest.chars().all(|c| c.is_ascii_digit() || " .,%$€£¥".contains(c));
    let names = rest.contains(char::is_alphabetic);
    (!is_number).then_some(FormulaKind {
        lead,
        names,
        calls: names && rest.contains(['(', '|', '!']),
    })
}
