//! History in files, whichever program wrote each.

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;

use super::agents::histories::{Histories, Scanned};
use super::opencode::exports::Exports;
use super::opencode::transcript::{Head, Transcript};
use super::walk::{self, Candidate};
use crate::context::ProjectContext;
use crate::import::carried::export_file::ExportFile;
use crate::import::off_thread;

#[derive(Serialize)]
pub struct FileNote {
    pub path: String,
    pub cause: String,
}

#[derive(Serialize)]
pub struct Damage {
    pub path: String,
    pub lines: usize,
    /// The number of the first of them, from 1.
    pub first: usize,
}

/// What the user should know about the files.
#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct FileNotes {
    /// Not history, or not readable.
    pub skipped: Vec<FileNote>,
    pub without_messages: Vec<FileNote>,
    pub damaged: Vec<Damage>,
}

pub struct Files {
    exports: Exports,
    histories: Histories,
    /// Our own exports, which are restored and not captured again.
    pub restorable: Vec<Arc<ExportFile>>,
    pub notes: FileNotes,
}

impl Files {
    /// Looks at every file under `paths`, and keeps no message. `progress` hears how many are done, of how many.
    pub fn find(
        paths: &[PathBuf],
        context: &ProjectContext,
        mut progress: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> Self {
        let histories = Histories::new(context);
        let mut files = Self {
            exports: Exports::default(),
            histories,
            restorable: Vec::new(),
            notes: FileNotes::default(),
        };
        let candidates: Vec<_> = paths.iter().flat_map(|path| walk::candidates(path)).collect();
        let total = candidates.len();
        for (done, candidate) in candidates.into_iter().enumerate() {
            if progress(done, total).is_break() {
                break;
            }
            let (path, cause) = match candidate {
                Ok(Candidate { path, may_be_anything }) => match files.add(&path) {
                    Err(cause) if !may_be_anything => (path, cause),
                    _ => continue,
                },
                Err(unreadable) => unreadable,
            };
            files.notes.skipped.push(FileNote { path: path.display().to_string(), cause });
        }
        files
    }

    fn add(&mut self, path: &Path) -> Result<(), String> {
        if !path.is_file() {
            return Err("not history: it is no regular file".into());
        }
        let Some(Scanned { damaged, why_empty }) = self.histories.add(path)? else {
            let Some(own) = ExportFile::open(path)? else { return self.exports.add(path) };
            self.restorable.push(Arc::new(own));
            return Ok(());
        };
        let shown = || path.display().to_string();
        if let Some(&first) = damaged.first() {
            self.notes.damaged.push(Damage { path: shown(), lines: damaged.len(), first: first + 1 });
        }
        self.notes
            .without_messages
            .extend(why_empty.map(|why| FileNote { path: shown(), cause: why.into() }));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        let FileNotes { skipped, without_messages, .. } = &self.notes;
        self.all_heads().next().is_none()
            && self.restorable.is_empty()
            && skipped.is_empty()
            && without_messages.is_empty()
    }

    fn all_heads(&self) -> impl Iterator<Item = &Head> {
        self.exports.heads().chain(self.histories.heads())
    }

    /// A file does not name its main checkout. Another chat of the repository may show where that is.
    pub fn heads(&self) -> Vec<Head> {
        let living = self.all_heads().filter(|head| head.worktree.exists());
        let places: BTreeSet<_> =
            living.filter_map(|head| Some((head.repository.as_ref()?, &head.worktree))).collect();
        let checkouts: HashMap<_, _> = places.into_iter().rev().collect();
        let complete = |head: &Head| Head {
            main_checkout: head
                .repository
                .as_ref()
                .and_then(|id| checkouts.get(id))
                .map(|&path| path.clone()),
            is_exported: true,
            ..head.clone()
        };
        self.all_heads().map(complete).collect()
    }

    /// Reads these of [`Self::heads`] again, one at a time.
    pub fn stream(self: Arc<Self>, chats: Vec<String>) -> impl Stream<Item = Result<Transcript, String>> {
        stream::iter(chats).then(move |chat| {
            let files = self.clone();
            off_thread(move || files.histories.read(&chat).unwrap_or_else(|| files.exports.read(&chat)))
        })
    }
}
