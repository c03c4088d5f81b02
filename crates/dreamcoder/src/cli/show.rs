//! Formatting results for the terminal.

use crate::cli::exit::note;
use crate::language::Invention;
use crate::{Answer, Library, Model, Run, Task, Term};

pub const DOUBTFUL: &str = "  [doubtful: more examples are needed to rule out chance]";

pub fn name(task: &Task) -> String {
    safe(&task.name)
}

/// Escapes the control characters in a user's text, so that it is safe to print.
pub fn safe(text: &str) -> String {
    text.chars()
        .flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] })
        .collect()
}

/// The task, and its program or why it has none.
pub fn answer(task: &Task, answer: &Answer, model: &Model) -> String {
    let program = match &answer.program {
        Ok(program) => program,
        Err(failure) => return format!("{}: unsolved: {failure}", name(task)),
    };
    let remark = match (answer.is_correct, answer.is_doubtful) {
        (Some(false), _) => "  [wrong on held-out examples]",
        (None, true) => DOUBTFUL,
        _ => "",
    };
    solution(task, program, remark, model)
}

/// The task and its program, with the domain's own notation below if it has one.
pub fn solution(task: &Task, program: &Term, remark: &str, model: &Model) -> String {
    let description = model
        .domain()
        .describe(program, &task.request)
        .map_or(String::new(), |text| format!("\n    {}", safe(&text)));
    format!(
        "{}: {}{remark}{description}",
        name(task),
        safe(&model.library().readable(program, &task.request))
    )
}

/// Says which tasks of a stored run lost their solutions, if any did.
pub fn outdated(run: &Run) {
    const NAMED: usize = 5;
    if let names @ [_, ..] = run.outdated() {
        let (count, some) = (counted(names.len(), "task"), &names[..names.len().min(NAMED)]);
        note(format_args!("dropped stored programs that no longer fit {count}, such as {some:?}"));
    }
}

/// One line: an invention's name, type and definition.
pub fn invention(name: &str, invention: &Invention, library: &Library) -> String {
    let ty = invention.ty();
    format!("{name} : {ty} = {}", library.readable(invention.body(), ty))
}

/// As in "1 task" and "2 tasks".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
