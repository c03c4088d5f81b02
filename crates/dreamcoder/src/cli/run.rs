//! `dreamcoder run`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use clap::Args;
use dreamcoder_language::eval::Limits;
use dreamcoder_language::task::MAX_TASK_VALUES;

use crate::cli::exit::Usage;
use crate::cli::options::{LanguageSource, ReadOptions};
use crate::cli::output::Writing;
use crate::cli::picture::PictureFile;
use crate::language::Machine;
use crate::{Example, Json, Library, Term, Type};

#[derive(Args)]
pub struct Evaluate {
    /// The program, as `learn` or `solve` prints it; with --model it may call inventions by name
    program: String,
    /// One JSON value for each of its arguments. In a domain that draws: a number or a program for each but the rest of the drawing
    #[arg(value_name = "INPUT", allow_negative_numbers = true)]
    inputs: Vec<String>,
    #[command(flatten)]
    language: LanguageSource,
    /// Also draw the result, into a .svg or .png file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    reading: ReadOptions,
}

/// A program, ready to run.
struct Invocation {
    program: Term,
    ty: Type,
    inputs: Vec<Json>,
}

impl Evaluate {
    pub fn run(self) -> anyhow::Result<()> {
        self.writing.needs("--out", self.out.is_some())?;
        let model = self.language.load(&self.reading)?;
        let (library, likelihood) = (model.library(), model.domain().likelihood());
        let program = parse(&self.program, "the program", library)?;
        let Invocation { program, ty, inputs } = match likelihood.request() {
            Some(request) => self.with_continuation(program, &request, library)?,
            None => self.on_json(program)?,
        };
        let mut machine = Machine::new(library, Limits::GENEROUS);
        let result = machine.run_on_json(&program, &ty, &inputs);
        let output = match result.map_err(|error| Usage(format!("an input: {error}")))? {
            Some(result) => likelihood.show(result),
            None if machine.is_exhausted() => {
                bail!("the program ran too long: the limit is {} calls", Limits::GENEROUS.fuel)
            }
            None => bail!(
                "the program fails on these inputs, or gives more than {MAX_TASK_VALUES} values"
            ),
        };
        ensure!(!output.is_null(), "the program fails: its drawing leaves the canvas");
        if let Some(path) = &self.out {
            let drawable = likelihood
                .model()
                .map_or(Ok(()), |model| model.check(&output))
                .map_err(anyhow::Error::msg);
            drawable.context("the result cannot be drawn")?;
            let svg = model.domain().draw(&[Example { inputs, output: output.clone() }]);
            let undrawn = || Usage(format!("--out: `{}` has no pictures", model.domain().name()));
            PictureFile::claim("--out", path, self.writing)?.save(&svg.ok_or_else(undrawn)?)?;
        }
        Ok(writeln!(io::stdout(), "{output}")?)
    }

    fn on_json(&self, program: Term) -> Result<Invocation, Usage> {
        let read = |(number, text): (usize, &String)| {
            serde_json::from_str(text)
                .map_err(|error| Usage(format!("input {number} is not JSON: {error}")))
        };
        let inputs: Vec<Json> = (1..).zip(&self.inputs).map(read).collect::<Result<_, _>>()?;
        let ty = program.type_on(&inputs).map_err(|error| Usage(error.to_string()))?;
        Ok(Invocation { program, ty, inputs })
    }

    /// Applies `program` to the inputs, to get a `request`. Any parameter may be the continuation.
    fn with_continuation(
        &self,
        program: Term,
        request: &Type,
        library: &Library,
    ) -> Result<Invocation, Usage> {
        let typed = |error| Usage(format!("the program is ill typed: {error}"));
        let own = program.infer_as(request).or_else(|_| program.infer()).map_err(typed)?;
        let wanted: Vec<_> = own.parameters().filter(|&ty| ty != request.result()).collect();
        if own.result() != request.result() {
            return Err(Usage(format!(
                "the program has type {own}, and gives no {}",
                request.result()
            )));
        }
        if wanted.len() != self.inputs.len() {
            let count = self.inputs.len();
            return Err(Usage(format!("the program has type {own}, but there are {count} inputs")));
        }
        // Numeric inputs become parameters of the call, ahead of the continuation.
        let is_number = |text: &&String| text.parse::<serde_json::Number>().is_ok();
        let mut left = self.inputs.iter().filter(is_number).count() as u32;
        let (mut given, mut types, mut inputs) = ((1..).zip(&self.inputs), Vec::new(), Vec::new());
        let argument = |ty: &Type| {
            let Some((number, text)) = (ty != request.result()).then(|| given.next()).flatten()
            else {
                return Ok(Term::Variable(0));
            };
            let Ok(json) = text.parse().map(Json::Number) else {
                return parse(text, &format!("input {number}"), library);
            };
            types.push(if ty.variables() > 0 { Type::int() } else { ty.clone() });
            inputs.push(json);
            left -= 1;
            Ok(Term::Variable(left + 1))
        };
        let arguments: Vec<_> = own.parameters().map(argument).collect::<Result<_, _>>()?;
        let program = program.apply(arguments).under_lambdas(inputs.len() + 1);
        let ty = program.infer_as(&Type::function(types, request.clone())).map_err(typed)?;
        Ok(Invocation { program, ty, inputs })
    }
}

/// Parses a program without holes. Error messages refer to it as `name`.
fn parse(text: &str, name: &str, library: &Library) -> Result<Term, Usage> {
    let program = library.parse(text).map_err(|error| Usage(format!("{name}: {error}")))?;
    let is_open = program.has_hole() && program.inlines_within(1_000_000);
    match is_open.then(|| program.open_holes().swap_remove(0)) {
        Some((hole, _)) => Err(Usage(format!(
            "{name} has an unfilled `{}`: write a literal in its place",
            hole.name()
        ))),
        None => Ok(program),
    }
}
