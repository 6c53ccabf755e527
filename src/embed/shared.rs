//! One model for the whole process, loaded at its first use. Unloading gives little memory back.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use parking_lot::Mutex;

use super::{EmbedError, Model, TOKENIZER, WEIGHTS};

type Loading = Shared<BoxFuture<'static, Result<Arc<Model>, EmbedError>>>;
/// A folder, and when its files changed, so that one that has been mended is loaded again.
type Version = (PathBuf, [Option<SystemTime>; 2]);

static CURRENT: Mutex<Option<(Version, Loading)>> = Mutex::new(None);

/// Loading goes on even if nobody waits for it.
pub fn load(folder: &Path) -> Loading {
    let changed = |file| folder.join(file).metadata().and_then(|file| file.modified()).ok();
    let version = (folder.to_owned(), [TOKENIZER, WEIGHTS].map(changed));
    let mut current = CURRENT.lock();
    if let Some((_, loading)) = current.as_ref().filter(|(loaded, _)| *loaded == version) {
        return loading.clone();
    }
    let (from, path) = (folder.to_owned(), folder.to_owned());
    let task = tokio::task::spawn_blocking(move || Model::load(&from).map(Arc::new));
    let panicked = |_| Err(EmbedError::Unusable { path, cause: "its files are damaged".to_owned() });
    let loading = task.map(|outcome| outcome.unwrap_or_else(panicked)).boxed().shared();
    *current = Some((version, loading.clone()));
    loading
}
