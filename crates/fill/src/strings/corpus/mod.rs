//! The bundled tasks, generated from a fixed seed. A sixth of them are held out.
//!
//! `families.txt` lists templates for inputs (`<`) and outputs (`>`), under a heading that says how
//! many tasks to draw. A task pairs an input template with an output template that uses only its
//! fields. ` | ` separates columns. ` ~ ` separates alternatives, which the rows take in turn, in
//! step in the input and the output.

mod record;

use dreamcoder_language::task::generated;
use dreamcoder_language::{Json, Random, Task, TaskSets, random};
use rand::seq::SliceRandom;

use record::{Record, fields};

const FAMILIES: &str = include_str!("families.txt");
const ROWS: [usize; 2] = [10, 6];

pub fn generate() -> TaskSets {
    let (mut tasks, mut random) = (Vec::new(), random(0, &[]));
    for family in FAMILIES.split("\n\n") {
        let heading = family.lines().next().and_then(|line| line.split_once(' '));
        let (count, title) = heading.expect("a count and a title");
        let forms = |sign| family.lines().filter_map(move |line| line.strip_prefix(sign));
        let mut pairs: Vec<_> =
            forms("< ").flat_map(|input| forms("> ").map(move |output| (input, output))).collect();
        pairs.retain(|(input, output)| {
            input != output && fields(output).all(|field| fields(input).any(|given| given == field))
        });
        pairs.shuffle(&mut random);
        let drawn =
            pairs.into_iter().filter_map(|(input, output)| task(title, input, output, &mut random));
        tasks.extend(drawn.take(count.parse().expect("a count")));
    }
    tasks.shuffle(&mut random);
    let test = tasks.split_off(tasks.len() * 5 / 6);
    TaskSets { train: tasks, test }
}

/// Generates a task from two templates; `None` if all its outputs are the same.
fn task(title: &str, input: &str, output: &str, random: &mut Random) -> Option<Task> {
    let [inputs, outputs] = [input, output].map(|forms| forms.split(" ~ ").collect::<Vec<_>>());
    let (ty, mut row) = ("str -> ".repeat(inputs[0].split(" | ").count()) + "str", 0);
    let task = generated(&format!("{title}: {input} → {output}"), &ty, ROWS, || {
        row += 1;
        let mut record = Record::new(random);
        let cells = inputs[row % inputs.len()]
            .split(" | ")
            .map(|cell| Json::from(record.write(cell)))
            .collect();
        (cells, record.write(outputs[row % outputs.len()]).into())
    });
    task.examples.iter().any(|example| example.output != task.examples[0].output).then_some(task)
}
