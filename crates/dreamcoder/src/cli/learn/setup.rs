//! From the flags of `learn` to a run, its folder and its plan.

use std::path::{Path, PathBuf};

use crate::{Folder, Plan, Run, Settings, StoreError, Task, TaskSets};
use anyhow::Result;

use super::Learn;
use crate::cli::exit::Usage;
use crate::cli::options::library;

const DEFAULT_SECONDS: f64 = 45.0;
const DEFAULT_ITERATIONS: usize = 10;
const RUNS: &str = "runs";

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
            run = run.starting_from(library(file, &*self.domain)?);
        }

        let path = self.out.clone().unwrap_or_else(|| self.default_folder(self.last_number() + 1));
        match Folder::create(&path, self.overwrite) {
            Err(error @ StoreError::Occupied(_)) => {
                Err(Usage(format!("{error}: add --resume to go on with it or --overwrite to replace it, or choose another --out")).into())
            }
            folder => Ok((folder?, run)),
        }
    }

    /// The stored run. Flags that define a run may be repeated, but not changed.
    pub(super) fn reopen(&self) -> Result<(Folder, Run)> {
        let path =
            self.out.clone().unwrap_or_else(|| self.default_folder(self.last_number().max(1)));
        let (folder, run) = Folder::resume(&path, std::slice::from_ref(&self.domain))?;
        let changed =
            |what: &str| Usage(format!("{}: a resumed run keeps its {what}", path.display()));
        if self.settings(run.settings().clone()) != *run.settings() {
            return Err(changed("--method, --search, --seed, --batch, --grammar and --objective, which its run.json lists").into());
        }
        for (file, stored) in [(&self.train, &run.tasks().train), (&self.test, &run.tasks().test)] {
            if let Some((given, file)) = self.read(file)?.zip(file.as_ref())
                && given != *stored
            {
                return Err(
                    changed(&format!("tasks, and those in {} differ", file.display())).into()
                );
            }
        }
        Ok((folder, run))
    }

    /// With no limit given, a resumed run finishes its plan. --time always counts from now.
    pub(super) fn plan(&self, run: &Run) -> Plan {
        let (stored, steps) = (run.plan(), self.searching.steps);
        let mut plan = Plan {
            seconds: self.time.map(|time| run.seconds() + time.as_secs_f64()),
            iterations: self.iterations.map(|iterations| iterations as usize),
            steps: steps.or(stored.steps.filter(|_| self.time.is_none())),
        };
        if plan.seconds.is_none() && plan.iterations.is_none() {
            match plan.steps {
                Some(_) => plan.iterations = stored.iterations.or(Some(DEFAULT_ITERATIONS)),
                None if stored != Plan::default() => plan = stored,
                None => plan.seconds = Some(DEFAULT_SECONDS),
            }
        }
        plan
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

    fn default_folder(&self, number: u64) -> PathBuf {
        let name = self.domain.name();
        Path::new(RUNS).join(if number == 1 { name.to_owned() } else { format!("{name}-{number}") })
    }

    /// The highest number among the domain's default folders; 0 if there is none.
    fn last_number(&self) -> u64 {
        let numbers = std::fs::read_dir(RUNS).into_iter().flatten().flatten().filter_map(
            |folder| match folder.file_name().to_str()?.strip_prefix(self.domain.name())? {
                "" => Some(1),
                suffix => suffix.strip_prefix('-')?.parse::<u32>().ok(),
            },
        );
        numbers.max().map_or(0, u64::from)
    }
}
