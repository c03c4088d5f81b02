//! The answers to the test tasks, as `run.json` holds them.

use dreamcoder_language::{Library, Task};
use serde::{Deserialize, Serialize};

use crate::{Effort, Solved, TestResults};

#[derive(Serialize, Deserialize)]
pub struct StoredTest {
    effort: Effort,
    unlearned: Option<usize>,
    answers: Vec<StoredAnswer>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredAnswer {
    Solved {
        task: String,
        sketch: String,
        program: String,
        log_likelihood: Option<f64>,
        doubtful: bool,
        correct: Option<bool>,
    },
    Unsolved {
        task: String,
        reason: String,
    },
}

impl StoredTest {
    pub fn of(test_results: &TestResults, tasks: &[Task], library: &Library) -> Self {
        let answers = tasks.iter().zip(&test_results.results).map(|(task, result)| match result {
            Ok(solved) => StoredAnswer::Solved {
                task: task.name.clone(),
                sketch: library.readable(&solved.sketch, &task.request),
                program: library.readable(&solved.program, &task.request),
                log_likelihood: solved.log_likelihood,
                doubtful: solved.is_doubtful,
                correct: solved.is_correct,
            },
            Err(reason) => {
                StoredAnswer::Unsolved { task: task.name.clone(), reason: reason.clone() }
            }
        });
        Self {
            effort: test_results.effort,
            unlearned: test_results.unlearned,
            answers: answers.collect(),
        }
    }

    pub fn restore(&self, tasks: &[Task], library: &Library) -> Result<TestResults, String> {
        let (answers, count) = (self.answers.len(), tasks.len());
        if answers != count {
            return Err(format!("it is damaged: it has {answers} answers for {count} test tasks"));
        }
        let results = tasks.iter().zip(&self.answers).map(|(task, answer)| {
            let parse = |text: &str| {
                let program = library.parse(text).map_err(|error| error.to_string());
                let typed = program.and_then(|program| {
                    program.infer_as(&task.request).map_err(|error| error.to_string())?;
                    Ok(program)
                });
                typed.map_err(|problem| format!("task {:?} is damaged: {problem}", task.name))
            };
            Ok(match answer {
                StoredAnswer::Solved {
                    sketch, program, log_likelihood, doubtful, correct, ..
                } => Ok(Solved {
                    sketch: parse(sketch)?,
                    program: parse(program)?,
                    log_likelihood: *log_likelihood,
                    is_doubtful: *doubtful,
                    is_correct: *correct,
                }),
                StoredAnswer::Unsolved { reason, .. } => Err(reason.clone()),
            })
        });
        let results = results.collect::<Result<_, String>>()?;
        Ok(TestResults { effort: self.effort, results, unlearned: self.unlearned })
    }
}
