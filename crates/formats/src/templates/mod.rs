//! What all pages and pictures share.

mod lettering;

use minijinja::{AutoEscape, Environment, UndefinedBehavior};

/// It escapes every value, and takes a misspelt name for an error. Pages include its `head`, which
/// needs a `title` and lets no script run but that with the `script_hash`. Pictures `outline` text.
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
