//! Running whole rules on a task's rows.

use std::ops::Range;

use dreamcoder_language::eval::{Limits, Native};
use dreamcoder_language::{Json, Library, Machine, Task, Term, fingerprint};
use foldhash::HashSet;

use crate::strings::ranking::{OutputProfile, penalty, varied};

/// How many test inputs are looked at, and how many of those are tried.
const SCANNED: usize = 1_000;
const TRIED: usize = 40;
/// What it takes from a rule's log likelihood that it reads no input.
const IGNORANCE: f64 = 10.0;
/// The most that failing on probes takes. A column may have any number of rows that its rule cannot
/// read, and a rule that never fails is no better for that.
const UNREADABLE: f64 = 12.0;
/// The work of a leaf on a row, and of each byte of that.
const LEAF_WORK: u64 = 60;
const BYTE_WORK: u64 = 3;
const ANOMALY_WORK: u64 = 1_500;

/// The distinct examples of a task, and after them the *probes*: a varied few of its test inputs.
pub struct Rows<'a> {
    pub arity: usize,
    pub inputs: Vec<Vec<&'a str>>,
    pub outputs: Vec<&'a str>,
    pub constants: &'a [String],
    /// How many test inputs are those of an example.
    pub repeats: usize,
}

impl<'a> Rows<'a> {
    pub fn of(task: &'a Task) -> Self {
        let text = |json: &'a Json| json.as_str().unwrap_or_default();
        let texts = |inputs: &'a [Json]| inputs.iter().map(text).collect::<Vec<_>>();
        let mut seen = HashSet::default();
        let examples =
            task.examples.iter().map(|example| (texts(&example.inputs), text(&example.output)));
        let (mut inputs, outputs): (Vec<_>, Vec<_>) =
            examples.filter(|(inputs, _)| seen.insert(inputs.clone())).unzip();
        let tests: Vec<_> =
            task.test.iter().take(SCANNED).map(|case| texts(&case.inputs)).collect();
        let repeats = tests.iter().filter(|&test| seen.contains(test)).count();
        let probes = varied(&tests, &inputs, TRIED);
        inputs.extend(probes.into_iter().map(|position| tests[position].clone()));
        Self { arity: task.request.arity(), inputs, outputs, constants: &task.constants, repeats }
    }

    pub fn examples(&self) -> Range<usize> {
        0..self.outputs.len()
    }

    pub fn probes(&self) -> Range<usize> {
        self.outputs.len()..self.inputs.len()
    }

    /// How odd each of the `results` on the probes is.
    pub fn anomaly(
        &self,
        profile: &OutputProfile,
        results: &[Option<String>],
    ) -> impl Iterator<Item = f64> {
        self.inputs[self.probes()]
            .iter()
            .zip(results)
            .map(|(inputs, result)| profile.anomaly(inputs, result.as_deref()))
    }

    pub fn cases(
        &self,
        examples: impl Iterator<Item = usize> + Clone,
    ) -> impl Iterator<Item = (&[&'a str], &'a str)> + Clone {
        examples.map(|example| (&self.inputs[example][..], self.outputs[example]))
    }
}

/// A rule is given as its body, whose free variables are the inputs.
pub struct Trial<'a> {
    rows: &'a Rows<'a>,
    machine: Machine<'a>,
    profile: OutputProfile,
    work: u64,
}

impl<'a> Trial<'a> {
    pub fn new(rows: &'a Rows<'a>, library: &'a Library) -> Self {
        let machine = Machine::new(library, Limits::GENEROUS);
        let examples: Vec<_> = rows.cases(rows.examples().take(TRIED)).collect();
        Self { rows, machine, profile: OutputProfile::of(&examples), work: 0 }
    }

    /// The work since the last call.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }

    pub fn results<T: Native>(
        &mut self,
        body: &Term,
        rows: impl Iterator<Item = usize>,
    ) -> Vec<Option<T>> {
        let (program, size) = (body.clone().under_lambdas(self.rows.arity), body.size() as u64);
        self.machine.with_compiled(&program, |machine, node| {
            let result = |row: usize| {
                let (cells, texts) = (machine.heap.cells(), &self.rows.inputs[row]);
                let inputs: Vec<_> =
                    texts.iter().map(|&text| text.to_owned().into_value(machine)).collect();
                self.work +=
                    size * LEAF_WORK + size * BYTE_WORK * (machine.heap.cells() - cells) as u64;
                let result = machine.run(node, &inputs);
                let result = (!result.is_error()).then(|| T::from_value(result, &machine.heap));
                machine.heap.truncate(cells);
                result
            };
            rows.map(result).collect()
        })
    }

    /// Those of the `examples` that a rule does not fit.
    pub fn misfits(&mut self, body: &Term, examples: &[usize]) -> impl Iterator<Item = usize> {
        examples.chunks(16).flat_map(|some| {
            let results = self.results::<String>(body, some.iter().copied());
            let is_misfit = |(example, result): &(usize, Option<String>)| {
                result.as_deref() != Some(self.rows.outputs[*example])
            };
            some.iter()
                .copied()
                .zip(results)
                .filter(is_misfit)
                .map(|pair| pair.0)
                .collect::<Vec<_>>()
        })
    }

    /// The nats that the probes take from a rule's log likelihood, and a hash of its results on them.
    pub fn appraise(&mut self, body: &Term) -> (f64, u64) {
        let results = self.results::<String>(body, self.rows.probes());
        let anomaly: f64 = self.rows.anomaly(&self.profile, &results).sum();
        let failures = results.iter().filter(|result| result.is_none()).count() as f64;
        let unlike = penalty(anomaly).min(penalty(anomaly - failures) + UNREADABLE);
        self.work += ANOMALY_WORK * results.len() as u64;
        let reads = (0..self.rows.arity as u32).any(|index| body.mentions(&Term::Variable(index)));
        let price = unlike + self.unsplit_penalty(body) + if reads { 0.0 } else { IGNORANCE };
        (price, fingerprint(&results))
    }

    /// A condition that tells the examples apart should tell the probes apart too.
    fn unsplit_penalty(&mut self, body: &Term) -> f64 {
        let (Term::Primitive(head), [condition, then, otherwise]) = body.spine() else {
            return 0.0;
        };
        if !head.is_conditional() {
            return 0.0;
        }
        let truths = self.results::<bool>(condition, self.rows.probes());
        let is_split = truths.contains(&Some(true)) && truths.contains(&Some(false));
        let own = if is_split { 0.0 } else { unsplit(truths.len()) };
        own + self.unsplit_penalty(then) + self.unsplit_penalty(otherwise)
    }
}

/// The nats for a condition that is the same on so many `probes`.
pub fn unsplit(probes: usize) -> f64 {
    2.0 * (probes as f64).max(1.0).ln()
}
