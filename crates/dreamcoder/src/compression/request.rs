//! The input and the output of the original's `compression` executable.

use dreamcoder_abstraction::{Compression, Compressor, Frontier, Refactoring, Settings, estimate};
use dreamcoder_language::{Grammar, Json, Library};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::grammar::{GrammarMessage, TypeMessage};
use super::{InputError, check_inlining, from_json};

/// An `aic` above this asks for no compression.
const NO_COMPRESSION: f64 = 500.0;
/// The arity limit without refactoring, when an invention's parameters are its free variables.
const MOST_FREE_VARIABLES: usize = 16;

/// A grammar, task solutions, and the constants of the objective (DreamCoder's Equation 4).
pub struct Request {
    /// The library and its weights.
    pub grammar: Grammar,
    /// The programs of each task.
    pub frontiers: Vec<Frontier>,
    /// The objective's constants and the limits, as the request gives them.
    pub settings: Settings,
    message: CompressionMessage,
}

/// The answer to a [`Request`].
pub struct Reply {
    /// The new inventions, and the programs that they were scored on.
    pub outcome: Compression,
    /// The extended library, with re-estimated weights.
    pub grammar: Grammar,
    /// All programs, rewritten.
    pub frontiers: Vec<Frontier>,
    /// The reply in the original's format.
    pub json: Json,
}

#[derive(Deserialize)]
#[serde(
    rename_all = "camelCase",
    expecting = "a request: an object with \"DSL\" and \"frontiers\""
)]
struct CompressionMessage {
    #[serde(rename = "DSL")]
    grammar: GrammarMessage,
    frontiers: Vec<FrontierMessage>,
    arity: usize,
    top_k: usize,
    aic: f64,
    pseudo_counts: f64,
    structure_penalty: f64,
    iterations: Option<usize>,
    #[serde(rename = "CPUs")]
    threads: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct FrontierMessage {
    request: TypeMessage,
    programs: Vec<ProgramMessage>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProgramMessage {
    program: String,
    log_likelihood: f64,
}

impl Request {
    /// Reads a request over any of the original's primitives.
    pub fn parse(text: &str) -> Result<Self, InputError> {
        let message: CompressionMessage = from_json(text)?;
        if message.pseudo_counts <= 0.0 || message.top_k == 0 {
            return Err(InputError("pseudoCounts and topK must be above 0".into()));
        }
        let grammar = message.grammar.read()?;
        let frontier = |(number, frontier): (usize, &FrontierMessage)| {
            frontier
                .read(grammar.library())
                .map_err(|problem| InputError(format!("frontier {number}, {problem}")))
        };
        let frontiers = (1..).zip(&message.frontiers).map(frontier).collect::<Result<_, _>>()?;
        let settings = Settings {
            structure_penalty: message.structure_penalty,
            aic: message.aic,
            pseudo_count: message.pseudo_counts,
            // The original's `arity` counts refactoring steps; free variables add parameters.
            max_arity: match message.arity {
                0 => MOST_FREE_VARIABLES,
                steps => steps.saturating_add(1),
            },
            max_inventions: if message.aic > NO_COMPRESSION {
                0
            } else {
                message.iterations.unwrap_or(1000)
            },
            ..Settings::default()
        };
        Ok(Self { grammar, frontiers, settings, message })
    }

    /// The number of threads that the request asks for.
    #[doc(hidden)]
    pub fn threads(&self) -> usize {
        self.message.threads.unwrap_or(1)
    }

    /// Compresses, within the limits of `compressor` but with the request's settings.
    pub fn answer(self, compressor: Compressor) -> Reply {
        let refactoring =
            if self.message.arity == 0 { Refactoring::None } else { compressor.refactoring };
        let compressor = Compressor { settings: self.settings.clone(), refactoring, ..compressor };
        let (outcome, library, frontiers) =
            compressor.frontiers(&self.grammar, &self.frontiers, self.message.top_k);
        let CompressionMessage { grammar: mut written, frontiers: mut entries, .. } = self.message;
        let mut grammar = self.grammar;
        if !outcome.inventions.is_empty() {
            (grammar, _) = estimate(library, &frontiers, &self.settings);
            written = written.extended(&grammar);
            let programs = frontiers.iter().flat_map(|frontier| &frontier.programs);
            for (entry, (program, _)) in
                entries.iter_mut().flat_map(|frontier| &mut frontier.programs).zip(programs)
            {
                entry.program = program.to_string();
            }
        }
        Reply { outcome, grammar, frontiers, json: json!({"DSL": written, "frontiers": entries}) }
    }
}

impl FrontierMessage {
    fn read(&self, library: &Library) -> Result<Frontier, String> {
        let request = self.request.read();

        let read = |entry: &ProgramMessage| {
            let program = library.parse(&entry.program).map_err(|error| error.to_string())?;
            check_inlining(&program)?;
            program.infer_as(&request).map_err(|error| format!("ill typed: {error}"))?;
            library.derive(&program, &request).ok_or("the DSL cannot generate it: it must be β-normal, η-long and made of the DSL's productions")?;
            Ok((program, entry.log_likelihood))
        };
        let programs = (1..).zip(&self.programs).map(|(number, entry)| {
            read(entry).map_err(|problem: String| format!("program {number}: {problem}"))
        });
        Ok(Frontier { programs: programs.collect::<Result<_, _>>()?, request })
    }
}
