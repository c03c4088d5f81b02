//! A submission as a page: each task's grids, attempts and program.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use dreamcoder_formats::templates;
use dreamcoder_language::{Example, Library};
use dreamcoder_search::Domain;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::{Entry, Puzzle, Submission, Test};
use crate::{Grid, Grids};

impl Submission<'_> {
    /// Writes one HTML page that needs no other file. The programs are over `library`.
    pub fn write_html(&self, library: &Library, out: &mut dyn Write) -> io::Result<()> {
        let inventions = library
            .inventions()
            .map(|(name, invention)| (name, library.readable(invention.body(), invention.ty())));
        let page = context! {
            score => Serde(self.score()),
            inventions => Serde(inventions.collect::<Vec<_>>()),
            cards => Value::from_iter(self.entries.iter().map(|entry| card(entry, library))),
        };
        let page = templates::environment().render_str(include_str!("page.html"), page);
        out.write_all(page.map_err(io::Error::other)?.as_bytes())
    }
}

fn card(entry: &Entry<'_>, library: &Library) -> Value {
    let pair = |pair: &[Grid; 2]| Value::from_iter(pair.iter().map(picture));
    let test = |(Test { input, output }, attempts): (&Test, &[Grid; 2])| {
        let right = attempts.iter().position(|attempt| Some(attempt) == output.as_ref());
        context! {
            input => input.as_ref().map(picture),
            output => output.as_ref().map(picture),
            attempts => pair(attempts),
            right => right,
        }
    };
    let request = Puzzle::request();
    context! {
        id => entry.puzzle.id.as_str(),
        right => entry.is_right(),
        program => entry.program().ok().map(|program| library.readable(program, &request)),
        reason => entry.program().err(),
        train => Value::from_iter(entry.puzzle.train.iter().flatten().map(pair)),
        tests => Value::from_iter(entry.puzzle.tests.iter().zip(&entry.attempts).map(test)),
    }
}

fn picture(grid: &Grid) -> Value {
    let svg = Grids.draw(&[Example { inputs: Vec::new(), output: grid.to_json() }]);
    let data = BASE64_STANDARD.encode(svg.unwrap_or_default());
    context! { data => data, width => grid.width, height => grid.height }
}
