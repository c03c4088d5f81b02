//! Writing dates and times.

use chrono::{Datelike, Month, NaiveDateTime, Timelike};

use super::date::{DATE, DAY, MONTH, Moment, TIME, YEAR};
use super::number::ordinal;

/// A date format: its items in reverse order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout(pub Vec<LayoutItem>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LayoutItem {
    /// A position in [`PARTS`].
    Part(usize),
    Mark(String),
}

/// A format field: its name, the mask of the parts that it needs, and the function that writes it.
pub struct DatePart(pub &'static str, u8, fn(NaiveDateTime) -> String);

pub const PARTS: [DatePart; 25] = [
    DatePart("YYYY", YEAR, |at| at.year().to_string()),
    DatePart("YY", YEAR, |at| two(at.year().unsigned_abs() % 100)),
    DatePart("Q", MONTH, |at| at.quarter().to_string()),
    DatePart("M", MONTH, |at| at.month().to_string()),
    DatePart("MM", MONTH, |at| two(at.month())),
    DatePart("Mon", MONTH, |at| month(at)[..3].to_owned()),
    DatePart("MON", MONTH, |at| month(at)[..3].to_uppercase()),
    DatePart("Month", MONTH, |at| month(at).to_owned()),
    DatePart("W", DATE, |at| at.iso_week().week().to_string()),
    DatePart("D", DAY, |at| at.day().to_string()),
    DatePart("DD", DAY, |at| two(at.day())),
    DatePart("Dth", DAY, |at| ordinal(at.day().into()).unwrap_or_default()),
    DatePart("DDD", DATE, |at| at.ordinal().to_string()),
    DatePart("Day", DATE, |at| at.weekday().to_string()),
    DatePart("Weekday", DATE, |at| at.format("%A").to_string()),
    DatePart("H", TIME, |at| at.hour().to_string()),
    DatePart("HH", TIME, |at| two(at.hour())),
    DatePart("h", TIME, |at| at.hour12().1.to_string()),
    DatePart("hh", TIME, |at| two(at.hour12().1)),
    DatePart("m", TIME, |at| at.minute().to_string()),
    DatePart("mm", TIME, |at| two(at.minute())),
    DatePart("ss", TIME, |at| two(at.second())),
    DatePart("fff", TIME, |at| format!("{:03}", at.nanosecond() / 1_000_000)),
    DatePart("AM", TIME, |at| if at.hour12().0 { "PM" } else { "AM" }.to_owned()),
    DatePart("am", TIME, |at| if at.hour12().0 { "pm" } else { "am" }.to_owned()),
];

impl DatePart {
    pub fn of(&self, moment: Moment) -> Option<String> {
        moment.with(self.1).map(self.2)
    }
}

impl Layout {
    pub fn after(&self, item: LayoutItem) -> Self {
        Self(self.0.iter().cloned().chain([item]).collect())
    }

    pub fn write(&self, moment: Moment) -> Option<String> {
        self.0.iter().rev().map(|item| item.of(moment)).collect()
    }
}

impl LayoutItem {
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
