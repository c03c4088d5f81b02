//! The template environment shared by all HTML pages and SVG pictures.

mod lettering;

use minijinja::{AutoEscape, Environment, UndefinedBehavior};

/// An environment that escapes all values and rejects undefined names. Its `head` template needs a
/// `title`, and allows only the script with `script_hash`. The `outline` filter draws text.
pub fn environment() -> Environment<'static> {
    let mut templates = Environment::new();
    templates.set_auto_escape_callback(|_| AutoEscape::Html);
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_filter("outline", lettering::outline);
    for (name, text) in [("head", include_str!("head.html")), ("style", include_str!("style.css"))]
    {
        templates.add_template(name, text).expect("a valid template");
    }
    templates
}
