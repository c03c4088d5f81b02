//! Results as people read them.

use dreamcoder::{Answer, Library, Task};

pub const DOUBTFUL: &str = "  [doubtful: more examples are needed to rule out chance]";

pub fn name(task: &Task) -> String {
    safe(&task.name)
}

/// A user's text, safe for a terminal.
pub fn safe(text: &str) -> String {
    text.chars()
        .flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] })
        .collect()
}

/// One line: the task, and its program or why it has none.
pub fn answer(task: &Task, answer: &Answer, library: &Library) -> String {
    let program = match &answer.program {
        Ok(program) => library.readable(program, &task.request),
        Err(failure) => return format!("{}: unsolved: {failure}", name(task)),
    };
    let remark = match (answer.is_correct, answer.is_doubtful) {
        (Some(false), _) => "  [wrong on held-out examples]",
        (None, true) => DOUBTFUL,
        _ => "",
    };
    format!("{}: {program}{remark}", name(task))
}

/// One line: an invention's name, type and definition.
pub fn invention(name: &str, library: &Library) -> Option<String> {
    let (_, invention) = library.inventions().find(|(other, _)| *other == name)?;
    Some(format!(
        "{name} : {} = {}",
        invention.ty(),
        library.readable(invention.body(), invention.ty())
    ))
}

/// As in "1 task" and "2 tasks".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
