//! Compression beside the original's recorded replies, and beside Stitch.

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use dreamcoder::abstraction::{Compressor, Settings};
use dreamcoder::compression::{Corpus, Request};
use dreamcoder::{Json, Library, Resources};
use dreamcoder_abstraction::{Compression, Frontier, estimate};

use crate::{peak_megabytes, timed};

/// Prints the seconds, and the rewritten programs and inventions as one array.
const STITCH: &str = "
import json, sys, time, stitch_core
programs = json.load(open(sys.argv[1]))
start = time.perf_counter()
result = stitch_core.compress(programs, iterations=10, max_arity=3, threads=1)
seconds = time.perf_counter() - start
print(json.dumps([seconds, result.rewritten + [a.body for a in result.abstractions]]))
";

/// The two programs of the paper's Figure 2, with both proposers and with version spaces alone.
pub fn figure_2() -> Result<()> {
    let recursion = |each| {
        format!(
            "(lambda (fix1 $0 (lambda (lambda (if (empty? $0) empty (cons {each} ($1 (cdr $0))))))))"
        )
    };
    let library = Library::new(dreamcoder::original::primitives(), None)?;
    let programs =
        ["(+ (car $0) (car $0))", "(- (car $0) 1)"].map(|each| library.parse(&recursion(each)));
    let programs = programs.into_iter().collect::<Result<Vec<_>, _>>()?;
    let alone = |steps| Compressor {
        steps,
        max_nodes: usize::MAX,
        pattern_work: 0,
        ..Compressor::default()
    };
    for (name, mut compressor) in [
        ("default", Compressor::default()),
        ("2 steps alone", alone(2)),
        ("3 steps alone", alone(3)),
    ] {
        compressor.settings.max_inventions = 1;
        let (outcome, seconds) =
            on_one_thread(|| compressor.programs(programs.clone(), &[], Some(library.clone())))?;
        let types: Vec<_> =
            outcome.inventions.iter().map(|invention| invention.symbol.ty()).collect();
        println!("{name}: {types:?} in {:.1} ms, {:?}", 1e3 * seconds, outcome.spaces);
    }
    Ok(())
}

/// Equation 4 and the total size, summed over each domain's requests, on one thread.
pub fn requests(data: &Path) -> Result<()> {
    let mut all_seconds = 0.0;
    for folder in sorted(&data.join("compression/dreamcoder"))?.iter().filter(|path| path.is_dir())
    {
        let (mut ours, mut theirs, mut seconds, mut better, mut compared) =
            ([0.0; 3], [0.0; 3], 0.0, 0, 0);
        for file in sorted(folder)?.iter().filter(|path| path.is_file()) {
            let text = fs::read_to_string(file)?;
            let (reply, time) = on_one_thread(|| {
                Request::parse(&text).map(|request| request.answer(Compressor::default()))
            })?;
            let own = measure_reply(&text, &reply?.json)?;
            seconds += time;
            (0..3).for_each(|i| ours[i] += own[i]);
            if let Ok(recorded) = fs::read_to_string(
                folder.join("original-output").join(file.file_name().unwrap_or_default()),
            ) {
                let recorded = measure_reply(&text, &recorded.parse()?)?;
                (0..3).for_each(|i| theirs[i] += recorded[i]);
                (better, compared) =
                    (better + usize::from(own[0] >= recorded[0] - 1e-6), compared + 1);
            }
        }
        print!(
            "{:8} {seconds:5.2} s, score {:.1}, size {} (best programs: {})",
            name(folder),
            ours[0],
            ours[1],
            ours[2]
        );
        match compared {
            0 => println!(),
            _ => println!(
                "; recorded: {:.1}, {} ({}); no worse on {better} of {compared}",
                theirs[0], theirs[1], theirs[2]
            ),
        }
        all_seconds += seconds;
    }
    println!("{all_seconds:.2} s in all, peak memory {} MB", peak_megabytes());
    Ok(())
}

/// Ten inventions of up to three parameters, on one thread, beside Stitch if `python` has it.
pub fn corpora(data: &Path, python: Option<&Path>) -> Result<()> {
    let files = sorted(&data.join("compression/cogsci"))?;
    let files: Vec<_> =
        files.iter().filter(|path| path.extension().is_some_and(|e| e == "json")).collect();
    let mut logs = [0.0; 4];
    for file in &files {
        let text = fs::read_to_string(file)?;
        let (outcome, seconds) = on_one_thread(|| shrink(&text))?;
        let [before, after] = outcome?.sizes.map(|size| size as f64);
        print!("{:12} ratio {:5.2} in {seconds:.3} s", name(file), before / after);
        let mut figures = [before / after, seconds, 1.0, 1.0];
        if let Some(python) = python {
            let output = Command::new(python)
                .args(["-c", STITCH])
                .arg(file)
                .output()
                .context("cannot run Python")?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            let (seconds, terms): (f64, Vec<String>) = serde_json::from_slice(&output.stdout)?;
            let words = terms.iter().flat_map(|term| term.split(['(', ')', ' ']));
            (figures[2], figures[3]) =
                (before / words.filter(|word| !["", "lam"].contains(word)).count() as f64, seconds);
            print!("; Stitch {:5.2} in {seconds:.3} s", figures[2]);
        }
        println!();
        (0..4).for_each(|i| logs[i] += figures[i].ln() / files.len() as f64);
    }
    let [ratio, seconds, their_ratio, their_seconds] = logs.map(f64::exp);
    println!("geometric mean: ratio {ratio:.3} in {seconds:.3} s");
    if python.is_some() {
        let smaller = 100.0 * (1.0 - their_ratio / ratio);
        println!(
            "Stitch: ratio {their_ratio:.3} in {their_seconds:.3} s; ours is {smaller:.1}% smaller and {:.1} times as fast",
            their_seconds / seconds
        );
    }
    Ok(())
}

/// The time and the peak memory for ten times as many programs, twice over. Each program joins two
/// of a corpus's, so nearly all are different.
pub fn scaling(data: &Path) -> Result<()> {
    let programs: Vec<String> =
        serde_json::from_str(&fs::read_to_string(data.join("compression/cogsci/city.json"))?)?;
    for count in [100, 1_000, 10_000] {
        let joined = |n: usize| {
            let (first, second) = (
                &programs[n % programs.len()],
                &programs[(n * 7 + n / programs.len()) % programs.len()],
            );
            format!("{} {}", &first[..first.len() - 1], &second[1..])
        };
        let text = (0..count).map(joined).collect::<Json>().to_string();
        let (outcome, seconds) = on_one_thread(|| shrink(&text))?;
        let [before, after] = outcome?.sizes;
        println!(
            "{count:6} programs: {seconds:.2} s, peak memory {} MB, ratio {:.2}",
            peak_megabytes(),
            before as f64 / after as f64
        );
    }
    Ok(())
}

fn shrink(json: &str) -> Result<Compression> {
    let mut corpus = Corpus::new(None);
    corpus.read_programs(json)?;
    Ok(corpus.compress(Compressor {
        settings: Settings { max_inventions: 10, ..Settings::default() },
        ..Compressor::default()
    }))
}

/// The score of a reply, and its size with all programs and with each task's smallest.
fn measure_reply(request: &str, reply: &Json) -> Result<[f64; 3]> {
    let mut message: Json = request.parse()?;
    ["DSL", "frontiers"].into_iter().for_each(|key| message[key] = reply[key].clone());
    message["DSL"]["continuationType"] = Json::Null;
    let Request { grammar, frontiers, settings, .. } = Request::parse(&message.to_string())?;
    let library: Library = (**grammar.library()).clone();
    let invented: usize = library.inventions().map(|(_, invention)| invention.body().size()).sum();
    let sizes = |frontier: &Frontier| {
        frontier.programs.iter().map(|(program, _)| program.size()).collect::<Vec<_>>()
    };
    let all: usize = frontiers.iter().flat_map(sizes).sum();
    let best: usize =
        frontiers.iter().filter_map(|frontier| sizes(frontier).into_iter().min()).sum();
    Ok([
        estimate(library, &frontiers, &settings).1,
        (invented + all) as f64,
        (invented + best) as f64,
    ])
}

fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> Result<(T, f64)> {
    Ok(Resources { threads: NonZero::new(1), ..Resources::default() }.install(|| timed(work))?)
}

fn sorted(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}
