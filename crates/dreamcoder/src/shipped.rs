//! The models that are built into the executable.

use std::sync::Arc;

use crate::{Domain, Model, StoreError};

/// The model of `domain` in the two files of an export.
pub fn model(
    domain: Arc<dyn Domain>,
    manifest: &[u8],
    network: &[u8],
) -> Result<Model, StoreError> {
    Model::from_export(domain, manifest, network).map_err(|problem| {
        StoreError::Unreadable(format!(
            "the built-in model is out of date ({problem}): give --model or --unlearned, or remake it with `dreamcoder export`"
        ))
    })
}
