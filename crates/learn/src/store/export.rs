//! A model without the tasks that it was learned from: small, and free of others' data.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use dreamcoder_language::{Domain, TaskSets};

use super::manifest::Manifest;
use super::{Draft, MANIFEST, StoreError, UNFINISHED_PREFIX};
use crate::{Model, Run};

/// It is written even if it is empty, so that every export has the same two files.
const NETWORK: &str = "network.safetensors";

impl Run {
    /// Writes the library, its weights and the network into `folder`, as a run without tasks.
    /// It replaces an earlier export, and nothing else.
    pub fn export(&self, folder: &Path) -> Result<(), StoreError> {
        let is_leftover =
            |file: fs::DirEntry| file.file_name().to_string_lossy().starts_with(UNFINISHED_PREFIX);
        let is_empty = fs::read_dir(folder).is_ok_and(|files| files.flatten().all(is_leftover));
        match Manifest::read(folder) {
            Ok(old) if old.tasks.train > 0 => return Err(StoreError::Occupied(folder.to_owned())),
            Err(_) if folder.exists() && !is_empty => {
                return Err(StoreError::Foreign(folder.to_owned()));
            }
            _ => {}
        }
        fs::create_dir_all(folder)
            .map_err(|error| StoreError::Unwritable(folder.to_owned(), error))?;
        let network = self.model.recognizer.as_ref().map(|network| network.to_safetensors());
        let name = network.is_some().then(|| NETWORK.to_owned());
        let manifest = Manifest::of(&self.without_tasks(), name.as_ref());
        let drafts = [
            Draft::write(folder, NETWORK, |file| file.write_all(&network.unwrap_or_default()))?,
            Draft::write(folder, MANIFEST, |file| {
                Ok(serde_json::to_writer_pretty(file, &manifest)?)
            })?,
        ];
        drafts.into_iter().try_for_each(Draft::commit)
    }
}

impl Model {
    /// The model of `domain` in the two files of an [export](Run::export), or what is wrong with them.
    pub fn from_export(
        domain: Arc<dyn Domain>,
        manifest: &[u8],
        network: &[u8],
    ) -> Result<Self, String> {
        let manifest: Manifest =
            serde_json::from_slice(manifest).map_err(|error| error.to_string())?;
        let mut run = manifest.restore(manifest.domain_among(&[domain])?, TaskSets::default())?;
        if manifest.network.is_some() {
            run.restore_network(network)?;
        }
        Ok(run.model)
    }
}
