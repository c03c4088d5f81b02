//! The `dreamcoder` command: files, flags and printing around the library.

mod check;
mod exit;
mod learn;
mod options;
mod progress;
mod run;
mod show;
mod solve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The evaluator recurses, and some systems give the main thread little stack.
const STACK: usize = 64 << 20;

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
    /// Run a program on JSON inputs
    Run(run::Evaluate),
    /// Say what is wrong with a task file, without searching
    Check(check::Check),
}

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    let work = move || match command {
        Command::Learn(command) => command.run(),
        Command::Solve(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Check(command) => command.run(),
    };
    let result = match std::thread::Builder::new().stack_size(STACK).spawn(work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(error.into()),
    };
    exit::status(result)
}
