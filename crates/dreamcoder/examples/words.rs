//! A new domain: abbreviating names. It invents "the initial of", and solves a new task with that.

use std::{error::Error, sync::Arc, time::Duration};

use dreamcoder::{Domain, Effort, Plan, Primitive, Resources, Run, Settings, Task, TaskSets};

struct Words;

impl Domain for Words {
    fn name(&self) -> &str {
        "words"
    }

    fn primitives(&self) -> Vec<Primitive> {
        vec![
            Primitive::constant("dot", String::from(".")),
            Primitive::function("join", |a: String, b: String| a + &b),
            Primitive::function("upper", |s: String| s.to_uppercase()),
            Primitive::function("mirror", |s: String| s.chars().rev().collect::<String>()),
            Primitive::function("letter", |s: String| s.chars().next().map(String::from)),
            Primitive::function("next", |s: String| Some(s.split_once(' ')?.1.to_owned())),
        ]
    }
}

/// Learns from six tasks, then solves a seventh.
pub fn main() -> Result<(), Box<dyn Error>> {
    let names = ["ada mary king", "alan m turing", "grace b hopper"];
    let task = |name, outputs: [&str; 3]| Task::from_pairs(name, names.into_iter().zip(outputs));
    let train = vec![
        task("first initial", ["A.", "A.", "G."])?,
        task("middle initial", ["M.", "M.", "B."])?,
        task("last initial", ["K.", "T.", "H."])?,
        task("short form", ["A.king", "A.turing", "G.hopper"])?,
        task("signature", ["kingA.", "turingA.", "hopperG."])?,
        task("two initials", ["A.M.", "A.M.", "G.B."])?,
    ];
    let mut run = Run::new(Arc::new(Words), TaskSets { train, test: vec![] }, Settings::default())?;
    run.learn(Plan::counted(3, 1_000_000), &Resources::default(), None, |_| {})?;

    let library = run.model().library();
    for (name, invention) in library.inventions() {
        println!("{name} = {}", library.readable(invention.body(), invention.ty()));
    }
    let new = task("all initials", ["A.M.K.", "A.M.T.", "G.B.H."])?;
    let program = run.model().solve(&new, Effort::Time(Duration::from_secs(10))).program?;
    println!("{} = {}", new.name, library.readable(&program, &new.request));
    Ok(())
}
