//! The files under a path that may be history.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

const AGENT_HOMES: [&str; 3] = [".claude", ".codex", ".pi"];
const HISTORY_FOLDERS: [&str; 3] = ["projects", "sessions", "archived_sessions"];
/// What tells a copy of an agent's home from any other folder that has `projects` or `sessions`.
const HOME_FILES: [&str; 5] =
    ["history.jsonl", "session_index.jsonl", "auth.json", "config.toml", "settings.json"];
/// Claude Code keeps these among its chats.
const SIDE_FILES: [&str; 3] = ["custom-title.json", "sessions-index.json", ".meta.json"];
const SIDE_FOLDERS: [&str; 2] = ["tool-results", "memory"];

pub struct Candidate {
    pub path: PathBuf,
    /// An agent's home holds much that nobody meant to import.
    pub may_be_anything: bool,
}

/// In the order of their names. An error gives the path and the cause.
pub fn candidates(root: &Path) -> impl Iterator<Item = Result<Candidate, (PathBuf, String)>> {
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(|entry| entry.depth() == 0 || is_wanted(entry)).filter_map(|entry| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) => {
            let may_be_anything = entry.depth() > 0 && entry.path().parent().is_some_and(is_agent_home);
            Some(Ok(Candidate { path: entry.into_path(), may_be_anything }))
        }
        Err(error) => {
            let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
            Some(Err((error.path().unwrap_or(root).into(), cause)))
        }
    })
}

fn is_wanted(entry: &DirEntry) -> bool {
    let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
    let folder = path.parent().unwrap_or(path);
    // `.DS_Store` and `.git` are nobody's attempt at an export.
    if name.starts_with('.') {
        return AGENT_HOMES.contains(&&*name);
    }
    if entry.file_type().is_dir() {
        let is_beside_chats = || folder.ancestors().any(|above| above.ends_with("projects"));
        return HISTORY_FOLDERS.contains(&&*name)
            || !(is_agent_home(folder) || SIDE_FOLDERS.contains(&&*name) && is_beside_chats());
    }
    // Codex compresses by way of a temporary file, and the plain form is never the older one.
    match path.extension().and_then(OsStr::to_str) {
        Some("tmp") => false,
        Some("zst") => !path.with_extension("").exists(),
        _ if HOME_FILES.contains(&&*name) => !is_agent_home(folder),
        _ => !SIDE_FILES.iter().any(|end| name.ends_with(end)),
    }
}

fn is_agent_home(folder: &Path) -> bool {
    let has = |names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    has(&HISTORY_FOLDERS) && (has(&HOME_FILES) || AGENT_HOMES.iter().any(|home| folder.ends_with(home)))
}
