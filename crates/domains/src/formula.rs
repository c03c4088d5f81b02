//! Programs over reals and vectors as formulas.

use dreamcoder_language::{Term, Type};

/// How tightly a formula holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Power,
    Atom,
}

/// As in `f(x, u) = x * sum([a^2 for a in u])`.
pub fn of(program: &Term, request: &Type) -> String {
    let (mut numbers, mut vectors) = (names("xyzwt"), names("uvr"));
    let name = |ty: &Type| if ty.element().is_some() { vectors.next() } else { numbers.next() };
    let scope: Vec<_> = request.parameters().filter_map(name).collect();
    let program = program.inline_all();
    let head = format!("f({})", scope.join(", "));
    let mut writer = Writer { inputs: scope.len(), scope };
    format!("{head} = {}", writer.write(program.strip_lambdas().1).0)
}

fn names(letters: &str) -> impl Iterator<Item = String> {
    (0..).flat_map(move |round| {
        letters.chars().map(move |letter| format!("{letter}{}", "'".repeat(round)))
    })
}

struct Writer {
    scope: Vec<String>,
    inputs: usize,
}

impl Writer {
    fn write(&mut self, term: &Term) -> (String, Binding) {
        let (head, arguments) = term.spine();
        let name = match head {
            Term::Variable(index) => {
                self.scope.iter().rev().nth(*index as usize).cloned().unwrap_or_default()
            }
            _ => head.to_string(),
        };
        let text = match (name.as_str(), arguments) {
            ("+.", [a, b]) => {
                let (a, b) = (self.part(a, Binding::Sum), self.write(b).0);
                return (
                    b.strip_prefix('-')
                        .map_or(format!("{a} + {b}"), |rest| format!("{a} - {rest}")),
                    Binding::Sum,
                );
            }
            ("-.", [a, b]) => {
                return (
                    format!("{} - {}", self.part(a, Binding::Sum), self.part(b, Binding::Product)),
                    Binding::Sum,
                );
            }
            ("*.", [a, b]) if a == b => {
                return (format!("{}^2", self.part(a, Binding::Atom)), Binding::Power);
            }
            ("*.", [a, b]) => {
                return (
                    format!("{} * {}", self.first_factor(a), self.part(b, Binding::Product)),
                    Binding::Product,
                );
            }
            ("/.", [a, b]) => {
                return (
                    format!("{} / {}", self.first_factor(a), self.part(b, Binding::Power)),
                    Binding::Product,
                );
            }
            ("power", [a, b]) => {
                return (
                    format!("{}^{}", self.part(a, Binding::Atom), self.part(b, Binding::Atom)),
                    Binding::Power,
                );
            }
            ("map", [function, list]) => self.each(function, &[list]),
            ("zip", [first, second, function]) => self.each(function, &[first, second]),
            ("fold", [list, start, function]) => {
                match (self.under(function), self.write(start).0.as_str()) {
                    ((bound, body), "0")
                        if [
                            format!("{} + {}", bound[0], bound[1]),
                            format!("{} + {}", bound[1], bound[0]),
                        ]
                        .contains(&body) =>
                    {
                        format!("sum({})", self.write(list).0)
                    }
                    ((bound, body), start) => format!(
                        "fold({}, {start}, ({}) => {body})",
                        self.write(list).0,
                        bound.join(", ")
                    ),
                }
            }
            ("car", [list]) => format!("{}[0]", self.part(list, Binding::Atom)),
            ("cdr", [list]) => format!("{}[1:]", self.part(list, Binding::Atom)),
            ("cons", [first, rest]) => match (self.write(first).0, self.write(rest).0.as_str()) {
                (first, "[]") => format!("[{first}]"),
                (first, rest) => format!("[{first}, ...{rest}]"),
            },
            ("empty", []) => "[]".into(),
            (number, []) if number.starts_with('-') => return (name, Binding::Sum),
            (name, []) => name.trim_end_matches('.').into(),
            (name, _) => format!(
                "{name}({})",
                arguments
                    .iter()
                    .map(|argument| self.write(argument).0)
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        };
        (text, Binding::Atom)
    }

    /// In brackets, unless it binds at `least` so tightly.
    fn part(&mut self, term: &Term, least: Binding) -> String {
        let (text, binding) = self.write(term);
        if binding < least { format!("({text})") } else { text }
    }

    /// A negative number needs no brackets at the start of a product.
    fn first_factor(&mut self, term: &Term) -> String {
        self.part(term, if term.size() == 1 { Binding::Sum } else { Binding::Product })
    }

    fn each(&mut self, function: &Term, lists: &[&Term]) -> String {
        let (bound, body) = self.under(function);
        let lists: Vec<_> = lists.iter().map(|list| self.write(list).0).collect();
        let source =
            if let [one] = &lists[..] { one.clone() } else { format!("zip({})", lists.join(", ")) };
        format!("[{body} for {} in {source}]", bound.join(", "))
    }

    /// The names of a function's parameters, and its body.
    fn under(&mut self, function: &Term) -> (Vec<String>, String) {
        let (count, body) = function.strip_lambdas();
        let outer = self.scope.len();
        self.scope.extend(names("abcdeg").skip(outer - self.inputs).take(count));
        let body = self.write(body).0;
        (self.scope.split_off(outer), body)
    }
}
