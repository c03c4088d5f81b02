//! Filling the templates of the HTML page.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use dreamcoder_formats::templates;
use minijinja::value::Serde;
use minijinja::{Error, Value, context};
use sha2::{Digest, Sha256};

use super::Report;
use super::graph::Graph;
use super::progress::{ProgressSection, duration};

const SCRIPT: &str = include_str!("templates/script.js");
const TEMPLATES: [(&str, &str); 6] = [
    ("page", include_str!("templates/page.html")),
    ("parts", include_str!("templates/parts.html")),
    ("progress", include_str!("templates/progress.html")),
    ("library", include_str!("templates/library.html")),
    ("dreams", include_str!("templates/dreams.html")),
    ("tasks", include_str!("templates/tasks.html")),
];

pub fn write(report: &Report, out: &mut dyn Write) -> Result<(), Error> {
    let mut templates = templates::environment();
    templates.add_filter("duration", duration);
    for (name, text) in TEMPLATES {
        templates.add_template(name, text)?;
    }
    let (run, results) = (&report.results.run, report.results.clone());
    // One card at a time, since the pictures of all tasks may not fit in the memory.
    let cards = (0..results.len()).map(move |number| Value::from(Serde(results.card(number))));
    let primitives = run.model().library().primitives().map(|p| (p.name(), p.ty().to_string()));
    // A browser normalizes line ends before it hashes a script, so the hash must omit `\r`.
    let script = SCRIPT.replace('\r', "");
    let page = context! {
        domain => run.model().domain().name(),
        version => env!("CARGO_PKG_VERSION"),
        settings => Serde(run.settings()),
        progress => Serde(ProgressSection::of(run)),
        primitives => Serde(primitives.collect::<Vec<_>>()),
        library => Serde(&report.library),
        graph => Serde(Graph::of(&report.library)),
        dreams => Serde(&report.dreams),
        cards => Value::make_one_shot_iterator(cards),
        script_hash => BASE64_STANDARD.encode(Sha256::digest(&script)),
        script => Value::from_safe_string(script),
    };
    templates.get_template("page")?.render_captured_to(page, out).map(drop)
}
