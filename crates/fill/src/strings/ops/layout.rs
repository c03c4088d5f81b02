//! Writing dates and times.

use chrono::{Datelike, Month, NaiveDateTime, Timelike};

use super::date::{DATE, DAY, MONTH, Moment, TIME, YEAR};
use super::number::ordinal;

/// What to write, from the last to the first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout(pub Vec<Item>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// A position in [`PARTS`].
    Part(usize),
    Mark(String),
}

/// Its name, what must be known for it, and how it is written.
pub struct Part(pub &'static str, u8, fn(NaiveDateTime) -> String);

pub const PARTS: [Part; 25] = [
    Part("YYYY", YEAR, |at| at.year().to_string()),
    Part("YY", YEAR, |at| two(at.year().unsigned_abs() % 100)),
    Part("Q", MONTH, |at| at.quarter().to_string()),
    Part("M", MONTH, |at| at.month().to_string()),
    Part("MM", MONTH, |at| two(at.month())),
    Part("Mon", MONTH, |at| month(at)[..3].to_owned()),
    Part("MON", MONTH, |at| month(at)[..3].to_uppercase()),
    Part("Month", MONTH, |at| month(at).to_owned()),
    Part("W", DATE, |at| at.iso_week().week().to_string()),
    Part("D", DAY, |at| at.day().to_string()),
    Part("DD", DAY, |at| two(at.day())),
    Part("Dth", DAY, |at| ordinal(at.day().into()).unwrap_or_default()),
    Part("DDD", DATE, |at| at.ordinal().to_string()),
    Part("Day", DATE, |at| at.weekday().to_string()),
    Part("Weekday", DATE, |at| at.format("%A").to_string()),
    Part("H", TIME, |at| at.hour().to_string()),
    Part("HH", TIME, |at| two(at.hour())),
    Part("h", TIME, |at| at.hour12().1.to_string()),
    Part("hh", TIME, |at| two(at.hour12().1)),
    Part("m", TIME, |at| at.minute().to_string()),
    Part("mm", TIME, |at| two(at.minute())),
    Part("ss", TIME, |at| two(at.second())),
    Part("fff", TIME, |at| format!("{:03}", at.nanosecond() / 1_000_000)),
    Part("AM", TIME, |at| if at.hour12().0 { "PM" } else { "AM" }.to_owned()),
    Part("am", TIME, |at| if at.hour12().0 { "pm" } else { "am" }.to_owned()),
];

impl Part {
    pub fn of(&self, moment: Moment) -> Option<String> {
        moment.with(self.1).map(self.2)
    }
}

impl Layout {
    pub fn after(&self, item: Item) -> Self {
        Self(self.0.iter().cloned().chain([item]).collect())
    }

    pub fn write(&self, moment: Moment) -> Option<String> {
        self.0.iter().rev().map(|item| item.of(moment)).collect()
    }
}

impl Item {
    pub fn of(&self, moment: Moment) -> Option<String> {
        match self {
            Self::Part(part) => PARTS[*part].of(moment),
            Self::Mark(mark) => Some(mark.clone()),
        }
    }
}

fn two(number: u32) -> String {
    format!("{number:02}")
}

fn month(at: NaiveDateTime) -> &'static str {
    Month::try_from(at.month() as u8).map_or("???", |month| month.name())
}
