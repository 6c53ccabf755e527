//! History in files, whichever program wrote each.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;

use super::agents::histories::Histories;
use super::agents::scan::Scan;
use super::opencode::exports::{self, Exports};
use super::opencode::transcript::{Head, Transcript};
use super::walk::{self, Candidate};
use crate::context::ProjectContext;
use crate::import::transfer::export_file::ExportFile;
use crate::redact::Redactor;
use crate::threads::off_thread;

/// Each file that is being read holds a line and its messages in memory.
const MOST_AT_ONCE: usize = 6;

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

enum Content {
    Agent(Scan),
    Own(ExportFile),
    /// With the number of its messages.
    OpenCode(Head, usize),
}

impl Content {
    fn of(path: &Path, redactor: &Redactor) -> Result<Self, String> {
        if !path.is_file() {
            return Err("not history: it is no regular file".into());
        }
        if let Some(scan) = Scan::of(path, redactor).map_err(|error| error.to_string())? {
            return Ok(Self::Agent(scan));
        }
        match ExportFile::open(path)? {
            Some(export) => Ok(Self::Own(export)),
            None => exports::read(path).map(|chat| Self::OpenCode(chat.head, chat.messages.len())),
        }
    }
}

impl Files {
    /// Looks at every file under `paths`, and keeps no message. `progress` hears how many are done, of how many.
    pub async fn find(
        paths: Vec<PathBuf>,
        context: &ProjectContext,
        mut progress: impl FnMut(usize, usize),
    ) -> Self {
        let histories = Histories::new(context);
        let mut files = Self {
            exports: Exports::default(),
            histories,
            restorable: Vec::new(),
            notes: FileNotes::default(),
        };
        let candidates: Vec<_> =
            off_thread(move || paths.iter().flat_map(|path| walk::candidates(path)).collect()).await;
        let (total, cores) = (candidates.len(), std::thread::available_parallelism().map_or(1, usize::from));
        let look = |candidate: Result<Candidate, _>| {
            let redactor = context.redactor.clone();
            off_thread(move || {
                candidate.map(|candidate| (Content::of(&candidate.path, &redactor), candidate))
            })
        };
        let mut looked =
            stream::iter(candidates).map(look).buffered((cores + 1).min(MOST_AT_ONCE)).enumerate().boxed();
        while let Some((done, outcome)) = looked.next().await {
            progress(done + 1, total);
            let (path, cause) = match outcome {
                Ok((content, Candidate { path, may_be_anything })) => {
                    match content.and_then(|content| files.add(&path, content)) {
                        Err(cause) if !may_be_anything => (path, cause),
                        _ => continue,
                    }
                }
                Err(unreadable) => unreadable,
            };
            files.notes.skipped.push(FileNote { path: path.display().to_string(), cause });
        }
        files
    }

    fn add(&mut self, path: &Path, content: Content) -> Result<(), String> {
        let shown = || path.display().to_string();
        match content {
            Content::Agent(scan) => {
                let damage = scan.damaged.first().map(|first| Damage {
                    path: shown(),
                    lines: scan.damaged.len(),
                    first: first + 1,
                });
                let why_empty = self.histories.add(scan)?;
                self.notes.damaged.extend(damage);
                self.notes
                    .without_messages
                    .extend(why_empty.map(|why| FileNote { path: shown(), cause: why.into() }));
            }
            Content::Own(export) => self.restorable.push(Arc::new(export)),
            Content::OpenCode(head, messages) => self.exports.add(head, messages, path),
        }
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
