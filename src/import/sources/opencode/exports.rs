//! History in export files.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::Serialize;
use walkdir::WalkDir;

use super::transcript::{Head, Transcript};

/// Attachments and tool output make exports large, but none is this large.
const MAX_BYTES: u64 = 1 << 30;

#[derive(Serialize)]
pub struct Skipped {
    pub path: String,
    pub cause: String,
}

#[derive(Default)]
pub struct Exports {
    /// For each chat, its newest export.
    chats: HashMap<String, (Head, usize, PathBuf)>,
    pub skipped: Vec<Skipped>,
}

impl Exports {
    /// Looks at every file in `paths`, and keeps no message.
    pub fn find(paths: &[PathBuf]) -> Self {
        let mut exports = Self::default();
        for path in paths {
            // `.DS_Store` and `.git` are nobody's attempt at an export.
            let is_shown = |entry: &walkdir::DirEntry| {
                entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
            };
            for entry in
                WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown)
            {
                match entry {
                    Ok(entry) if entry.file_type().is_dir() => {}
                    Ok(entry) => exports.add(entry.into_path()),
                    Err(error) => {
                        let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                        exports.skip(error.path().unwrap_or(path), cause);
                    }
                }
            }
        }
        exports
    }

    fn add(&mut self, path: PathBuf) {
        let Transcript { head, messages } = match read(&path) {
            Ok(transcript) => transcript,
            Err(cause) => return self.skip(&path, cause),
        };
        let age = (head.updated_at, messages.len());
        if self.chats.get(&head.id).is_none_or(|(known, length, _)| (known.updated_at, *length) < age) {
            self.chats.insert(head.id.clone(), (head, messages.len(), path));
        }
    }

    fn skip(&mut self, path: &Path, cause: String) {
        self.skipped.push(Skipped { path: path.display().to_string(), cause });
    }

    pub fn is_empty(&self) -> bool {
        self.chats.is_empty() && self.skipped.is_empty()
    }

    /// An export does not name its main checkout. Another chat of the repository may show where that is.
    pub fn heads(&self) -> Vec<Head> {
        let heads = || self.chats.values().map(|(head, ..)| head);
        let living = heads().filter(|head| head.worktree.exists());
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
        heads().map(complete).collect()
    }

    /// Reads one of [`Self::heads`] again.
    pub fn read(&self, chat: &str) -> Result<Transcript, String> {
        let path = &self.chats[chat].2;
        let transcript = read(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
        if transcript.head.id == chat {
            Ok(transcript)
        } else {
            Err(format!("{} has changed", path.display()))
        }
    }
}

fn read(path: &Path) -> Result<Transcript, String> {
    let file = path.metadata().map_err(|error| error.to_string())?;
    if !file.is_file() || file.len() > MAX_BYTES {
        return Err("not an OpenCode export: it is no regular file of up to 1 GB".into());
    }
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(format!("not an OpenCode export: it is not {} text", encoding.name()));
    }
    // serde's own message can quote the file, which may hold anything.
    let transcript: Transcript = serde_json::from_str(&text).map_err(|error| {
        let fault = match error.classify() {
            serde_json::error::Category::Eof => "it ends too early",
            serde_json::error::Category::Data => "its JSON is not a chat with its messages",
            _ => "it is not JSON",
        };
        format!(
            "not an OpenCode export: {fault} (line {}). Make one with `opencode export ID > FILE`, \
             or on 2.x `opencode session export ID > FILE`",
            error.line()
        )
    })?;
    if transcript.head.is_sanitized() {
        return Err(
            "exported with --sanitize, which removes every message's text; export it again without".into()
        );
    }
    Ok(transcript)
}
