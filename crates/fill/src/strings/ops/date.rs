//! Finding dates and times in text, and arithmetic on them.

use std::ops::Range;

use chrono::{
    DateTime, Datelike, Month, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike,
};
use rust_decimal::Decimal;

use super::pattern::{Class, Pattern, is_digit};

/// A year of two digits below this is in the 21st century.
const PIVOT: u32 = 40;
/// Stands in for an unknown year. It is a leap year, so that 29 February is valid.
const LEAP_YEAR: u32 = 2000;

/// A date and time, with a bit mask of the parts that the text gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Moment {
    at: NaiveDateTime,
    known: u8,
}

pub const YEAR: u8 = 1;
pub const MONTH: u8 = 2;
pub const DAY: u8 = 4;
pub const TIME: u8 = 8;
pub const DATE: u8 = YEAR | MONTH | DAY;

pub type DateReader = fn(&str) -> Option<Moment>;
pub type DateAnchor = fn(Moment) -> Option<Moment>;
pub type Interval = fn(Moment, Moment) -> Option<Decimal>;
pub type Shift = fn(Moment, i64) -> Option<Moment>;

/// Parsers of dates and times. A month's name or a four-digit year is recognized in any position.
pub const READINGS: [(&str, DateReader); 6] = [
    ("date-mdy", |text| read(text, [MONTH, DAY, YEAR])),
    ("date-dmy", |text| read(text, [DAY, MONTH, YEAR])),
    ("date-ymd", |text| read(text, [YEAR, MONTH, DAY])),
    ("clock", clock),
    ("unix-time", |text| {
        let count = text.trim().parse().ok().filter(|&count: &i64| count >= 100_000_000)?;
        let seconds = if count >= 100_000_000_000 { count / 1000 } else { count };
        Some(Moment { at: DateTime::from_timestamp(seconds, 0)?.naive_utc(), known: DATE | TIME })
    }),
    ("serial-date", |text| {
        let days = text.trim().parse().ok().filter(|days| (10_000..100_000).contains(days))?;
        let origin = NaiveDate::from_ymd_opt(1899, 12, 30)?.into();
        Moment { at: origin, known: DATE }.moved(DATE, TimeDelta::try_days(days)?)
    }),
];

pub const SHIFTS: [(&str, Shift); 4] = [
    ("add-days", |moment, days| moment.moved(DATE, TimeDelta::try_days(days)?)),
    ("add-months", |moment, count| {
        let (at, months) =
            (moment.with(MONTH)?, Months::new(count.unsigned_abs().try_into().ok()?));
        let at =
            if count < 0 { at.checked_sub_months(months) } else { at.checked_add_months(months) };
        Some(Moment { at: at?, ..moment })
    }),
    ("add-minutes", |moment, minutes| moment.moved(TIME, TimeDelta::try_minutes(minutes)?)),
    ("floor-minutes", |moment, minutes| {
        let seconds = i64::from(moment.at.num_seconds_from_midnight());
        let excess = seconds.checked_rem(minutes.checked_mul(60)?)?;
        moment.moved(TIME, TimeDelta::try_seconds(-excess)?)
    }),
];

pub const LANDMARKS: [(&str, DateAnchor); 2] = [
    ("month-end", |moment| {
        let at = moment.with(YEAR | MONTH)?;
        Some(Moment { at: at.with_day(at.num_days_in_month().into())?, known: moment.known | DAY })
    }),
    ("week-start", |moment| {
        moment.moved(DATE, -TimeDelta::days(moment.at.weekday().num_days_from_monday().into()))
    }),
];

pub const INTERVALS: [(&str, Interval); 2] = [
    ("days-between", |a, b| Some((b.with(DATE)?.date() - a.with(DATE)?.date()).num_days().into())),
    ("minutes-between", |a, b| {
        (a.known == b.known).then_some((b.with(TIME)? - a.at).num_minutes().into())
    }),
];

/// The order in which a date's numbers are read, as by the primitive of that name.
#[derive(Clone, Copy, Debug)]
pub struct DateOrder(DateReader);

/// What a text shows of a date and a time that exist.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DateParts {
    /// The full year. Its century is a guess if the text has only two digits.
    pub year: Option<i32>,
    /// Whether it has a month and a day.
    pub has_day: bool,
    /// Whether it has a time.
    pub has_time: bool,
}

impl DateOrder {
    /// All three orders, each with the name of its primitive.
    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        READINGS[..3].iter().map(|&(name, read)| (name, Self(read)))
    }

    /// The first date and time in `text`.
    pub fn read(self, text: &str) -> Option<DateParts> {
        let moment = self.0(text)?;
        let [has_day, has_time] = [MONTH | DAY, TIME].map(|parts| moment.with(parts).is_some());
        Some(DateParts { year: moment.with(YEAR).map(|at| at.year()), has_day, has_time })
    }
}

impl Moment {
    /// The date and time, if all the parts `needed` are known.
    pub fn with(self, needed: u8) -> Option<NaiveDateTime> {
        (self.known & needed == needed).then_some(self.at)
    }

    fn moved(self, needed: u8, by: TimeDelta) -> Option<Self> {
        Some(Self { at: self.with(needed)?.checked_add_signed(by)?, ..self })
    }
}

/// A number or a month's name, which may be part of a date.
#[derive(Clone, Copy)]
enum DateToken<'a> {
    Number(&'a str),
    Month(u32),
}

/// The first date and the first time in `text`.
fn read(text: &str, order: [u8; 3]) -> Option<Moment> {
    let (span, time) = find_time(text).unzip();
    let rest =
        span.map_or(text.to_owned(), |span| [&text[..span.start], " ", &text[span.end..]].concat());
    let groups = groups(&rest);
    let is_telling = |group: &&Vec<DateToken>| match group[..] {
        [DateToken::Number(digits)] => digits.len() == 8 || digits == text.trim(),
        [DateToken::Number(_), DateToken::Number(_)] | [DateToken::Month(_)] => groups.len() == 1,
        _ => true,
    };
    let mut telling = groups.iter().filter(is_telling).peekable();
    let date = match telling.peek() {
        Some(_) => telling.find_map(|group| date_of(group, order))?,
        None => Moment { at: time.map(|_| NaiveDateTime::default())?, known: 0 },
    };
    Some(time.map_or(date, |time| Moment {
        at: date.at.date().and_time(time),
        known: date.known | TIME,
    }))
}

/// The date tokens of `text`, in runs of adjacent ones.
fn groups(text: &str) -> Vec<Vec<DateToken<'_>>> {
    let (mut groups, mut end) = (Vec::<Vec<DateToken>>::new(), None);
    for span in Pattern::Class(Class::Humps).find(text) {
        let word = &text[span.clone()];
        let item = match word.to_lowercase().as_str() {
            "st" | "nd" | "rd" | "th" | "of" => {
                end = end.map(|_| span.end);
                continue;
            }
            _ if word.starts_with(is_digit) => Some(DateToken::Number(word)),
            "sept" => Some(DateToken::Month(9)),
            name => {
                name.parse().ok().map(|month: Month| DateToken::Month(month.number_from_month()))
            }
        };
        let is_near = end.is_some_and(|end| text[end..span.start].trim().len() <= 2);
        match groups.last_mut() {
            Some(group) if is_near => group.extend(item),
            _ => groups.extend(item.map(|item| vec![item])),
        }
        end = item.map(|_| span.end);
    }
    groups
}

fn date_of(group: &[DateToken], order: [u8; 3]) -> Option<Moment> {
    if let DateToken::Number(digits) = group[0]
        && digits.len() >= 6
    {
        return compact(digits, order);
    }
    let (mut parts, mut short) = (Vec::new(), Vec::new());
    for item in group.iter().take(3) {
        match *item {
            DateToken::Month(month) => parts.push((MONTH, month)),
            DateToken::Number(digits) if digits.len() == 4 => {
                parts.push((YEAR, digits.parse().ok()?))
            }
            DateToken::Number(digits) if digits.len() <= 2 => {
                short.push(digits.parse::<u32>().ok()?)
            }
            DateToken::Number(_) => return None,
        }
    }
    let open: &[u8] = match (&parts[..], group[0]) {
        ([(YEAR, _)], DateToken::Number(first)) if first.len() == 4 || short.len() == 1 => {
            &[MONTH, DAY]
        }
        ([(YEAR, _)], _) if order[0] == YEAR => return None,
        _ => &order,
    };
    let open: Vec<_> =
        open.iter().filter(|&&part| parts.iter().all(|known| known.0 != part)).collect();
    (short.len() <= open.len()).then_some(())?;
    parts.extend(open.into_iter().copied().zip(short));
    moment_of(&parts)
}

/// Parses a date without separators, as in `20210314`, `031421` and `20210314092653`.
fn compact(digits: &str, order: [u8; 3]) -> Option<Moment> {
    let (mut rest, mut parts) =
        ([6, 8, 12, 14].contains(&digits.len()).then_some(digits)?, Vec::new());
    for part in order {
        let (first, later) = rest.split_at(if part == YEAR && digits.len() > 6 { 4 } else { 2 });
        parts.push((part, first.parse().ok()?));
        rest = later;
    }
    let date = moment_of(&parts)?;
    match rest {
        "" => Some(date),
        _ => {
            Some(Moment { at: date.at.date().and_time(clock(rest)?.at.time()), known: DATE | TIME })
        }
    }
}

fn moment_of(parts: &[(u8, u32)]) -> Option<Moment> {
    let part =
        |wanted, default| parts.iter().find(|part| part.0 == wanted).map_or(default, |part| part.1);
    let year = match part(YEAR, LEAP_YEAR) {
        year @ ..PIVOT => 2000 + year,
        year @ ..100 => 1900 + year,
        year @ 1000..3000 => year,
        _ => return None,
    };
    let date = NaiveDate::from_ymd_opt(year as i32, part(MONTH, 1), part(DAY, 1))?;
    Some(Moment { at: date.into(), known: parts.iter().fold(0, |known, part| known | part.0) })
}

/// A time without colons, as in `930`, `0930`, `9.30 pm` or `093015`.
fn clock(text: &str) -> Option<Moment> {
    let digits: String = text.chars().filter(|&c| is_digit(c)).collect();
    let (hour, rest) =
        digits.split_at_checked(2 - digits.len() % 2).filter(|_| digits.len() <= 6)?;
    let (minute, second) = rest.split_at_checked(2).unwrap_or_default();
    let ending = text.trim_start_matches(|c: char| !c.is_alphabetic());
    let (_, time) = find_time(&format!("{hour}:{minute:0>2}:{second:0>2} {ending}"))?;
    Some(Moment { at: NaiveDate::default().and_time(time), known: TIME })
}

/// The first time with a colon or with am or pm, and where it stands, its zone included.
fn find_time(text: &str) -> Option<(Range<usize>, NaiveTime)> {
    let numbers = Pattern::Class(Class::Digits).find(text);
    let time_at = |first: usize| {
        let start = numbers[first].start;
        let (mut fields, mut end) = (Vec::<u32>::new(), start);
        for (span, link) in numbers[first..].iter().zip(["", ":", ":", "."]) {
            let digits = &text[span.clone()];
            if &text[end..span.start] != link || link != "." && digits.len() > 2 {
                break;
            }
            fields.push(
                if link == "." { format!("{digits:0<3.3}").parse() } else { digits.parse() }
                    .ok()?,
            );
            end = span.end;
        }
        let rest = text[end..].trim_start();
        let word =
            &rest[..rest.find(|c: char| !c.is_alphabetic() && c != '.').unwrap_or(rest.len())];
        let half =
            ["am", "pm"].iter().position(|half| word.replace('.', "").eq_ignore_ascii_case(half));
        let hour = match (&fields[..], half) {
            ([hour @ ..=12, ..], Some(half)) => hour % 12 + 12 * half as u32,
            ([hour, _, ..], _) => *hour,
            _ => return None,
        };
        end = half.map_or(end, |_| text.len() - rest.len() + word.len());
        if let Some(zone) = text[end..].trim_start().strip_prefix(['+', '-'])
            && zone.starts_with(['0', '1'])
            && let after = zone.trim_start_matches(|c| is_digit(c) || c == ':')
            && (4..=5).contains(&(zone.len() - after.len()))
        {
            end = text.len() - after.len();
        }
        fields.resize(4, 0);
        Some((start..end, NaiveTime::from_hms_milli_opt(hour, fields[1], fields[2], fields[3])?))
    };
    (0..numbers.len()).find_map(time_at)
}
