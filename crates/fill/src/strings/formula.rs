//! Programs as a spreadsheet would write them.

use dreamcoder_language::Term;

use super::ops::layout::PARTS;

/// `program` as a formula over inputs with these `names`, such as `left(first, 1) & ". " & last`.
pub fn formula(program: &Term, names: &[String]) -> String {
    let inlined = program.inline_all();
    let (count, body) = inlined.strip_lambdas();
    write(body, &mut names.iter().take(count).cloned().collect())
}

fn write(term: &Term, scope: &mut Vec<String>) -> String {
    let (head, arguments) = term.spine();
    let name = match head {
        Term::Primitive(primitive) => primitive.name(),
        Term::Variable(index) => {
            return scope.iter().rev().nth(*index as usize).map_or("?", String::as_str).to_owned();
        }
        Term::Lambda(body) => {
            scope.push("it".to_owned());
            let written = write(body, scope);
            scope.pop();
            return written;
        }
        _ => "?",
    };

    let parts: Vec<_> = arguments.iter().map(|argument| write(argument, scope)).collect();
    let is_layout = PARTS.iter().any(|part| part.0 == name);
    match (name, &parts[..]) {
        ("end" | "no-entries", []) => String::new(),
        (_, []) => name.to_owned(),
        ("concat", [a, b]) => format!("{a} & {b}"),
        ("text", [text]) => text.clone(),
        ("int" | "number", [text])
            if let Some(bare) = unquoted(text)
                && bare.parse::<f64>().is_ok() =>
        {
            bare.to_owned()
        }
        ("format", [date, layout]) => format!("format({date}, \"{layout}\")"),
        ("mark", [mark, rest]) => format!("{}{rest}", unquoted(mark).unwrap_or(mark)),
        (_, [rest]) if is_layout => format!("{name}{rest}"),
        ("entry", [key, value, rest]) if rest.is_empty() => format!("{key}: {value}"),
        ("entry", [key, value, rest]) => format!("{key}: {value}, {rest}"),
        _ => format!("{name}({})", parts.join(", ")),
    }
}

fn unquoted(literal: &str) -> Option<&str> {
    literal.strip_prefix('"')?.strip_suffix('"')
}
