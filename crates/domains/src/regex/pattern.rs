//! A regex as a tree: reading it from a program's result, sampling it, and writing it.

use std::fmt;

use dreamcoder_language::{Json, Random};
use rand::RngExt;

/// Characters that are equally likely.
#[derive(Clone, Copy, PartialEq)]
pub struct Class {
    pub name: &'static str,
    notation: &'static str,
    ranges: &'static [(char, char)],
}

/// Only the original's `strConst` language has the last.
pub const CLASSES: [Class; 6] = [
    Class { name: "dot", notation: ".", ranges: &[(' ', '~'), ('\t', '\t')] },
    Class { name: "d", notation: "\\d", ranges: &[('0', '9')] },
    Class { name: "s", notation: "[ \\t]", ranges: &[(' ', ' '), ('\t', '\t')] },
    Class { name: "l", notation: "[a-z]", ranges: &[('a', 'z')] },
    Class { name: "u", notation: "[A-Z]", ranges: &[('A', 'Z')] },
    Class { name: "w", notation: "[0-9A-Za-z]", ranges: &[('0', '9'), ('A', 'Z'), ('a', 'z')] },
];

#[derive(Clone, Copy)]
pub enum Operator {
    Star,
    Maybe,
    Either,
}

#[derive(PartialEq)]
pub struct Pattern(pub Vec<Item>);

/// Each choice is even.
#[derive(PartialEq)]
pub enum Item {
    Character(char),
    Class(Class),
    Star(Pattern),
    Either(Pattern, Pattern),
}

impl Class {
    pub fn probability(&self, character: char) -> f64 {
        let holds = self.ranges.iter().any(|&(first, last)| (first..=last).contains(&character));
        if holds { 1.0 / self.size() as f64 } else { 0.0 }
    }

    fn size(&self) -> usize {
        self.ranges.iter().map(|&(first, last)| 1 + last as usize - first as usize).sum()
    }
}

impl Pattern {
    pub fn read(result: &Json) -> Option<Self> {
        let item = |json: &Json| match (json.as_i64(), json.as_array().map(Vec::as_slice)) {
            (Some(code @ 0..), _) => char::from_u32(code.try_into().ok()?).map(Item::Character),
            (Some(code), _) => CLASSES.get(!code as usize).copied().map(Item::Class),
            (_, Some([operator, body])) if *operator == Operator::Star as i64 => {
                Self::read(body).map(Item::Star)
            }
            (_, Some([_, body])) => Some(Item::Either(Self::read(body)?, Self(Vec::new()))),
            (_, Some([_, a, b])) => Some(Item::Either(Self::read(a)?, Self::read(b)?)),
            _ => None,
        };
        result.as_array()?.iter().map(item).collect::<Option<_>>().map(Self)
    }

    pub fn sample(&self, random: &mut Random) -> String {
        let mut text = String::new();
        for item in &self.0 {
            match item {
                Item::Character(character) => text.push(*character),
                Item::Class(class) => {
                    let position = random.random_range(0..class.size());
                    text.extend(
                        class.ranges.iter().flat_map(|&(first, last)| first..=last).nth(position),
                    );
                }
                Item::Star(body) => {
                    while random.random() {
                        text += &body.sample(random);
                    }
                }
                Item::Either(a, b) => text += &if random.random() { a } else { b }.sample(random),
            }
        }
        text
    }

    /// So that `*` or `?` can follow.
    fn grouped(&self) -> String {
        match &self.0[..] {
            [Item::Character(_) | Item::Class(_)] => self.to_string(),
            [Item::Either(_, b)] if !b.0.is_empty() => self.to_string(),
            _ => format!("({self})"),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|item| match item {
            Item::Character(c) if "\\.^$*+?()[]{}|".contains(*c) => write!(f, "\\{c}"),
            Item::Character(c) if c.is_control() => write!(f, "\\x{:02x}", *c as u32),
            Item::Character(c) => write!(f, "{c}"),
            Item::Class(class) => f.write_str(class.notation),
            Item::Star(body) => write!(f, "{}*", body.grouped()),
            Item::Either(a, b) if b.0.is_empty() => write!(f, "{}?", a.grouped()),
            Item::Either(a, b) => write!(f, "({a}|{b})"),
        })
    }
}
