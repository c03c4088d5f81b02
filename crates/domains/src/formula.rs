//! Prints programs over reals and vectors in mathematical notation.

use dreamcoder_language::{Term, Type};

use Precedence::{Atom, Power, Product, Sum};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Sum,
    Product,
    Power,
    Atom,
}

/// Formats `program`, as in `f(x, u) = x * sum([a^2 for a in u])`.
pub fn of(program: &Term, request: &Type) -> String {
    let (mut numbers, mut vectors) = (names("xyzwt"), names("uvr"));
    let name = |ty: &Type| if ty.element().is_some() { vectors.next() } else { numbers.next() };
    let scope: Vec<_> = request.parameters().filter_map(name).collect();
    let body = applied(&program.inline_all(), request.arity()).1;
    let head = format!("f({})", scope.join(", "));
    let mut writer = FormulaWriter { inputs: scope.len(), scope };
    format!("{head} = {}", writer.write(&body).0)
}

/// The parameter count and body of `function`, η-expanded to at least `arity` parameters.
fn applied(function: &Term, arity: usize) -> (usize, Term) {
    let (count, body) = function.strip_lambdas();
    let missing = arity.saturating_sub(count) as u32;
    (count.max(arity), body.shift(missing).apply((0..missing).rev().map(Term::Variable)))
}

fn names(letters: &str) -> impl Iterator<Item = String> {
    (0..).flat_map(move |round| {
        letters.chars().map(move |letter| format!("{letter}{}", "'".repeat(round)))
    })
}

struct FormulaWriter {
    scope: Vec<String>,
    inputs: usize,
}

impl FormulaWriter {
    fn write(&mut self, term: &Term) -> (String, Precedence) {
        let (head, arguments) = term.spine();
        let name = match head {
            Term::Variable(index) => {
                self.scope.iter().rev().nth(*index as usize).cloned().unwrap_or_default()
            }
            _ => head.to_string(),
        };
        match (name.as_str(), arguments) {
            ("+.", [a, b]) => {
                let (a, b) = (self.part(a, Sum), self.write(b).0);
                match b.strip_prefix('-') {
                    Some(rest) => (format!("{a} - {rest}"), Sum),
                    None => (format!("{a} + {b}"), Sum),
                }
            }
            ("-.", [a, b]) => (format!("{} - {}", self.part(a, Sum), self.part(b, Product)), Sum),
            ("*.", [a, b]) if a == b => (format!("{}^2", self.part(a, Atom)), Power),
            ("*.", [a, b]) => {
                (format!("{} * {}", self.first_factor(a), self.part(b, Product)), Product)
            }
            ("/.", [a, b]) => {
                (format!("{} / {}", self.first_factor(a), self.part(b, Power)), Product)
            }
            ("power", [a, b]) => (format!("{}^{}", self.part(a, Atom), self.part(b, Atom)), Power),
            (number, []) if number.starts_with('-') => (name, Sum),
            (name, _) => (self.atom(name, arguments), Atom),
        }
    }

    fn atom(&mut self, name: &str, arguments: &[Term]) -> String {
        match (name, arguments) {
            ("map", [function, list]) => self.each(function, &[list]),
            ("zip", [first, second, function]) => self.each(function, &[first, second]),
            ("fold", [list, start, function]) => {
                let (bound, body) = self.under(function, 2);
                let (list, start) = (self.write(list).0, self.write(start).0);
                let sums = [[0, 1], [1, 0]].map(|[a, b]| format!("{} + {}", bound[a], bound[b]));
                if start == "0" && sums.contains(&body) {
                    format!("sum({list})")
                } else {
                    format!("fold({list}, {start}, ({}) => {body})", bound.join(", "))
                }
            }
            ("car", [list]) => format!("{}[0]", self.part(list, Atom)),
            ("cdr", [list]) => format!("{}[1:]", self.part(list, Atom)),
            ("cons", [first, rest]) => match (self.write(first).0, self.write(rest).0.as_str()) {
                (first, "[]") => format!("[{first}]"),
                (first, rest) => format!("[{first}, ...{rest}]"),
            },
            ("empty", []) => "[]".into(),
            (_, []) => name.trim_end_matches('.').into(),
            _ => {
                let parts: Vec<_> = arguments.iter().map(|part| self.write(part).0).collect();
                format!("{name}({})", parts.join(", "))
            }
        }
    }

    /// Writes `term`, in brackets if its precedence is below `least`.
    fn part(&mut self, term: &Term, least: Precedence) -> String {
        let (text, binding) = self.write(term);
        if binding < least { format!("({text})") } else { text }
    }

    /// A negative number needs no brackets at the start of a product.
    fn first_factor(&mut self, term: &Term) -> String {
        self.part(term, if term.size() == 1 { Sum } else { Product })
    }

    fn each(&mut self, function: &Term, lists: &[&Term]) -> String {
        let (bound, body) = self.under(function, lists.len());
        let lists: Vec<_> = lists.iter().map(|list| self.write(list).0).collect();
        let source =
            if let [one] = &lists[..] { one.clone() } else { format!("zip({})", lists.join(", ")) };
        format!("[{body} for {} in {source}]", bound.join(", "))
    }

    /// The names of a function's parameters, and its body.
    fn under(&mut self, function: &Term, arity: usize) -> (Vec<String>, String) {
        let (count, body) = applied(function, arity);
        let outer = self.scope.len();
        self.scope.extend(names("abcdeg").skip(outer - self.inputs).take(count));
        let body = self.write(&body).0;
        (self.scope.split_off(outer), body)
    }
}
