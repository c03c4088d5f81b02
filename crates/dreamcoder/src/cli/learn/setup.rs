//! From the flags of `learn` to a run and its folder.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Learn;
use crate::cli::exit::Usage;
use crate::{Folder, Run, Settings, StoreError, Task, TaskSets, defaults};

impl Learn {
    /// A new run. The input is read first, so that a mistake in it leaves the folder alone.
    pub(super) fn begin(&self) -> Result<(Folder, Run)> {
        let mut tasks = match self.read(&self.train)? {
            Some(train) => TaskSets { train, test: Vec::new() },
            None => self.domain.bundled_tasks(),
        };
        tasks.test = self.read(&self.test)?.unwrap_or(tasks.test);
        let mut run = Run::new(
            self.domain.clone(),
            tasks,
            self.settings(Settings::for_domain(&*self.domain)),
        )?;
        if let Some(file) = &self.library {
            run = run.starting_from(self.reading.library(&*self.domain, file)?);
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
        let (folder, run) = Folder::resume(&path, std::slice::from_ref(&self.domain))?;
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
        Ok((folder, run))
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
        Ok(file.as_ref().map(|file| self.reading.tasks(&*self.domain, file)).transpose()?)
    }
}
