//! The embedding model that the settings name.

use std::path::PathBuf;
use std::sync::Arc;

use super::ProjectContext;
use crate::config::EmbeddingModel;
use crate::embed::{self, EmbedError, Model, download};
use crate::honcho::client_builder;
use crate::notices::Topic;

impl ProjectContext {
    /// Where the model is, or would be once downloaded. `None` when it is turned off.
    pub fn model_folder(&self) -> Option<PathBuf> {
        let env = self.services.config.env();
        match &self.settings.embedding_model {
            EmbeddingModel::Auto => Some(download::folder_in(&env.cache_dir())),
            EmbeddingModel::Off => None,
            EmbeddingModel::Folder(folder) => Some(folder.clone()),
        }
    }

    /// The settings would use the default model, and it has not been downloaded.
    pub fn lacks_default_model(&self) -> bool {
        self.settings.embedding_model == EmbeddingModel::Auto
            && self.model_folder().is_some_and(|folder| !embed::is_in(&folder))
    }

    /// Fetches the default model if that is the one in use and it is not there, and says whether it
    /// did. Only for something that the user asked for. `progress` hears the bytes so far.
    pub async fn download_model(&self, progress: impl FnMut(usize) + Send) -> Result<bool, EmbedError> {
        let Some(folder) =
            self.model_folder().filter(|_| self.settings.embedding_model == EmbeddingModel::Auto)
        else {
            return Ok(false);
        };
        let hub = self.services.config.env().get("HF_ENDPOINT").unwrap_or(download::HUB);
        download::download(&folder, hub, client_builder(hub), progress).await
    }

    /// `None` when recall goes by words alone. It never downloads. The user hears once of a model that is unusable.
    pub async fn model(&self) -> Option<Arc<Model>> {
        let is_named = self.settings.embedding_model != EmbeddingModel::Auto;
        let folder = self.model_folder().filter(|folder| is_named || embed::is_in(folder))?;
        match embed::load(&folder).await {
            Ok(model) => {
                self.notices().clear(Topic::Model);
                Some(model)
            }
            Err(error) => {
                let fix =
                    if is_named { "Check embeddingModel" } else { "Run `opencode-honcho index` to mend it" };
                self.notices().raise(Topic::Model, &format!("Recall goes by words alone: {error}. {fix}."));
                None
            }
        }
    }
}
