//! `dreamcoder run`

use std::io::{self, Write};

use anyhow::bail;
use clap::Args;
use dreamcoder::language::Machine;
use dreamcoder::language::eval::Limits;
use dreamcoder::language::task::MAX_TASK_VALUES;
use dreamcoder::{Json, Likelihood, Type};

use crate::exit::Usage;
use crate::options::Language;

#[derive(Args)]
pub struct Evaluate {
    /// The program, as `learn` or `solve` prints it; with --model it may call inventions by name
    program: String,
    /// One JSON value for each of its arguments
    #[arg(value_name = "INPUT", allow_negative_numbers = true)]
    inputs: Vec<String>,
    #[command(flatten)]
    language: Language,
}

impl Evaluate {
    pub fn run(self) -> anyhow::Result<()> {
        let model = self.language.load()?;
        let program = model
            .library()
            .parse(&self.program)
            .map_err(|error| Usage(format!("the program: {error}")))?;
        let read = |(number, text): (usize, &String)| {
            serde_json::from_str(text)
                .map_err(|error| Usage(format!("input {number} is not JSON: {error}")))
        };
        let inputs: Vec<Json> = (1..).zip(&self.inputs).map(read).collect::<Result<_, _>>()?;
        if let Some((hole, _)) = model.library().hole().filter(|_| program.has_hole()) {
            return Err(Usage(format!(
                "the program has an unfilled `{}`: write a literal in its place",
                hole.name()
            ))
            .into());
        }
        let likelihood = model.domain().likelihood();
        let ty: Type = match &likelihood {
            Likelihood::Generative(_) if !inputs.is_empty() => {
                return Err(Usage("this domain's programs take no inputs".into()).into());
            }
            Likelihood::Generative(generator) => program.infer_as(&generator.request()),
            _ => program.type_on(&inputs),
        }
        .map_err(|error| Usage(error.to_string()))?;

        let mut machine = Machine::new(model.library(), Limits::GENEROUS);
        match machine
            .run_on_json(&program, &ty, &inputs)
            .map_err(|error| Usage(format!("an input: {error}")))?
        {
            Some(result) => Ok(writeln!(io::stdout(), "{}", likelihood.show(result))?),
            None if machine.is_exhausted() => {
                bail!("the program ran too long: the limit is {} calls", Limits::GENEROUS.fuel)
            }
            None => bail!(
                "the program fails on these inputs, or gives more than {MAX_TASK_VALUES} values"
            ),
        }
    }
}
