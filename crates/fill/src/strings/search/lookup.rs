//! Rules that list the output for each value of a key, where the same few values recur.

use dreamcoder_search::Code;
use foldhash::HashMap;

use super::bank::TextBank;
use super::{FIRST_EFFORT, TextSearch};
use crate::strings::ops::pattern::{is_alphanumeric, is_digit};

/// How many of the cheapest chains are tried as keys.
const KEYS: usize = 60;
const MOST_ENTRIES: usize = 150;

impl TextSearch<'_, '_> {
    pub fn lookups(&mut self) -> Option<Vec<Code>> {
        let examples = Vec::from_iter(self.rows.examples());
        let sheet = self
            .sheet(&self.some_of(&examples, self.settings.first_examples), &self.first_probes());
        let mut rules = Vec::new();
        for key in
            TextBank::within(&sheet, FIRST_EFFORT / 4, self.context)?.pieces.iter().take(KEYS)
        {
            let is_cell = key.code.term.size() == 1;
            if let Some(entries) = self.entries(&key.code, is_cell) {
                let entry = |rest, (key, value): &(String, &str)| {
                    sheet.call(
                        "entry",
                        &[&sheet.spelled("entry", key), &sheet.spelled("entry", value), &rest],
                    )
                };
                let table = entries.iter().rfold(sheet.call("no-entries", &[]), entry);
                rules.push(sheet.call("lookup", &[&key.code, &table]));
            }
            self.context.spend(self.trial.take_work()).then_some(())?;
        }
        Some(rules)
    }

    /// Any key that differs from row to row fits, so values must recur. Those of a whole cell
    /// may do so in rows that equal an example; a part of one must have been put to the test.
    fn entries(&mut self, key: &Code, is_cell: bool) -> Option<Vec<(String, &str)>> {
        let (rows, mut known, mut entries) = (self.rows, HashMap::default(), Vec::new());
        let keys = self.trial.results::<String>(&key.term, 0..rows.inputs.len());
        for (key, &output) in keys.iter().zip(&rows.outputs) {
            let key = key.as_ref().filter(|key| is_cell || !key.is_empty())?;
            match known.insert(key, output) {
                Some(other) if other != output => return None,
                Some(_) => {}
                None => entries.push((key.clone(), output)),
            }
        }
        let confirmed = rows.outputs.len() - entries.len();
        let served =
            keys[rows.probes()].iter().flatten().filter(|key| known.contains_key(key)).count();
        let recurs = 2 * (served + rows.repeats) >= (rows.probes().len() + rows.repeats).max(1);
        let is_name = |(key, output): &(String, &str)| {
            key.chars().all(is_alphanumeric) && !output.contains(is_digit)
        };
        let is_code = entries.len() > 2
            && entries.iter().all(is_name)
            && 5 * served >= 4 * rows.probes().len();
        let is_borne_out =
            recurs && (is_cell || confirmed > 0 || is_code) || confirmed >= entries.len();
        (is_borne_out && (2..=MOST_ENTRIES).contains(&entries.len())).then_some(entries)
    }
}
