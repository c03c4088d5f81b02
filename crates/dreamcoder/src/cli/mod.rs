//! The `dreamcoder` command: files, flags and printing around the library.

mod arc;
mod check;
mod compress;
mod exit;
mod experiment;
mod export;
mod fill;
mod learn;
mod options;
mod output;
mod picture;
mod progress;
mod report;
mod run;
mod show;
mod solve;
mod solver;

use std::ffi::OsString;
use std::path::Path;

use clap::{Parser, Subcommand};
pub use progress::Progress;

/// The evaluator recurses, and some systems give the main thread little stack.
pub const STACK: usize = 64 << 20;

/// A program synthesizer that learns its own language.
#[derive(Parser)]
#[command(name = "dreamcoder", version, after_help = "To see it learn: dreamcoder learn list")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Learn a library and a network from tasks, by wake/sleep
    Learn(learn::Learn),
    /// Find a program for each task in a file
    Solve(solve::Solve),
    /// Solve ARC tasks, and write a submission with two attempts per test input
    Arc(arc::Arc),
    /// Complete a column of a CSV file from the cells that are filled in
    Fill(fill::Fill),
    /// Run a program on JSON inputs
    Run(run::Evaluate),
    /// Say what is wrong with a task file, without searching
    Check(check::Check),
    /// Write RUN/report.html, a page that shows what a run learned
    Report(report::WriteReport),
    /// Copy what a run learned, without its tasks, into a small folder for --model
    Export(export::Export),
    /// Repeat an experiment of "DreamCoder" or "Dreaming with ARC"
    #[command(subcommand)]
    Experiment(experiment::Experiment),
    /// Find the library that makes a corpus of programs smallest
    Compress(compress::Compress),
    /// Stand in for the original's executable of this name, as a link with this name also does
    Compression(compress::Compression),
    /// Stand in for the original's executable of this name, as a link with this name also does
    Solver(solver::Solver),
}

/// Runs the command line `arguments` (the first is the program name). Returns the exit status.
pub fn run(mut arguments: Vec<OsString>) -> u8 {
    if let Some(name) = arguments
        .first()
        .and_then(|path| Path::new(path).file_stem())
        .filter(|&name| name == "compression" || name == "solver")
    {
        arguments.insert(1, name.to_owned());
    }
    let command = Arguments::parse_from(arguments).command;
    let work = move || match command {
        Command::Learn(command) => command.run(),
        Command::Solve(command) => command.run(),
        Command::Arc(command) => command.run(),
        Command::Fill(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Experiment(command) => command.run(),
        Command::Compress(command) => command.run(),
        Command::Compression(command) => command.run(),
        Command::Solver(command) => command.run(),
    };
    let result = match std::thread::Builder::new().stack_size(STACK).spawn(work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(error.into()),
    };
    exit::status(result)
}
