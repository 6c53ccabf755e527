//! The plugin's own log. OpenCode 2.x discards what a plugin prints.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::redact::Redacted;
use crate::{clock, private_files};

/// Past this the log becomes `memory.log.1`, replacing the one before.
const MAX_BYTES: u64 = 1_000_000;
const MAX_LINE_CHARS: usize = 2_000;

pub struct Log {
    path: PathBuf,
}

impl Log {
    pub fn new(folder: &Path) -> Self {
        Self { path: folder.join("memory.log") }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A log that cannot be written has nowhere to say so.
    pub fn write(&self, level: &str, line: &Redacted) {
        let _ = self.append(level, line);
    }

    fn append(&self, level: &str, line: &Redacted) -> io::Result<()> {
        if self.path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
            std::fs::rename(&self.path, self.path.with_extension("log.1"))?;
        }
        let line = line.excerpt(MAX_LINE_CHARS).replace(char::is_control, " ");
        let entry = format!("{} {level} {line}\n", clock::rfc3339(clock::now()));
        private_files::open(&self.path)?.write_all(entry.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::redact::Redactor;

    #[test]
    fn stays_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let log = Log::new(folder.path());
        let line = Redactor::default().text(&"many words ".repeat(500));
        for _ in 0..2_000 {
            log.write("info", &line);
        }
        let sizes: Vec<_> =
            folder.path().read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len()).collect();
        assert_eq!(sizes.len(), 2);
        assert!(sizes.iter().all(|size| *size < MAX_BYTES + 3_000), "{sizes:?}");
    }
}
