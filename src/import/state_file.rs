//! The incumbent's record of imported chats. It names no endpoint, so nothing here is skipped on its
//! word; it is kept up so that the incumbent does not upload what we have.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::private_files;

#[derive(Debug, thiserror::Error)]
pub enum StateFileError {
    #[error(
        "{} is damaged ({cause}). It is left as it is, and import does not depend on it; mend or delete it",
        path.display()
    )]
    Damaged { path: PathBuf, cause: serde_json::Error },
    #[error("cannot use {} ({cause}). Import does not depend on it; check its permissions", path.display())]
    Unusable { path: PathBuf, cause: io::Error },
}

#[derive(Serialize, Deserialize, Default)]
struct Contents {
    /// `<workspace>::<chat id>` to the time at which the chat was last updated.
    #[serde(default)]
    imported: Map<String, Value>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Clone)]
pub struct StateFile {
    pub path: PathBuf,
    /// As the settings spell it: the incumbent's import does not normalise it.
    pub workspace: String,
}

impl StateFile {
    pub fn check(&self) -> Result<(), StateFileError> {
        self.read().map(drop)
    }

    /// `chats` are ids with their last-updated times.
    pub fn mark(&self, chats: &[(String, i64)]) -> Result<(), StateFileError> {
        let _lock = self.lock().map_err(|cause| self.unusable(cause))?;
        let (mut contents, mut changed) = (self.read()?, false);
        for (chat, updated_at) in chats {
            let mark =
                contents.imported.entry(format!("{}::{chat}", self.workspace.trim())).or_insert(Value::Null);
            // An old export must not take a mark back.
            if mark.as_i64() < Some(*updated_at) {
                (*mark, changed) = ((*updated_at).into(), true);
            }
        }
        if changed { self.replace(&contents).map_err(|cause| self.unusable(cause)) } else { Ok(()) }
    }

    fn unusable(&self, cause: io::Error) -> StateFileError {
        StateFileError::Unusable { path: self.path.clone(), cause }
    }

    fn lock(&self) -> io::Result<std::fs::File> {
        let file = private_files::open(&self.path.with_added_extension("lock"))?;
        file.lock().map(|()| file)
    }

    fn read(&self) -> Result<Contents, StateFileError> {
        let bytes = match std::fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            bytes => bytes.map_err(|cause| self.unusable(cause))?,
        };
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        if text.trim().is_empty() {
            return Ok(Contents::default());
        }
        serde_json::from_str(&text)
            .map_err(|cause| StateFileError::Damaged { path: self.path.clone(), cause })
    }

    fn replace(&self, contents: &Contents) -> io::Result<()> {
        // A symlink stays one.
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
        file.write_all((serde_json::to_string_pretty(contents)? + "\n").as_bytes())?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    }
}
