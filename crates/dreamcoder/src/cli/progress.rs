//! Progress on standard error, with a bar only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::exit::note;
use crate::cli::show;
use crate::{Cycle, Event, Phase, Run, Term};

/// Shows what a run is doing, until it is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// Starts the clock.
    #[expect(clippy::new_without_default, reason = "it starts drawing")]
    pub fn new() -> Self {
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(100));
        Self(bar)
    }

    /// Starts an `activity` of unknown length, shown with a spinner.
    pub fn begin(&self, activity: String) {
        self.style("{spinner} {elapsed:>3} {msg}");
        self.0.set_message(activity);
    }

    /// Shows that `done` of `all` units of the current activity are complete.
    pub fn advance(&self, done: usize, all: usize) {
        self.0.update(|state| {
            state.set_len(all as u64);
            state.set_pos(done as u64);
        });
        self.style("{spinner} {elapsed:>3} {msg} {bar:30} {pos}/{len}");
    }

    /// Hides the bar while `print` prints.
    pub fn above<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }

    /// Shows `event`. A finished cycle is listed with its inventions.
    pub fn observe(&self, event: Event<'_>) {
        match event {
            Event::Began(cycle, phase) => self.begin(match phase {
                Phase::Wake => format!("cycle {cycle}: wake, searching for programs"),
                Phase::Abstraction => {
                    format!("cycle {cycle}: abstraction sleep, growing the library")
                }
                Phase::Dream => format!("cycle {cycle}: dream sleep, training the network"),
                _ => format!("cycle {cycle}"),
            }),
            Event::Searched(done, all) => self.advance(done, all),
            Event::Completed(run, cycle) => self.above(|| describe(run, cycle)),
            _ => {}
        }
    }

    fn style(&self, template: &str) {
        self.0.set_style(ProgressStyle::with_template(template).expect("a valid template"));
    }
}

fn describe(run: &Run, cycle: &Cycle) {
    let library = run.model().library();
    let network = cycle.training.map_or(String::new(), |training| {
        format!(
            ", network trained for {} with {} dreams",
            show::counted(training.steps, "step"),
            cycle.fantasies
        )
    });
    note(format_args!(
        "cycle {} ({:.0} s): {}/{} solved, {} in {}{network}",
        run.cycles().len(),
        run.seconds(),
        cycle.solved,
        run.beams().len(),
        show::counted(library.inventions().count(), "invention"),
        show::counted(cycle.depth, "layer"),
    ));
    let find = |name: &String| library.inventions().find(|(other, _)| other == name);
    for (name, invention) in cycle.invented.iter().filter_map(find) {
        note(format_args!("  + {}", show::invention(name, invention, library)));
        let leaf = Term::Invention(invention.clone());
        let solutions = run.tasks().train.iter().zip(run.beams()).flat_map(|(task, beam)| {
            beam.solutions()
                .iter()
                .enumerate()
                .map(move |(rank, solution)| (rank, task, &solution.program))
        });
        let uses = solutions.filter(|(.., program)| program.mentions(&leaf));
        if let Some((_, task, program)) =
            uses.min_by_key(|&(rank, _, program)| (rank, program.size()))
        {
            note(format_args!(
                "      as in {}: {}",
                show::name(task),
                library.readable(program, &task.request)
            ));
        } else if let Some((name, _)) = library.inventions().find(|(_, i)| i.body().mentions(&leaf))
        {
            note(format_args!("      as in {name}"));
        }
    }
    if !cycle.removed.is_empty() {
        note(format_args!("  - {}: no longer worth a name", cycle.removed.join(", ")));
    }
}
