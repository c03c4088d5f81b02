//! From the flags of `learn` to a run and its folder.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Learn;
use crate::cli::exit::Usage;
use crate::{Folder, Method, Run, Settings, StoreError, Task, TaskSets, defaults};

impl Learn {
    /// Creates a new run. The input is read first, so that bad input leaves the folder untouched.
    pub(super) fn begin(&self) -> Result<(Folder, Run)> {
        let domain = self.version.of(&self.domain)?;
        let mut tasks = match self.read(&self.train)? {
            Some(train) => TaskSets { train, test: Vec::new() },
            None => domain.bundled_tasks(),
        };
        tasks.test = self.read(&self.test)?.unwrap_or(tasks.test);
        let mut run =
            Run::new(domain.clone(), tasks, self.settings(Settings::for_domain(&*domain)))?;
        self.check_effects(&run)?;
        if let Some(file) = &self.library {
            run = run.starting_from(self.reading.library(&*domain, file)?);
        }

        let path = self.out.clone().unwrap_or_else(|| defaults::new_folder(self.domain.name()));
        match Folder::create(&path, self.overwrite) {
            Err(error @ StoreError::Occupied(_)) => {
                let remedy = "add --resume to go on with it or --overwrite to replace it";
                bail!(Usage(format!("{error}: {remedy}, or choose another --out")))
            }
            folder => Ok((folder?, run)),
        }
    }

    /// The stored run. Flags that define a run may be repeated, but not changed.
    pub(super) fn reopen(&self) -> Result<(Folder, Run)> {
        let path = self.out.clone().unwrap_or_else(|| defaults::last_folder(self.domain.name()));
        let (folder, run) = Folder::resume(&path, &[self.version.of(&self.domain)?])?;
        let changed =
            |what: &str| Usage(format!("{}: a resumed run keeps its {what}", path.display()));
        if self.settings(run.settings().clone()) != *run.settings() {
            let flags = "--method, --search, --seed, --batch, --grammar and --objective";
            bail!(changed(&format!("{flags}, which its run.json lists")));
        }
        for (file, stored) in [(&self.train, &run.tasks().train), (&self.test, &run.tasks().test)] {
            if let Some((given, file)) = self.read(file)?.zip(file.as_ref())
                && given != *stored
            {
                bail!(changed(&format!("tasks, and those in {} differ", file.display())));
            }
        }
        self.check_effects(&run)?;
        Ok((folder, run))
    }

    /// Refuses a flag that `run` would ignore.
    fn check_effects(&self, run: &Run) -> Result<(), Usage> {
        let method = run.settings().method;
        let (has_tests, searches) = (!run.tasks().test.is_empty(), method != Method::Robustfill);
        let is_free = method.dreams() && searches && method != Method::Ec2;
        let fixed = "this --method trains no network, or one of a fixed kind";
        let flags = [
            ("--grammar", self.grammar.is_some() && !is_free, fixed),
            ("--objective", self.objective.is_some() && !is_free, fixed),
            ("--test-time", self.test_time.is_some() && !has_tests, "there are no --test tasks"),
            ("--compare", self.compare && !has_tests, "there are no --test tasks"),
        ];
        match flags.iter().find(|(_, is_idle, _)| *is_idle) {
            Some((flag, _, cause)) => Err(Usage(format!("{flag} has no effect, since {cause}"))),
            None => Ok(()),
        }
    }

    fn settings(&self, mut settings: Settings) -> Settings {
        settings.method = self.method.unwrap_or(settings.method);
        settings.search = self.searching.search.unwrap_or(settings.search);
        settings.seed = self.searching.seed.unwrap_or(settings.seed);
        settings.batch = self.batch.map_or(settings.batch, |batch| batch as usize);
        settings.recognition.output = self.grammar.unwrap_or(settings.recognition.output);
        settings.recognition.objective = self.objective.unwrap_or(settings.recognition.objective);
        settings
    }

    fn read(&self, file: &Option<PathBuf>) -> Result<Option<Vec<Task>>> {
        file.as_ref().map(|file| self.reading.tasks(&*self.domain, file)).transpose()
    }
}
