//! Dates that do not exist, and centuries that are guessed.

use std::ops::RangeInclusive;

use dreamcoder_language::{Library, Term};

use super::{Case, digit_runs};
use crate::rule::Rule;
use crate::runner::{Programs, Runner};
use crate::strings::{DateOrder, DateParts};

/// A two-digit year is trusted if it expands to within this many years of the examples' range.
const REACH: i32 = 10;
/// The primitives whose result depends on the century without showing it.
const BY_CENTURY: [&str; 6] =
    ["Day", "Weekday", "W", "week-start", "days-between", "minutes-between"];

/// The orders in which all example outputs parse, and whether all have a date and a time.
pub struct DateFormat(Vec<(DateOrder, [bool; 2])>);

impl DateFormat {
    pub fn of<'a>(outputs: impl Iterator<Item = &'a str> + Clone) -> Self {
        // `1.2.10` is more often a version than a date.
        let is_dated = |output: &str| {
            output.contains(|c: char| c.is_alphabetic() || c == '/' || c == ':')
                || digit_runs(output).all(|run| run.len() > 1)
                || digit_runs(output).any(|run| run.len() == 4)
        };
        let shared = |(_, order): (_, DateOrder)| {
            let parts = |output| order.read(output).filter(|_| is_dated(output)).map(shown_parts);
            let all = outputs.clone().try_fold([true; 2], |all, output| {
                parts(output).map(|[day, time]| [all[0] && day, all[1] && time])
            });
            all.filter(|all| all.contains(&true)).map(|all| (order, all))
        };
        Self(DateOrder::all().filter_map(shared).collect())
    }

    pub fn admits(&self, result: &str) -> bool {
        let is_read = |(order, [day, time]): &(DateOrder, [bool; 2])| {
            order.read(result).map(shown_parts).is_some_and(|own| own[0] >= *day && own[1] >= *time)
        };
        self.0.is_empty() || self.0.iter().any(is_read)
    }
}

/// Whether `parts` has a complete date, and whether it has a time.
fn shown_parts(parts: DateParts) -> [bool; 2] {
    [parts.has_day && parts.year.is_some(), parts.has_time]
}

/// Detects results that depend on guessing the century of a two-digit year.
pub struct Centuries {
    /// The subprograms whose text is parsed as a date, if the rule uses a `BY_CENTURY` primitive.
    dates: Vec<(usize, DateOrder)>,
    /// The range of the examples' years, widened by `REACH`; `None` if they have no years.
    believed: Option<RangeInclusive<i32>>,
    /// Whether every example output has a number that looks like a year.
    writes_years: bool,
}

impl Centuries {
    pub fn of(
        rule: &Rule,
        examples: &[Case<'_>],
        programs: &mut Programs,
        library: &Library,
    ) -> Self {
        let (mut dates, mut is_sensitive) = (Vec::new(), false);
        rule.for_each_call(&mut |name, arguments| {
            is_sensitive |= BY_CENTURY.contains(&name);
            if let (Some((_, order)), [text]) =
                (DateOrder::all().find(|known| known.0 == name), arguments)
            {
                dates.push((Term::clone(text), order));
            }
        });
        dates.retain(|_| is_sensitive);
        let dates = dates.into_iter().map(|(text, order)| (programs.add(rule.part(&text)), order));
        let writes_years = examples.iter().all(|case| years_in(case.result).next().is_some());
        let mut centuries = Self { dates: dates.collect(), believed: None, writes_years };

        let (mut runner, mut years) = (programs.runner(library), Vec::new());
        for &case in examples {
            years.extend(centuries.read(case, &mut runner).into_iter().map(|(year, _)| year));
            years.extend(years_in(case.result).filter(|_| writes_years));
        }
        let span = years.iter().min().zip(years.iter().max());
        centuries.believed = span.map(|(first, last)| first - REACH..=last + REACH);
        centuries
    }

    pub fn is_guess(&self, case: Case<'_>, runner: &mut Runner<'_>) -> bool {
        let Some(believed) = &self.believed else { return false };
        let is_widened = |&year: &i32| {
            let has = |digits: String| case.inputs.iter().any(|input| input.contains(&digits));
            has(format!("{:02}", year % 100)) && !has(year.to_string())
        };
        let is_far = |year: &i32| !believed.contains(year);
        (self.writes_years && years_in(case.result).filter(is_far).any(|year| is_widened(&year)))
            || self.read(case, runner).iter().any(|(year, is_whole)| !is_whole && is_far(year))
    }

    /// The year of each date that the rule parses, and whether the text spells it in full.
    fn read(&self, case: Case<'_>, runner: &mut Runner<'_>) -> Vec<(i32, bool)> {
        let year = |&(program, order): &(usize, DateOrder)| {
            let text: String = runner.run(program, case.inputs)?;
            let year = order.read(&text)?.year?;
            Some((year, text.contains(&year.to_string())))
        };
        self.dates.iter().filter_map(year).collect()
    }
}

/// The numbers of `text` that may be years: by themselves, or at either end of `YYYYMMDD`.
fn years_in(text: &str) -> impl Iterator<Item = i32> {
    let year = |digits: &str| digits.parse().ok().filter(|year| (1800..2200).contains(year));
    digit_runs(text).filter_map(move |run| match run.len() {
        4 | 6 | 8 => year(&run[..4]).or_else(|| year(&run[run.len() - 4..])),
        _ => None,
    })
}
