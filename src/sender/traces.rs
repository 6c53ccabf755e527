//! A second mark of each attempt whose outcome is open, kept where no backup reaches. A store that is
//! restored just after a kill lacks its own mark, while the request may still land.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::private_files;

/// A file in the system's temporary folder that holds only when the attempt began. The store is the
/// record, so a file that cannot be written fails nothing.
pub struct Trace(PathBuf);

impl Trace {
    /// `row` names the first row of a request, in a way that outlasts the store.
    pub fn of(store: &Path, row: &str) -> Self {
        let hash = Sha256::new().chain_update(store.as_os_str().as_encoded_bytes()).chain_update(row);
        Self(std::env::temp_dir().join(format!("opencode-honcho-attempt-{:x}", hash.finalize())))
    }

    pub fn leave(&self, began_at: i64) {
        self.remove();
        let file = private_files::options().create_new(true).open(&self.0);
        let _ = file.and_then(|mut file| file.write_all(began_at.to_string().as_bytes()));
    }

    pub fn began_at(&self) -> Option<i64> {
        fs::read_to_string(&self.0).ok()?.parse().ok()
    }

    pub fn remove(&self) {
        let _ = fs::remove_file(&self.0);
    }
}
