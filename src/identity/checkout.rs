//! What a git checkout says about itself. Git is never run: a few of its files are read.

use std::fs;
use std::path::{Component, Path, PathBuf};

#[derive(Clone)]
pub struct Checkout {
    pub top: PathBuf,
    /// Holds this checkout's `HEAD`.
    git_dir: PathBuf,
    /// Holds the config and the branches that all worktrees share.
    common_dir: PathBuf,
}

/// Resolves symlinks as far as `path` exists, and keeps the rest.
pub fn real_path(path: &Path) -> PathBuf {
    let existing = |base: &Path| Some((dunce::canonicalize(base).ok()?, path.strip_prefix(base).ok()?));
    let (mut real, rest) = path.ancestors().find_map(existing).unwrap_or((PathBuf::new(), path));
    for part in rest.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
    }
    real
}

fn read(path: &Path) -> Option<String> {
    fs::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned())
}

impl Checkout {
    /// The checkout whose `.git` is in `top` itself.
    pub fn at(top: &Path) -> Option<Self> {
        let entry = top.join(".git");
        let git_dir = if entry.is_dir() {
            entry
        } else {
            real_path(&top.join(read(&entry)?.strip_prefix("gitdir:")?.trim()))
        };
        // A linked worktree's folder is `<common>/worktrees/<name>`, even after git has pruned it.
        let common_dir =
            (git_dir.parent().filter(|parent| parent.ends_with("worktrees")).and_then(Path::parent))
                .filter(|common| !common.ends_with("modules") || common.join("HEAD").exists());
        Some(Self { top: top.into(), common_dir: common_dir.unwrap_or(&git_dir).into(), git_dir })
    }

    /// Where `path`, which is inside this checkout, is in the main one.
    pub fn in_main(&self, path: &Path) -> PathBuf {
        match (self.main(), path.strip_prefix(&self.top)) {
            (Some(main), Ok(inside)) => main.components().chain(inside.components()).collect(),
            _ => path.into(),
        }
    }

    /// The main checkout of a linked worktree. For a bare repository, the repository stands in.
    pub fn main(&self) -> Option<PathBuf> {
        let common = Some(&self.common_dir).filter(|common| **common != self.git_dir)?;
        if let Some((_, worktree)) = self.config("core", "worktree").pop() {
            return Some(real_path(&common.join(worktree)));
        }
        let is_hidden = common.file_name()?.to_string_lossy().starts_with('.');
        Some(if is_hidden { common.parent()?.into() } else { common.clone() })
    }

    /// `None` while `HEAD` is detached.
    pub fn branch(&self) -> Option<String> {
        Some(read(&self.git_dir.join("HEAD"))?.strip_prefix("ref: refs/heads/")?.to_owned())
    }

    /// The URL of `origin`, or else of the first remote.
    pub fn remote(&self) -> Option<String> {
        self.config("remote", "url").into_iter().min_by_key(|(name, _)| name != "origin").map(|(_, url)| url)
    }

    /// The files of ignore rules that are no part of the checkout, weakest first.
    pub fn exclude_files(&self, home: Option<&Path>) -> Vec<PathBuf> {
        let own = home.map(|home| {
            let configs =
                [self.common_dir.join("config"), home.join(".gitconfig"), home.join(".config/git/config")];
            let named = configs.iter().find_map(|file| config_values(file, "core", "excludesFile").pop());
            named.map_or_else(
                || home.join(".config/git/ignore"),
                |(_, path)| {
                    path.strip_prefix("~/").map_or_else(|| self.top.join(&path), |rest| home.join(rest))
                },
            )
        });
        own.into_iter().chain([self.common_dir.join("info/exclude")]).collect()
    }

    fn config(&self, section: &str, key: &str) -> Vec<(String, String)> {
        config_values(&self.common_dir.join("config"), section, key)
    }
}

/// Each value of `key` under `[section "name"]`, with that name.
fn config_values(file: &Path, section: &str, key: &str) -> Vec<(String, String)> {
    let (mut values, mut name) = (Vec::new(), None);
    for line in read(file).unwrap_or_default().lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            let mut words = header.split([' ', '"', ']']).filter(|word| !word.is_empty());
            let is_wanted = words.next().is_some_and(|word| word.eq_ignore_ascii_case(section));
            name = is_wanted.then(|| words.next().unwrap_or_default().to_owned());
        } else if let (Some(name), Some((found, value))) = (&name, line.split_once('='))
            && found.trim().eq_ignore_ascii_case(key)
        {
            let value = value.trim();
            let value = match value.strip_prefix('"') {
                Some(quoted) => quoted.split('"').next(),
                None => value.split(['#', ';']).next(),
            };
            values.push((name.clone(), value.unwrap_or_default().trim().replace(r"\\", r"\")));
        }
    }
    values
}
