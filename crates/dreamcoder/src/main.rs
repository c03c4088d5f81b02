//! The `dreamcoder` executable.

fn main() -> std::process::ExitCode {
    dreamcoder::cli::run(std::env::args_os().collect()).into()
}
