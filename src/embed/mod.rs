//! The local embedding model: a text in, a vector out. It knows nothing of the store.

pub mod download;
mod model;
mod reach;
mod right_of_way;
mod shared;
#[cfg(test)]
mod tests;
mod vector;

use std::path::{Path, PathBuf};

pub use self::model::Model;
pub use self::shared::load;
pub use self::vector::Vector;

const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "onnx/model_quantized.onnx";

/// None of these quotes the text that was being embedded.
#[derive(Clone, Debug, thiserror::Error)]
pub enum EmbedError {
    /// A file of the model's folder is missing, or is not what it should be.
    #[error("cannot load the embedding model from {} ({cause})", path.display())]
    Unusable { path: PathBuf, cause: String },
    #[error("the embedding model failed on a text")]
    Failed,
    /// Trying again may help.
    #[error("cannot download the embedding model from {hub} ({cause})")]
    Download { hub: String, cause: String },
}

/// Whether `folder` has a model's files.
pub fn is_in(folder: &Path) -> bool {
    [WEIGHTS, TOKENIZER].iter().all(|file| folder.join(file).is_file())
}
