//! The ways from one text to another that the examples suggest.

use std::borrow::Cow;
use std::rc::Rc;

use dreamcoder_search::Code;

use super::sheet::{Sheet, commonest};
use crate::strings::ops::pattern::{CLASSES, Class, Pattern, Place, is_alphanumeric};
use crate::strings::ops::text::{self, matches};

/// The furthest match from the front and from the back.
const FURTHEST: [usize; 2] = [24, 6];
const LONGEST_SLICE: usize = 48;
/// How many of the marks and of the recurring words of the inputs are cut at.
const MARKS: usize = 14;
const KEYWORDS: usize = 10;
/// The classes whose matches stand between things. Those of the others are things.
const SEPARATING: [Class; 3] = [Class::Spaces, Class::Gaps, Class::Symbol];

type TextFunction = dyn for<'a> Fn(&'a str) -> Option<Cow<'a, str>>;
type Listing = for<'a> fn(&'a str, &Pattern) -> Vec<&'a str>;

/// A function of the [subject](super::vocabulary::Vocabulary::subject).
#[derive(Clone)]
pub struct TextStep {
    pub code: Code,
    pub apply: Rc<TextFunction>,
}

impl TextStep {
    fn new(code: Code, apply: impl for<'a> Fn(&'a str) -> Option<Cow<'a, str>> + 'static) -> Self {
        Self { code, apply: Rc::new(apply) }
    }
}

/// A pattern that the inputs of the examples match, at most `count` times.
pub struct Landmark {
    pub pattern: Rc<Pattern>,
    pub code: Code,
    count: usize,
}

impl Landmark {
    fn separates(&self) -> bool {
        match &*self.pattern {
            Pattern::Class(class) => SEPARATING.contains(class),
            pattern => matches!(pattern, Pattern::Text(_) | Pattern::Word(_) | Pattern::AnyOf(_)),
        }
    }
}

/// All steps, cheapest first.
pub fn propose(sheet: &Sheet<'_>) -> Vec<TextStep> {
    let landmarks = landmarks(sheet, keywords(sheet));
    let mut steps = [slices(sheet), edits(sheet), loops(sheet, &landmarks)].concat();
    let separators = sheet.separators();
    for landmark in &landmarks {
        steps.extend(cuts(sheet, landmark));
        steps.extend(replacements(sheet, landmark, &separators));
    }
    steps.sort_by(|a, b| a.code.cost.total_cmp(&b.code.cost));
    steps
}

/// The classes, the marks of the inputs, and the `keywords`.
pub fn landmarks(sheet: &Sheet<'_>, keywords: Vec<Pattern>) -> Vec<Landmark> {
    let cells = || sheet.shown().iter().flat_map(|row| row.iter());
    let each = |class| cells().flat_map(move |cell| matches(cell, &Pattern::Class(class)));
    let symbols = commonest(each(Class::Symbol), MARKS);
    let gaps = each(Class::Gaps).filter(|gap| (2..=5).contains(&gap.len()));
    let gaps = commonest(gaps.flat_map(|gap| [gap, gap.trim(), gap.trim_start()]), MARKS / 2);
    let unwanted =
        symbols.iter().filter(|&mark| !sheet.outputs.iter().any(|output| output.contains(mark)));
    let unwanted: String = unwanted.copied().collect();

    let mut patterns: Vec<_> = CLASSES.iter().map(|&(_, class)| Pattern::Class(class)).collect();
    let marks = [" ", "\t", "\n", "0"].iter().chain(&symbols).chain(&gaps);
    patterns.extend(marks.map(|&mark| Pattern::Text(mark.into())));
    patterns.extend(symbols.iter().map(|&mark| Pattern::WordWith(mark.into())));
    patterns
        .extend(commonest(each(Class::Digits).map(str::len), 4).into_iter().map(Pattern::DigitsOf));
    patterns.extend((unwanted.chars().count() > 1).then_some(Pattern::AnyOf(unwanted)));
    patterns.extend(keywords);
    let mut seen = foldhash::HashSet::default();
    let landmark = |pattern: Pattern| {
        let count =
            cells().map(|cell| pattern.find(cell).len()).max().filter(|&count| count > 0)?;
        Some(Landmark { code: sheet.pattern(&pattern), pattern: pattern.into(), count })
    };
    patterns
        .into_iter()
        .filter(|pattern| seen.insert(pattern.clone()))
        .filter_map(landmark)
        .collect()
}

/// The words that many rows have, alone and with the marks beside them.
fn keywords(sheet: &Sheet<'_>) -> Vec<Pattern> {
    let in_row = |row: &&[&'_ str]| {
        let mut found = Vec::new();
        for cell in row.iter() {
            let words = Pattern::Class(Class::Letters).find(cell);
            for (index, span) in words.iter().enumerate().take(40) {
                let gap = |c| !is_alphanumeric(c);
                let start = cell[..span.start].trim_end_matches(gap).len();
                let end = cell.len() - cell[span.end..].trim_start_matches(gap).len();
                // `a_b=` may be told from `a_c=` and `c_b=` only by both its words.
                let earlier = index.checked_sub(1).map_or(span.start, |before| words[before].start);
                let forms =
                    [span.clone(), span.start..end, start..span.end, start..end, earlier..end];
                found.extend(forms.map(|form| cell[form].to_owned()));
            }
        }
        commonest(found.into_iter(), usize::MAX)
    };
    let rows_with = |rows: &[&[&str]], word: &str| {
        rows.iter().filter(|row| row.iter().any(|cell| cell.contains(word))).count()
    };
    let mut words = commonest(sheet.inputs.iter().flat_map(in_row), 8 * KEYWORDS);
    words.retain(|word| {
        let whole = rows_with(&sheet.inputs, word);
        rows_with(sheet.shown(), word) > 0
            && (3 * whole >= sheet.inputs.len() && whole > 1 || sheet.inputs.len() == 1)
    });
    words.truncate(4 * KEYWORDS);
    let affixes = text::affixes(&sheet.outputs).filter(|_| sheet.examples() > 1);
    let given = sheet.rows.constants.iter().take(KEYWORDS).cloned();
    words.into_iter().chain(affixes).chain(given).map(Pattern::Text).collect()
}

fn cuts(sheet: &Sheet<'_>, landmark: &Landmark) -> Vec<TextStep> {
    // Slices already cut by characters.
    if *landmark.pattern == Pattern::Class(Class::Character) {
        return Vec::new();
    }
    let furthest = FURTHEST.map(|most| most.min(landmark.count + 1) as i64);
    let mut steps = Vec::new();
    for place in (0..furthest[0]).chain(-furthest[1]..0).map(Place) {
        let arguments = [&sheet.subject, &landmark.code, &sheet.place(place)];
        let is_beyond = place.among(landmark.count).is_none();
        for (name, cut) in text::CUTS.into_iter().filter(|(name, _)| !is_beyond || *name == "field")
        {
            let pattern = landmark.pattern.clone();
            steps.push(TextStep::new(sheet.call(name, &arguments), move |text| {
                cut(text, &pattern, place).map(Cow::from)
            }));
        }
    }
    steps
}

fn slices(sheet: &Sheet<'_>) -> Vec<TextStep> {
    let lengths = sheet.shown().iter().flat_map(|row| row.iter().map(|cell| text::length(cell)));
    let counts = 1..=lengths.max().unwrap_or(0).min(LONGEST_SLICE);
    let of = |count: usize| {
        let code = sheet.int(count as i64);
        text::SLICES.map(|(name, slice)| {
            TextStep::new(sheet.call(name, &[&sheet.subject, &code]), move |text| {
                Some(slice(text, count).into())
            })
        })
    };
    counts.flat_map(of).collect()
}

/// Most changes of case can wait until a piece is complete.
fn edits(sheet: &Sheet<'_>) -> Vec<TextStep> {
    let cases = text::CASES.into_iter().filter(|(name, _)| ["lower", "proper"].contains(name));
    let step = |(name, edit): (&str, text::Edit)| {
        TextStep::new(sheet.call(name, &[&sheet.subject]), move |text| Some(edit(text).into()))
    };
    cases.chain(text::EDITS).map(step).collect()
}

fn replacements(sheet: &Sheet<'_>, landmark: &Landmark, separators: &[&str]) -> Vec<TextStep> {
    let erasures = text::ERASURES.map(|(name, erase)| {
        let pattern = landmark.pattern.clone();
        TextStep::new(sheet.call(name, &[&sheet.subject, &landmark.code]), move |text| {
            Some(erase(text, &pattern).into())
        })
    });
    let masks = ["X", "x"].into_iter().filter(|mask| sheet.outputs[0].contains(&mask.repeat(2)));
    let replacement = |by: &str| {
        let code =
            sheet.call("replace", &[&sheet.subject, &landmark.code, &sheet.spelled("replace", by)]);
        let (pattern, by) = (landmark.pattern.clone(), by.to_owned());
        TextStep::new(code, move |text| text::replace(text, &pattern, &by).map(Cow::from))
    };
    erasures.into_iter().chain(separators.iter().copied().chain(masks).map(replacement)).collect()
}

/// Taking a text apart, doing something to the items, and joining them.
fn loops(sheet: &Sheet<'_>, landmarks: &[Landmark]) -> Vec<TextStep> {
    let mut listings: Vec<(&str, Listing, Rc<Pattern>, Code)> = Vec::new();
    for Landmark { pattern, code, .. } in landmarks.iter().filter(|landmark| landmark.count > 1) {
        if !matches!(**pattern, Pattern::Text(_) | Pattern::AnyOf(_)) {
            listings.push(("matches", matches, pattern.clone(), code.clone()));
        }
    }
    let marks = landmarks.iter().filter(|landmark| landmark.separates()).take(MARKS);
    listings
        .extend(marks.map(|mark| {
            ("split", text::split as Listing, mark.pattern.clone(), mark.code.clone())
        }));
    let group = Pattern::Class(Class::Alphanumerics).at(sheet.outputs[0], Place(0));
    let group = group.map(|span| Pattern::Characters(text::length(&sheet.outputs[0][span])));
    listings.extend(
        group.map(|group| {
            ("matches", matches as Listing, group.clone().into(), sheet.pattern(&group))
        }),
    );

    let (changes, mut steps) = (changes(sheet, landmarks), Vec::new());
    let separators = [""].into_iter().chain(sheet.separators().into_iter().take(4));
    for (separator, spelled) in
        separators.map(|text| (Rc::<str>::from(text), sheet.spelled("join", text)))
    {
        for (name, list, pattern, sought) in &listings {
            let items = sheet.call(name, &[&sheet.subject, sought]);
            for (code, change) in &changes {
                let code = sheet.call("join", &[&sheet.applied(code, &items), &spelled]);
                let (list, pattern, change, separator) =
                    (*list, pattern.clone(), change.clone(), separator.clone());
                steps.push(TextStep::new(code, move |text| {
                    text::join(&change(list(text, &pattern))?, &separator).map(Cow::from)
                }));
            }
        }
    }
    steps
}

type ListEdit = Rc<dyn Fn(Vec<&str>) -> Option<Vec<String>>>;

/// What may be done to a list.
fn changes(sheet: &Sheet<'_>, landmarks: &[Landmark]) -> Vec<(Code, ListEdit)> {
    let owned = |items: Vec<&str>| items.into_iter().map(String::from).collect();
    let mut changes: Vec<(Code, ListEdit)> =
        vec![(sheet.subject.clone(), Rc::new(move |items| Some(owned(items))))];
    for (name, rearrange) in text::REARRANGEMENTS {
        changes.push((
            sheet.call(name, &[&sheet.subject]),
            Rc::new(move |items| Some(rearrange(owned(items)))),
        ));
    }
    let mut each = vec![
        TextStep::new(sheet.call("left", &[&sheet.subject, &sheet.int(1)]), |text| {
            Some(text::left(text, 1).into())
        }),
        TextStep::new(sheet.call("trim", &[&sheet.subject]), |text| Some(text.trim().into())),
    ];
    // As in `001.020`.
    let numbers = matches(sheet.outputs[0], &Pattern::Class(Class::Digits));
    if let Some(width) =
        numbers.iter().find(|digits| digits.starts_with('0')).map(|digits| digits.len())
    {
        let code = sheet.call(
            "pad-left",
            &[&sheet.subject, &sheet.int(width as i64), &sheet.spelled("pad-left", "0")],
        );
        each.push(TextStep::new(code, move |text| text::pad_left(text, width, "0").map(Cow::from)));
    }
    // As in `a=1;b=2`, or in a list of names.
    let inner =
        landmarks.iter().filter(|mark| mark.count > 1 && matches!(*mark.pattern, Pattern::Text(_)));
    for landmark in inner.take(3) {
        each.extend([Place(0), Place(-1)].map(|place| {
            let code = sheet.call("field", &[&sheet.subject, &landmark.code, &sheet.place(place)]);
            let pattern = landmark.pattern.clone();
            TextStep::new(code, move |text| text::field(text, &pattern, place).map(Cow::from))
        }));
    }
    for TextStep { code, apply } in each {
        let change = move |items: Vec<&str>| {
            items.into_iter().map(|item| apply(item).map(String::from)).collect()
        };
        changes
            .push((sheet.call("map", &[&sheet.subject, &sheet.function(&code)]), Rc::new(change)));
    }
    changes
}
