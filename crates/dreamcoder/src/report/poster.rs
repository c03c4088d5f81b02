//! One picture of a run: its richest drawings at several arguments, and its dreams.

use std::cmp::Reverse;

use dreamcoder_formats::templates;
use minijinja::context;
use minijinja::value::Serde;

use super::Report;
use super::exhibit::Specimen;

const INVENTIONS: usize = 9;
const PICTURES: usize = 4;
const DREAMS: usize = 18;

pub fn draw(report: &Report) -> Option<String> {
    let own = report.library.iter().filter(|entry| !entry.is_shown_in_use);
    let mut drawn: Vec<_> = own.map(|entry| (entry, pictures(&entry.examples, PICTURES))).collect();
    drawn.retain(|(_, pictures)| !pictures.is_empty());
    drawn.sort_by_key(|(entry, pictures)| {
        let ink: usize = entry.examples.iter().take(PICTURES).map(|call| call.interest).sum();
        Reverse((pictures.len(), ink * (1 + entry.uses).isqrt()))
    });
    drawn.truncate(INVENTIONS);
    drawn.sort_by_key(|(entry, _)| entry.layer);
    let dreams = [&report.dreams.before, &report.dreams.after]
        .map(|sample| (pictures(&sample.shown, DREAMS), sample.among));
    if drawn.is_empty() && dreams.iter().all(|(pictures, _)| pictures.is_empty()) {
        return None;
    }
    let poster =
        context! { drawn => Serde(drawn), dreams => Serde(dreams), by_ink => report.dreams.by_ink };
    let poster = templates::environment().render_str(include_str!("templates/poster.svg"), poster);
    Some(poster.expect("a valid template"))
}

fn pictures(specimens: &[Specimen], most: usize) -> Vec<&String> {
    specimens.iter().filter_map(|specimen| specimen.exhibit.picture.as_ref()).take(most).collect()
}
