//! Reading and replacing the config file.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::ConfigError;
use crate::private_files;

const MAX_BYTES: u64 = 4 << 20;
const MAX_LINKS: usize = 40;

/// `None` if there is no file.
pub fn read(path: &Path) -> Result<Option<String>, ConfigError> {
    let unreadable = |cause: &str| ConfigError::Unreadable { path: path.into(), cause: cause.into() };
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(unreadable(&error.to_string())),
        Ok(length) if length as u64 > MAX_BYTES => return Err(unreadable("it is larger than 4 MB")),
        Ok(_) => {}
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(Some(text.into_owned())),
        _ => Err(unreadable("it is not UTF-8 text; save it as UTF-8")),
    }
}

/// A file of mode 0600 that will take the place of another in one step.
pub struct Replacement {
    draft: NamedTempFile,
    target: PathBuf,
}

impl Replacement {
    /// A symlink stays, and the file behind it is replaced, even one that is not there yet.
    pub fn of(path: &Path) -> io::Result<Self> {
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let target =
            std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default();
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        private_files::create_folder(folder)?;
        Ok(Self { draft: NamedTempFile::new_in(folder)?, target })
    }

    pub fn commit(mut self, text: &str) -> io::Result<()> {
        self.draft.write_all(text.as_bytes())?;
        self.draft.as_file().sync_all()?;
        self.draft.persist(&self.target).map(drop).map_err(|failure| failure.error)
    }
}
