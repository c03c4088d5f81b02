//! ARC's layouts: a file per task, folders of those, and Kaggle's files of tasks and of answers.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use dreamcoder_formats::{Encoding, TaskFiles, near_fault, parse_tasks};
use dreamcoder_language::Task;
use dreamcoder_search::Domain;

use super::Puzzle;
use super::outline::{Fields, Outline};
use crate::{Grid, Grids};

/// The most pairs in a task, train and test together. With many more, a search overruns its time.
const MAX_PAIRS: usize = 1_000;

/// The puzzles at a path.
#[derive(Clone, Debug, Default)]
pub struct Puzzles {
    /// The puzzles, malformed ones included, in the order of their files' paths.
    pub list: Vec<Puzzle>,
    /// What is wrong with single files, tasks or answers, each with its place.
    pub problems: Vec<String>,
    /// The files that the puzzles and their answers were read from.
    pub files: Vec<PathBuf>,
    /// The file of each id.
    origins: HashMap<String, String>,
    encoding: Encoding,
}

/// What is wrong with the input, a line for each problem.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(String);

impl Puzzles {
    /// Reads a task's file, Kaggle's file, or all `.json` files below a folder.
    /// It fails only if there is no task at all.
    pub fn read(path: &Path) -> Result<Self, Malformed> {
        Self::read_in(Encoding::default(), path)
    }

    /// Like [`Self::read`], with `encoding` for the task files and for any answers read later.
    pub fn read_in(encoding: Encoding, path: &Path) -> Result<Self, Malformed> {
        let mut puzzles = Self { encoding, ..Self::default() };
        if path.is_dir() {
            puzzles.add_folder(path, &mut HashSet::new());
        } else {
            let (file, text) = encoding.read_text(path).map_err(malformed)?;
            puzzles.add_file(path, &file, &parse(&file, &text)?.fields());
        }
        if !puzzles.list.is_empty() {
            return Ok(puzzles);
        }
        puzzles.problems.push(format!("{}: it holds no ARC tasks", path.display()));
        Err(Malformed(puzzles.problems.join("\n")))
    }

    /// The test tasks that come with the domain.
    pub fn bundled() -> Self {
        let list = Grids.bundled_tasks().test.iter().map(Puzzle::from_task).collect();
        Self { list, ..Self::default() }
    }

    /// Takes the test outputs from Kaggle's `{"TASK_ID": [GRID, ...]}`, which may list other tasks.
    pub fn read_answers(&mut self, path: &Path) -> Result<(), Malformed> {
        let (file, text) = self.encoding.read_text(path).map_err(malformed)?;
        let answers: HashMap<_, _> = parse(&file, &text)?.fields().0.into_iter().collect();
        if self.list.iter().all(|puzzle| !answers.contains_key(&puzzle.id)) {
            return Err(Malformed(format!(
                "{file}: it answers none of the tasks: expected {{\"TASK_ID\": [GRID, ...]}}"
            )));
        }
        self.files.push(path.to_owned());
        for Puzzle { id, tests, .. } in &mut self.list {
            match answers.get(id).map(|&grids| outputs(grids, tests.len())) {
                Some(Ok(grids)) => {
                    tests.iter_mut().zip(grids).for_each(|(test, grid)| test.output = Some(grid));
                }
                Some(Err(problem)) => self.problems.push(format!("{file}, task {id:?}: {problem}")),
                None => {}
            }
        }
        Ok(())
    }

    /// Adds the files below `folder`. `visited` guards against cycles of symbolic links.
    fn add_folder(&mut self, folder: &Path, visited: &mut HashSet<PathBuf>) {
        if folder.canonicalize().is_ok_and(|real| !visited.insert(real)) {
            return;
        }
        let paths = fs::read_dir(folder).and_then(|files| files.map(|f| Ok(f?.path())).collect());
        let mut paths: Vec<PathBuf> = match paths {
            Ok(paths) => paths,
            Err(error) => return self.problems.push(format!("{}: {error}", folder.display())),
        };
        paths.retain(|path| !stem(path).starts_with('.'));
        paths.sort();
        for path in paths {
            if path.is_dir() {
                self.add_folder(&path, visited);
            } else if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
                && let Err(Malformed(problem)) = self.add_found(&path)
            {
                self.files.push(path);
                self.problems.push(problem);
            }
        }
    }

    /// Adds a file found in a folder, unless it is a submission or a file of answers.
    fn add_found(&mut self, path: &Path) -> Result<(), Malformed> {
        let (file, text) = self.encoding.read_text(path).map_err(malformed)?;
        let json = parse(&file, &text)?;
        let fields = json.fields();
        let lists = |check| json.starts_with("{") && lists_by_id(&fields, check);
        if lists(|entry| has_array(&entry.fields(), "attempt_1")) {
            return Ok(());
        }
        match lists(|grid| grid.starts_with("[[")) {
            true => self.files.push(path.to_owned()),
            false => self.add_file(path, &file, &fields),
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path, file: &str, fields: &Fields<'_>) {
        self.files.push(path.to_owned());
        if is_collection(fields) {
            fields.0.iter().for_each(|(id, task)| self.add(file, id, &task.fields()));
        } else if is_task(fields) {
            self.add(file, &stem(path), fields);
        } else {
            self.problems.push(format!(
                "{file}: expected a task with \"train\" and \"test\", or an object of such tasks by id"
            ));
        }
    }

    fn add(&mut self, file: &str, id: &str, task: &Fields<'_>) {
        let place = format!("{file}, task {id:?}");
        let pairs = ["train", "test"].map(|key| task.get(key).and_then(Outline::count));
        if pairs.iter().flatten().sum::<usize>() > MAX_PAIRS {
            return self
                .problems
                .push(format!("{place}: left out, since it has more than {MAX_PAIRS} pairs"));
        }
        if let Some(first) = self.origins.get(id) {
            return self.problems.push(format!("{place}: left out, since {first} has the same id"));
        }
        let puzzle = Puzzle::read(id, task);
        self.problems.extend(puzzle.train.as_ref().err().map(|why| format!("{place}: {why}")));
        self.origins.insert(puzzle.id.clone(), file.to_owned());
        self.list.push(puzzle);
    }
}

/// Reads a task file for `domain`. A domain of grids also accepts ARC's layouts.
pub fn read_tasks_for(domain: &dyn Domain, path: &Path) -> Result<Vec<Task>, Malformed> {
    let TaskFiles { tasks, problems } = read_tasks_in(Encoding::default(), domain, path)?;
    problems.first().map_or(Ok(tasks), |problem| Err(malformed(problem)))
}

/// Like [`read_tasks_for`], for files in `encoding`. In a folder of SyGuS files, those that fail to
/// parse are skipped.
pub fn read_tasks_in(
    encoding: Encoding,
    domain: &dyn Domain,
    path: &Path,
) -> Result<TaskFiles, Malformed> {
    if domain.primitives().iter().any(|p| *p.ty().result() == Grid::ty()) {
        return Ok(TaskFiles {
            tasks: read_grid_tasks(encoding, domain, path)?,
            problems: Vec::new(),
        });
    }
    encoding.read_task_files(path, &domain.schema()).map_err(malformed)
}

fn read_grid_tasks(
    encoding: Encoding,
    domain: &dyn Domain,
    path: &Path,
) -> Result<Vec<Task>, Malformed> {
    let mut puzzles = Puzzles::default();
    if path.is_dir() {
        puzzles = Puzzles::read_in(encoding, path)?;
    } else {
        let (file, text) = encoding.read_text(path).map_err(malformed)?;
        let fields = Outline::parse(&text).map(Outline::fields).unwrap_or_default();
        if fields.get("train").is_none() && !is_collection(&fields) {
            return parse_tasks(&text, &file, domain.schema()).map_err(malformed);
        }
        puzzles.add_file(path, &file, &fields);
    }
    if !puzzles.problems.is_empty() {
        return Err(Malformed(puzzles.problems.join("\n")));
    }
    // A run folder can only hold tasks within the limits of task files.
    let schema = domain.schema();
    let checked = |Task { name, request, examples, test, .. }| {
        Task::new(&name, Some(request), examples, test, &schema)
            .map_err(|why| Malformed(format!("{}, task {name:?}: {why}", puzzles.origins[&name])))
    };
    puzzles.list.iter().filter_map(Puzzle::task).map(checked).collect()
}

fn is_task(fields: &Fields<'_>) -> bool {
    ["train", "test"].iter().any(|key| fields.get(key).is_some())
}

fn is_collection(fields: &Fields<'_>) -> bool {
    !has_array(fields, "train") && fields.values().any(|task| is_task(&task.fields()))
}

fn has_array(fields: &Fields<'_>, key: &str) -> bool {
    fields.get(key).is_some_and(|value| value.starts_with("["))
}

/// Whether `fields` maps each id to an array whose items all pass `check`.
fn lists_by_id(fields: &Fields<'_>, check: fn(Outline<'_>) -> bool) -> bool {
    let passes = |list: Outline<'_>| {
        list.count().is_some_and(|count| count <= MAX_PAIRS)
            && list.items().into_iter().flatten().all(check)
    };
    !is_task(fields) && fields.values().all(passes)
}

fn outputs(answers: Outline<'_>, count: usize) -> Result<Vec<Grid>, String> {
    if answers.count() != Some(count) {
        return Err(format!("expected an array of {count} grid(s), one per test input"));
    }
    let grids = (1..).zip(answers.items().into_iter().flatten());
    grids
        .map(|(number, grid)| grid.grid().map_err(|why| format!("answer {number}: {why}")))
        .collect()
}

fn parse<'a>(file: &str, text: &'a str) -> Result<Outline<'a>, Malformed> {
    Outline::parse(text).map_err(|error| match text.trim() {
        "" => Malformed(format!("{file}: it is empty")),
        _ => Malformed(format!("{file}: broken JSON: {error}{}", near_fault(text, &error))),
    })
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn malformed(error: impl ToString) -> Malformed {
    Malformed(error.to_string())
}
