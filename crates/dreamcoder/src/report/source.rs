//! Programs laid out in lines, with their inventions marked.

use serde::Serialize;

use crate::{Library, Term, Type};

/// The characters that a line should have at most.
const WIDTH: usize = 44;

/// A program's text, in pieces.
#[derive(Clone, Default, Serialize)]
pub struct SourceText(Vec<SourceToken>);

#[derive(Clone, Serialize)]
struct SourceToken {
    text: String,
    /// Whether the text is the name of an invention.
    links: bool,
}

enum Tree {
    Word(SourceToken),
    Group(Vec<Tree>),
}

impl SourceText {
    /// `program`, of type `ty`, in as many lines as it needs.
    pub fn of(program: &Term, ty: &Type, library: &Library) -> Self {
        let mut source = Self::default();
        source.lay_out(&Tree::of(program, ty, library), 0, library.continuation().is_some());
        source
    }

    /// The body of `program` on one line, with the first of its parameters spelled as `values`.
    pub fn call(program: &Term, ty: &Type, library: &Library, values: &[String]) -> Self {
        let (mut source, tree) = (Self::default(), Tree::of(program, ty, library));
        let (parameters, body) = tree.as_lambda().unwrap_or((&[], &tree));
        let names = parameters.iter().filter_map(Tree::text);
        source.flatten(body, &names.zip(values).collect::<Vec<_>>());
        source
    }

    fn lay_out(&mut self, tree: &Tree, indent: usize, is_chained: bool) {
        let parts = match tree {
            Tree::Group(parts) if indent + tree.width() > WIDTH => parts,
            _ => return self.flatten(tree, &[]),
        };
        let (mut column, is_lambda) = (indent, tree.as_lambda().is_some());
        for (position, part) in parts.iter().enumerate() {
            let is_last = position + 1 == parts.len();
            column += 1 + part.width();
            if position == 0 || (column <= WIDTH && (!is_last || part.text().is_some())) {
                self.push(if position == 0 { "(" } else { " " });
                self.flatten(part, &[]);
            } else {
                // The continuation of a command is not indented, so commands line up as statements.
                let is_rest = is_chained && is_last && !is_lambda && part.as_lambda().is_none();
                let indent = if is_rest { indent } else { indent + 2 };
                self.push(&format!("\n{:indent$}", ""));
                self.lay_out(part, indent, is_chained);
                column = WIDTH;
            }
        }
        self.push(")");
    }

    fn flatten(&mut self, tree: &Tree, values: &[(&str, &String)]) {
        match tree {
            Tree::Word(piece) if piece.links => self.0.push(piece.clone()),
            Tree::Word(SourceToken { text, .. }) => {
                self.push(values.iter().find(|(name, _)| name == text).map_or(text, |pair| pair.1))
            }
            Tree::Group(parts) => {
                for (position, part) in parts.iter().enumerate() {
                    self.push(if position == 0 { "(" } else { " " });
                    self.flatten(part, values);
                }
                self.push(")");
            }
        }
    }

    fn push(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(last) if !last.links => last.text.push_str(text),
            _ => self.0.push(SourceToken { text: text.to_owned(), links: false }),
        }
    }
}

impl Tree {
    fn of(program: &Term, ty: &Type, library: &Library) -> Self {
        let word = |text, leaf: Option<&Term>| {
            let invention = leaf.filter(|leaf| matches!(leaf, Term::Invention(_)));
            let links = invention.and_then(|leaf| library.position(leaf)).is_some();
            Self::Word(SourceToken { text, links })
        };
        library.fold_readable(program, ty, &word, &Self::Group)
    }

    fn text(&self) -> Option<&str> {
        match self {
            Self::Word(piece) => Some(&piece.text),
            Self::Group(_) => None,
        }
    }

    fn as_lambda(&self) -> Option<(&[Self], &Self)> {
        let Self::Group(parts) = self else { return None };
        match &parts[..] {
            [head, Self::Group(names), body] if head.text() == Some("λ") => Some((names, body)),
            _ => None,
        }
    }

    fn width(&self) -> usize {
        match self {
            Self::Word(piece) => piece.text.chars().count(),
            Self::Group(parts) => 1 + parts.iter().map(|part| part.width() + 1).sum::<usize>(),
        }
    }
}
