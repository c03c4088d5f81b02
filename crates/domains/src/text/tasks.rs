//! The bundled text tasks, generated from a fixed seed. Every fourth is held out.

use dreamcoder_language::task::{generated, hold_out};
use dreamcoder_language::{Json, Random, Task, TaskSets, random};
use rand::RngExt;
use rand::seq::IndexedRandom;

const DELIMITERS: [char; 4] = [' ', ',', '-', '.'];
const SYLLABLES: [&str; 12] =
    ["ka", "lin", "mo", "ré", "su", "ton", "vi", "del", "an", "or", "ßa", "pe"];

pub fn generate() -> TaskSets {
    let mut tasks = TextTasks { made: Vec::new(), random: random(0, &[]) };
    for (position, &d) in DELIMITERS.iter().enumerate() {
        let other = DELIMITERS[(position + 1) % DELIMITERS.len()];
        tasks.on_words(&format!("first field of {d:?}"), d, |words| words[0].clone());
        tasks.on_words(&format!("last field of {d:?}"), d, |words| words[words.len() - 1].clone());
        tasks.on_words(&format!("second field of {d:?}"), d, |words| words[1].clone());
        tasks.on_words(&format!("all but the first field of {d:?}"), d, |words| {
            words[1..].join(&d.to_string())
        });
        tasks.on_words(&format!("{d:?} to {other:?}"), d, |words| words.join(&other.to_string()));
        tasks.on_words(&format!("without {d:?}"), d, |words| words.concat());
        tasks.on_words(&format!("bracket the first field of {d:?}"), d, |words| {
            format!("({})", words[0])
        });
        tasks.on_words(&format!("initials of two fields of {d:?}"), d, |words| {
            format!("{}.{}.", initial(&words[0]), initial(&words[1]))
        });
        tasks.on_pair(&format!("join with {d:?}"), |a, b| format!("{a}{d}{b}"));
        tasks.on_pair(&format!("swap, with {d:?} and a space"), |a, b| format!("{b}{d} {a}"));
        tasks.on_pair(&format!("initial, {d:?} and the second"), |a, b| {
            format!("{}{d}{b}", initial(a))
        });
        tasks.on_words(&format!("end with {d:?}"), ' ', |words| format!("{}{d}", words.join(" ")));
        let (count, title) = (position + 1, ["Prof. ", "www.", "Re: ", "No. "][position]);
        let letters = |words: &[String]| words.join("-").chars().collect::<Vec<_>>();
        tasks.on_words(&format!("drop the last {count}"), '-', |words| {
            String::from_iter(&letters(words)[..letters(words).len() - count])
        });
        tasks.on_words(&format!("keep the first {}", count + 1), '-', |words| {
            String::from_iter(&letters(words)[..=count])
        });
        tasks.on_words(&format!("{title:?} in front"), ' ', |words| {
            format!("{title}{}", words.join(" "))
        });
        tasks.on_words(&format!("{title:?} and the first word"), ' ', |words| {
            format!("{title}{}", words[0])
        });
        tasks.on_words(&format!("{:?} at the end", title.trim()), ' ', |words| {
            format!("{}{}", words.join(" "), title.trim())
        });
    }
    hold_out(4, tasks.made)
}

fn initial(word: &str) -> String {
    word.chars().take(1).collect()
}

struct TextTasks {
    made: Vec<Task>,
    random: Random,
}

impl TextTasks {
    /// One input: some words with `delimiter` between them.
    fn on_words(&mut self, name: &str, delimiter: char, edit: impl Fn(&[String]) -> String) {
        self.add(name, "str -> str", |random| {
            let words: Vec<_> = (0..random.random_range(2..5)).map(|_| word(random)).collect();
            (vec![words.join(&delimiter.to_string()).into()], edit(&words).into())
        });
    }

    fn on_pair(&mut self, name: &str, edit: impl Fn(&str, &str) -> String) {
        self.add(name, "str -> str -> str", |random| {
            let (a, b) = (word(random), word(random));
            (vec![a.as_str().into(), b.as_str().into()], edit(&a, &b).into())
        });
    }

    fn add(&mut self, name: &str, ty: &str, case: impl Fn(&mut Random) -> (Vec<Json>, Json)) {
        self.made.push(generated(name, ty, [6, 6], || case(&mut self.random)));
    }
}

/// A made-up name or a number.
fn word(random: &mut Random) -> String {
    if random.random_bool(0.25) {
        return random.random_range(10..10_000).to_string();
    }
    let mut word = char::from(random.random_range(b'A'..=b'Z')).to_string();
    (0..random.random_range(1..3)).for_each(|_| word.extend(SYLLABLES.choose(random).copied()));
    word
}
