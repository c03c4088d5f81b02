//! Replacements that are read off the differences between a piece and the outputs.

use dreamcoder_search::SearchContext;

use super::parts::PartGroups;
use super::sheet::{Piece, Sheet};
use crate::strings::ops::pattern::{Class, Pattern, is_alphanumeric, is_letter, joined};
use crate::strings::ops::text;
use crate::strings::spelling::REWORDING;

const MOST_REPLACEMENTS: usize = 12;
const MOST_TOKENS: usize = 100;
const CELL_WORK: u64 = 6;

/// Adds to `parts` what replacing words or characters makes of the first `sources`.
pub fn propose(
    sheet: &Sheet<'_>,
    sources: &[Piece],
    parts: &mut PartGroups<'_>,
    context: &mut SearchContext<'_>,
) -> Option<()> {
    let tokenizers: [fn(&str) -> Vec<&str>; 2] =
        [words, |text| text::matches(text, &Pattern::Class(Class::Character))];
    for source in sources.iter().take(sheet.columns() + sources.len() / 16) {
        for (tokenize, is_wordwise) in tokenizers.into_iter().zip([true, false]) {
            let mut work = 0;
            let changes = replacements(sheet, source, tokenize, &mut work);
            if let Some(piece) = changes.and_then(|all| edited(sheet, source, all, is_wordwise)) {
                parts.add_forms(&piece);
            }
            context.spend(work + parts.take_work()).then_some(())?;
        }
    }
    Some(())
}

/// The inputs, with the words that the outputs lack replaced by words that only the outputs have.
/// Anything may yet be done to these, so chains start from them.
pub fn reworded(sheet: &Sheet<'_>) -> Vec<Piece> {
    let of = |(column, input): (usize, Piece)| {
        let mut all = Vec::new();
        for (row, &output) in sheet.inputs.iter().zip(&sheet.outputs) {
            let is_constant = |word: &str| {
                sheet.examples() > 1 && sheet.outputs.iter().all(|output| has(output, word))
            };
            let olds = phrases(row[column], |word| !has(output, word));
            let news = phrases(output, |word| {
                !row.iter().any(|cell| has(cell, word)) && !is_constant(word)
            });
            let is_pair = |old: &str, new: &str| {
                olds.len() == 1 && news.len() == 1 || text::left(old, 1) == text::left(new, 1)
            };
            all.extend(
                news.iter()
                    .filter_map(|&new| Some((*olds.iter().find(|old| is_pair(old, new))?, new))),
            );
        }
        edited(sheet, &input, all, true)
    };
    sheet.cells().into_iter().enumerate().filter_map(of).collect()
}

/// `piece` after `all` these replacements, longest first, if they are few and general.
fn edited(
    sheet: &Sheet<'_>,
    piece: &Piece,
    mut all: Vec<(&str, &str)>,
    is_wordwise: bool,
) -> Option<Piece> {
    all.sort_unstable_by_key(|&(old, new)| (std::cmp::Reverse(old.len()), old, new));
    all.dedup();
    let replace =
        |piece, &(old, new): &(&str, &str)| replaced(sheet, &piece, old, new, is_wordwise);
    ((1..=MOST_REPLACEMENTS).contains(&all.len()) && is_general(sheet, &all, is_wordwise))
        .then(|| all.iter().fold(piece.clone(), replace))
}

fn has(text: &str, word: &str) -> bool {
    !Pattern::Word(word.into()).find(text).is_empty()
}

/// The longest stretches of `text` that are words of letters which are `wanted`, with spaces
/// between them.
fn phrases(text: &str, wanted: impl Fn(&str) -> bool) -> Vec<&str> {
    let mut words = Pattern::Class(Class::Letters).find(text);
    words.truncate(MOST_TOKENS);
    words.retain(|span| wanted(&text[span.clone()]));
    joined(text, words, " ").into_iter().map(|span| &text[span]).collect()
}

/// Words are replaced because they recur, if there are rows to tell by, and parts of words only by
/// coincidence.
fn is_general(sheet: &Sheet<'_>, replacements: &[(&str, &str)], is_wordwise: bool) -> bool {
    let recurs = |old: &&str| {
        let holds =
            |cell: &&str| cell.contains(old) || cell.to_lowercase().contains(&old.to_lowercase());
        sheet.rows.inputs.iter().filter(|row| row.iter().any(holds)).nth(1).is_some()
    };
    let is_short = |&(old, new): &(&str, &str)| {
        !old.contains(is_alphanumeric) || text::length(old) == 1 && new.len() <= 3
    };
    // Numbers are computed or looked up.
    let is_number = |(old, _): &(&str, &str)| {
        is_wordwise && !old.contains(is_letter) && old.contains(is_alphanumeric)
    };
    let words =
        replacements.iter().map(|(old, _)| *old).filter(|old| old.contains(is_alphanumeric));
    (sheet.rows.probes().is_empty()
        || 2 * words.clone().filter(recurs).count() >= words.clone().count())
        && replacements.iter().filter(|pair| is_number(pair)).count() <= 1
        && (is_wordwise || words.clone().count() <= 2 && replacements.iter().all(is_short))
}

fn replaced(sheet: &Sheet<'_>, piece: &Piece, old: &str, new: &str, is_wordwise: bool) -> Piece {
    let is_word = is_wordwise && old.starts_with(is_alphanumeric) && old.ends_with(is_alphanumeric);
    let pattern = if is_word { Pattern::Word(old.into()) } else { Pattern::Text(old.into()) };
    let parent = if is_word { REWORDING } else { "replace" };
    let code = match new {
        "" => sheet.call("remove", &[&piece.code, &sheet.pattern(&pattern)]),
        _ => sheet
            .call("replace", &[&piece.code, &sheet.pattern(&pattern), &sheet.spelled(parent, new)]),
    };
    Piece {
        code,
        values: piece
            .values
            .iter()
            .map(|value| text::replace(value.as_ref()?, &pattern, new))
            .collect(),
    }
}

/// What becomes what, if each output keeps some of the `source` and puts nothing into it.
fn replacements<'a>(
    sheet: &Sheet<'a>,
    source: &'a Piece,
    tokenize: fn(&str) -> Vec<&str>,
    work: &mut u64,
) -> Option<Vec<(&'a str, &'a str)>> {
    let mut all = Vec::new();
    for (&output, value) in sheet.outputs.iter().zip(&source.values) {
        let texts = [value.as_deref()?, output];
        let tokens = texts.map(tokenize);
        tokens.iter().all(|tokens| tokens.len() <= MOST_TOKENS).then_some(())?;
        *work += CELL_WORK * ((10 + tokens[0].len()) * (10 + tokens[1].len())) as u64;
        let mut changes = differences(texts, &tokens);
        // What comes before and after is left to other pieces.
        changes.retain(|&(old, new)| {
            !old.is_empty() || !output.starts_with(new) && !output.ends_with(new)
        });
        let changed: usize = changes.iter().map(|(old, _)| old.len()).sum();
        (4 * changed <= 3 * texts[0].len() && changes.iter().all(|(old, _)| !old.is_empty()))
            .then_some(())?;
        all.extend(changes);
    }
    Some(all)
}

/// The stretches of two `texts` between the `tokens` of their longest common subsequence.
fn differences<'a>([old, new]: [&'a str; 2], [a, b]: &[Vec<&str>; 2]) -> Vec<(&'a str, &'a str)> {
    let mut kept = vec![vec![0; b.len() + 1]; a.len() + 1];
    for (i, j) in (0..a.len()).rev().flat_map(|i| (0..b.len()).rev().map(move |j| (i, j))) {
        kept[i][j] = if a[i] == b[j] {
            kept[i + 1][j + 1] + a[i].len()
        } else {
            kept[i + 1][j].max(kept[i][j + 1])
        };
    }
    let (mut i, mut j, mut start, mut end, mut changes) = (0, 0, [0, 0], [0, 0], Vec::new());
    while i < a.len() || j < b.len() {
        if a.get(i) == b.get(j) {
            changes.push((&old[start[0]..end[0]], &new[start[1]..end[1]]));
            end = end.map(|at| at + a[i].len());
            (i, j, start) = (i + 1, j + 1, end);
        } else if j == b.len() || i < a.len() && kept[i + 1][j] >= kept[i][j + 1] {
            (end[0], i) = (end[0] + a[i].len(), i + 1);
        } else {
            (end[1], j) = (end[1] + b[j].len(), j + 1);
        }
    }
    changes.push((&old[start[0]..], &new[start[1]..]));
    changes.retain(|(old, new)| old != new);
    changes
}

/// Words, and the runs of other characters between them.
fn words(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|c| is_alphanumeric(c) != is_alphanumeric(first)).unwrap_or(rest.len());
        tokens.push(&rest[..end]);
        rest = &rest[end..];
    }
    tokens
}
