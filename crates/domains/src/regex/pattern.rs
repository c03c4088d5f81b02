//! A regex as a tree: reading it from a program's result, sampling it, and writing it.

use std::fmt;

use dreamcoder_language::{Json, Random};
use rand::RngExt;

/// A uniform distribution over a set of characters.
#[derive(Clone, Copy, PartialEq)]
pub struct CharacterClass {
    pub name: &'static str,
    notation: &'static str,
    ranges: &'static [(char, char)],
}

/// The last class exists only in the original's `strConst` language.
pub const CLASSES: [CharacterClass; 6] = [
    CharacterClass { name: "dot", notation: ".", ranges: &[(' ', '~'), ('\t', '\t')] },
    CharacterClass { name: "d", notation: "\\d", ranges: &[('0', '9')] },
    CharacterClass { name: "s", notation: "[ \\t]", ranges: &[(' ', ' '), ('\t', '\t')] },
    CharacterClass { name: "l", notation: "[a-z]", ranges: &[('a', 'z')] },
    CharacterClass { name: "u", notation: "[A-Z]", ranges: &[('A', 'Z')] },
    CharacterClass {
        name: "w",
        notation: "[0-9A-Za-z]",
        ranges: &[('0', '9'), ('A', 'Z'), ('a', 'z')],
    },
];

#[derive(Clone, Copy)]
pub enum Operator {
    Star,
    Maybe,
    Either,
}

#[derive(PartialEq)]
pub struct RegexPattern(pub Vec<RegexItem>);

/// `Star` repeats, and `Either` takes each branch, with probability 1/2.
#[derive(PartialEq)]
pub enum RegexItem {
    Character(char),
    Class(CharacterClass),
    Star(RegexPattern),
    Either(RegexPattern, RegexPattern),
}

impl CharacterClass {
    pub fn probability(&self, character: char) -> f64 {
        let holds = self.ranges.iter().any(|&(first, last)| (first..=last).contains(&character));
        if holds { 1.0 / self.size() as f64 } else { 0.0 }
    }

    fn size(&self) -> usize {
        self.ranges.iter().map(|&(first, last)| 1 + last as usize - first as usize).sum()
    }
}

impl RegexPattern {
    pub fn read(result: &Json) -> Option<Self> {
        let item = |json: &Json| match (json.as_i64(), json.as_array().map(Vec::as_slice)) {
            (Some(code @ 0..), _) => {
                char::from_u32(code.try_into().ok()?).map(RegexItem::Character)
            }
            (Some(code), _) => CLASSES.get(!code as usize).copied().map(RegexItem::Class),
            (_, Some([operator, body])) if *operator == Operator::Star as i64 => {
                Self::read(body).map(RegexItem::Star)
            }
            (_, Some([_, body])) => Some(RegexItem::Either(Self::read(body)?, Self(Vec::new()))),
            (_, Some([_, a, b])) => Some(RegexItem::Either(Self::read(a)?, Self::read(b)?)),
            _ => None,
        };
        result.as_array()?.iter().map(item).collect::<Option<_>>().map(Self)
    }

    pub fn sample(&self, random: &mut Random) -> String {
        let mut text = String::new();
        for item in &self.0 {
            match item {
                RegexItem::Character(character) => text.push(*character),
                RegexItem::Class(class) => {
                    let position = random.random_range(0..class.size());
                    text.extend(
                        class.ranges.iter().flat_map(|&(first, last)| first..=last).nth(position),
                    );
                }
                RegexItem::Star(body) => {
                    while random.random() {
                        text += &body.sample(random);
                    }
                }
                RegexItem::Either(a, b) => {
                    text += &if random.random() { a } else { b }.sample(random)
                }
            }
        }
        text
    }

    /// The text of the pattern, in parentheses if a following `*` or `?` needs them.
    fn grouped(&self) -> String {
        match &self.0[..] {
            [RegexItem::Character(_) | RegexItem::Class(_)] => self.to_string(),
            [RegexItem::Either(_, b)] if !b.0.is_empty() => self.to_string(),
            _ => format!("({self})"),
        }
    }
}

impl fmt::Display for RegexPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|item| match item {
            RegexItem::Character(c) if "\\.^$*+?()[]{}|".contains(*c) => write!(f, "\\{c}"),
            RegexItem::Character(c) if c.is_control() => write!(f, "\\x{:02x}", *c as u32),
            RegexItem::Character(c) => write!(f, "{c}"),
            RegexItem::Class(class) => f.write_str(class.notation),
            RegexItem::Star(body) => write!(f, "{}*", body.grouped()),
            RegexItem::Either(a, b) if b.0.is_empty() => write!(f, "{}?", a.grouped()),
            RegexItem::Either(a, b) => write!(f, "({a}|{b})"),
        })
    }
}
