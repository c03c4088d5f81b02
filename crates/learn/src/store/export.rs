//! A model without the tasks that it was learned from: small, and free of others' data.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use dreamcoder_language::{Grammar, Library, TaskSets, Term};
use dreamcoder_search::Domain;

use super::manifest::Manifest;
use super::{Draft, MANIFEST, StoreError, UNFINISHED_PREFIX};
use crate::{Model, Run, Settings};

/// The network's file. It is written even if empty, so every export has the same two files.
const NETWORK: &str = "network.safetensors";

/// The two files of an [export](Run::export), in memory.
#[derive(Clone, Debug)]
pub struct Packed {
    /// `run.json`
    pub manifest: Vec<u8>,
    /// The network's weights; empty if there is no network.
    pub network: Vec<u8>,
}

/// What an [export](Run::export_with) may do that it would not by default.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExportOptions {
    /// Also export the inventions that hold literals, which are text from the tasks.
    pub keep_literals: bool,
    /// Write into a folder that holds other files. A run is never replaced.
    pub overwrite: bool,
}

impl Run {
    /// Writes the library, its weights and the network into `folder`, as a run without tasks.
    /// It replaces an earlier export, and nothing else. Inventions that hold literals from the
    /// tasks are left out, and their names returned.
    pub fn export(&self, folder: &Path) -> Result<Vec<String>, StoreError> {
        self.export_with(folder, ExportOptions::default())
    }

    /// As [`Self::export`], with `options`.
    pub fn export_with(
        &self,
        folder: &Path,
        options: ExportOptions,
    ) -> Result<Vec<String>, StoreError> {
        let was_cut_short = folder.join(format!("{UNFINISHED_PREFIX}{MANIFEST}")).exists();
        let is_leftover = |file: fs::DirEntry| {
            let name = file.file_name();
            name.to_string_lossy().starts_with(UNFINISHED_PREFIX)
                || (was_cut_short && name == NETWORK)
        };
        let is_empty = fs::read_dir(folder).is_ok_and(|files| files.flatten().all(is_leftover));
        match Manifest::read(folder) {
            Ok(old) if old.tasks.train > 0 => return Err(StoreError::Occupied(folder.to_owned())),
            Err(_) if folder.exists() && !is_empty && !options.overwrite => {
                return Err(StoreError::Foreign(folder.to_owned()));
            }
            _ => {}
        }
        let mut export =
            Self::around(self.model.clone(), TaskSets::default(), self.settings.clone());
        export.plan = self.plan;
        let left_out =
            if options.keep_literals { Vec::new() } else { export.model.drop_literals() };
        fs::create_dir_all(folder)
            .map_err(|error| StoreError::Unwritable(folder.to_owned(), error))?;
        let Packed { manifest, network } = export.pack();
        let drafts = [
            Draft::write(folder, NETWORK, |file| file.write_all(&network))?,
            Draft::write(folder, MANIFEST, |file| file.write_all(&manifest))?,
        ];
        // Remove any old manifest first, so that a crash cannot pair it with the new network.
        let _ = fs::remove_file(folder.join(MANIFEST));
        drafts.into_iter().try_for_each(Draft::commit)?;
        Ok(left_out)
    }

    fn pack(&self) -> Packed {
        let network = self.model.recognizer.as_ref().map(|network| network.to_safetensors());
        let manifest = Manifest::of(self, network.is_some().then_some(NETWORK));
        let manifest = serde_json::to_vec_pretty(&manifest).expect("a manifest is plain data");
        Packed { manifest, network: network.unwrap_or_default() }
    }
}

impl Model {
    /// Removes the inventions that hold a literal, directly or not, and returns their names.
    fn drop_literals(&mut self) -> Vec<String> {
        fn has_literal(term: &Term, kept: &Library) -> bool {
            let holds = |leaf: &Term, _| match leaf {
                _ if kept.position(leaf).is_some() => false,
                Term::Primitive(primitive) => primitive.literal().is_some(),
                Term::Invention(invention) => has_literal(invention.body(), kept),
                _ => false,
            };
            term.count_leaves(holds) > 0
        }
        let (old, mut dropped) = (self.grammar.library().clone(), Vec::new());
        let mut library = old.base();
        for (name, invention) in old.inventions() {
            match has_literal(invention.body(), &library) {
                true => dropped.push(name.to_owned()),
                false => library.add(name.to_owned(), invention.clone()).expect("it was a member"),
            }
        }
        let heads = library.productions().iter().filter_map(|kept| old.position(kept.term()));
        let weights = self.grammar.weights(Library::ROOT);
        let weights = heads.chain([old.variable_head()]).map(|head| weights[head]).collect();
        self.recognizer.iter_mut().for_each(|network| network.adapt(&old, &library));
        self.grammar = Grammar::new(Arc::new(library), weights);
        dropped
    }

    /// Serialises what a search with this model needs, for [`Self::from_export`].
    pub fn pack(&self) -> Packed {
        let recognition = self.recognizer.as_ref().map(|network| network.settings());
        let settings = Settings {
            search: self.strategy,
            seed: self.seed,
            recognition: recognition.unwrap_or_default(),
            ..Settings::default()
        };
        Run::around(self.clone(), TaskSets::default(), settings).pack()
    }

    /// Loads a model of `domain` from the two files of an [export](Run::export).
    pub fn from_export(
        domain: Arc<dyn Domain>,
        manifest: &[u8],
        network: &[u8],
    ) -> Result<Self, String> {
        let manifest: Manifest =
            serde_json::from_slice(manifest).map_err(|error| error.to_string())?;
        let mut run = manifest.restore(manifest.domain_among(&[domain])?, TaskSets::default())?;
        if manifest.network.is_some() {
            run.restore_network(network, &manifest)?;
        }
        Ok(run.model)
    }

    /// Like `from_export`, for an export that is compiled into the executable.
    #[doc(hidden)]
    pub fn built_in(
        domain: Arc<dyn Domain>,
        manifest: &[u8],
        network: &[u8],
    ) -> Result<Self, StoreError> {
        Self::from_export(domain, manifest, network).map_err(|problem| {
        StoreError::Unreadable(format!(
            "the built-in model is out of date ({problem}): give --model or --unlearned, or remake it with `dreamcoder export`"
        ))
    })
    }
}
