//! The tutorial's domain: developing a motif into a phrase.

use std::{error::Error, path::Path, sync::Arc};

use dreamcoder::{Domain, Effort, Example, Folder, Plan, Primitive, Report, Resources, Run};
use dreamcoder::{Settings, Task, TaskSets};

/// Pitches, in steps of the scale.
type Tune = Vec<i64>;

fn then(first: Tune, second: Tune) -> Tune {
    [first, second].concat()
}

fn up(tune: Tune) -> Tune {
    tune.iter().map(|pitch| pitch + 1).collect()
}

fn backward(tune: Tune) -> Tune {
    tune.into_iter().rev().collect()
}

fn clip(tune: Tune) -> Option<Tune> {
    Some(tune.split_last().filter(|(_, rest)| !rest.is_empty())?.1.to_vec())
}

struct Tunes;

impl Domain for Tunes {
    fn name(&self) -> &str {
        "tunes"
    }

    fn primitives(&self) -> Vec<Primitive> {
        vec![
            Primitive::function("then", then),
            Primitive::function("up", up),
            Primitive::function("backward", backward),
            Primitive::function("clip", clip),
        ]
    }

    fn draw(&self, examples: &[Example]) -> Option<String> {
        let pitches = examples.first()?.output.as_array()?.iter().filter_map(|p| p.as_i64());
        let note = |(beat, p)| format!(r#"<rect x="{beat}" y="{}" width="1" height="1"/>"#, 12 - p);
        let notes: String = pitches.enumerate().map(note).collect();
        Some(format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">{notes}</svg>"#
        ))
    }
}

fn climb(tune: Tune) -> Tune {
    then(tune.clone(), up(then(tune.clone(), up(tune))))
}

fn arch(tune: Tune) -> Tune {
    [&tune[..], &backward(tune.clone())[1..]].concat()
}

/// Learns into `folder`, and gives the program of a new task.
pub fn learn(folder: &Path) -> Result<String, Box<dyn Error>> {
    let motifs = [vec![0, 2, 1], vec![4, 1, 0, 2], vec![1, 5, 3]];
    let task = |name: &str, develop: &dyn Fn(Tune) -> Tune| {
        Task::from_pairs(name, motifs.iter().map(|motif| (motif, develop(motif.clone()))))
    };
    let mut train = Vec::new();
    for (name, form) in [("climb", climb as fn(Tune) -> Tune), ("arch", arch)] {
        train.push(task(name, &form)?);
        train.push(task(&format!("{name}, higher"), &|t| form(up(t)))?);
        train.push(task(&format!("{name}, backward"), &|t| form(backward(t)))?);
        train.push(task(&format!("{name}, then the motif"), &|t| then(form(t.clone()), t))?);
    }

    let tasks = TaskSets { train, test: Vec::new() };
    let mut run = Run::new(Arc::new(Tunes), tasks, Settings::for_domain(&Tunes))?;
    let folder = Folder::create(folder, true)?;
    run.learn(Plan::counted(3, 50_000), &Resources::default(), Some(&folder), |_| {})?;
    let library = run.model().library();
    for (name, invention) in library.inventions() {
        println!("{name} = {}", library.readable(invention.body(), invention.ty()));
    }

    Report::of(&run).save(folder.path())?;
    let new = task("climbing arches", &|t| arch(climb(arch(t))))?;
    let program = run.model().solve(&new, Effort::Steps(2_000)).program?;
    Ok(library.readable(&program, &new.request))
}

#[cfg_attr(test, expect(dead_code))]
fn main() -> Result<(), Box<dyn Error>> {
    println!("{}", learn("runs/tunes".as_ref())?);
    Ok(())
}
