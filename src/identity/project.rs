//! Which project a directory belongs to, and the marks by which it is known again after a move.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checkout::{Checkout, real_path};
use super::id::short_hash;
use super::ignored::is_ignored;
use super::remote;
use crate::config::Settings;

#[derive(Clone)]
pub struct Project(Arc<Located>);

struct Located {
    home: Option<PathBuf>,
    directory: PathBuf,
    worktree: PathBuf,
    root: PathBuf,
    path: PathBuf,
    /// The directory as given, with symlinks resolved, and as it is in the main checkout.
    spellings: Vec<PathBuf>,
    aliases: Vec<String>,
    enclosing_alias: Option<String>,
    suffix: String,
}

fn marked_root(start: &Path) -> Option<&Path> {
    start.ancestors().find(|folder| folder.join(".git").exists() || folder.join(".opencode").exists())
}

impl Project {
    /// `worktree` is what the host reports. Neither folder has to exist any more.
    pub fn locate(directory: &Path, worktree: &Path) -> Self {
        Self::locate_under(std::env::home_dir().as_deref(), directory, worktree)
    }

    /// The project of another directory of the same user.
    pub fn locate_other(&self, directory: &Path, worktree: &Path) -> Self {
        Self::locate_under(self.0.home.as_deref(), directory, worktree)
    }

    pub fn locate_under(home: Option<&Path>, directory: &Path, worktree: &Path) -> Self {
        let worktree = if worktree.as_os_str().is_empty() { directory } else { worktree };
        let marked = marked_root(directory).or_else(|| marked_root(worktree));
        let root = marked.unwrap_or(worktree);
        let (real_directory, real_root) = (real_path(directory), real_path(root));

        let real_home = home.map(real_path);

        let checkout = real_root.ancestors().find_map(Checkout::at);
        let enclosing =
            checkout.as_ref().map_or_else(|| real_root.clone(), |checkout| checkout.in_main(&real_root));
        // Unrelated folders would all be one project: those under dotfiles kept in git, for one.
        let holds_home = real_home.as_ref().is_some_and(|home| {
            *home == real_root || home.starts_with(&real_root) && real_directory.starts_with(home)
        });
        let disowns = |checkout| {
            let ignores = |folder| is_ignored(checkout, folder, real_home.as_deref());
            ignores(&real_directory) && !ignores(&real_root)
        };
        let stands_alone = real_directory != real_root
            && (holds_home || checkout.as_ref().map_or_else(|| real_root.parent().is_none(), disowns));
        let enclosing_alias =
            (stands_alone && checkout.is_some()).then(|| format!("path:{}", enclosing.display()));
        let path = match &checkout {
            _ if !stands_alone => enclosing,
            Some(checkout) => checkout.in_main(&real_directory),
            None => real_directory.clone(),
        };
        let by_remote = checkout.filter(|_| !stands_alone).and_then(|checkout| {
            let remote = remote::normalise(&checkout.remote()?, &checkout.in_main(&checkout.top))?;
            let inside = real_root.strip_prefix(&checkout.top).ok()?.to_string_lossy().replace('\\', "/");
            Some(format!("remote:{remote}#{inside}"))
        });
        let by_path = format!("path:{}", path.display());
        let suffix = short_hash(by_remote.as_ref().unwrap_or(&by_path));
        // A path comes last, because another project may since have been moved there.
        let aliases = [by_remote, file_identity(&path), Some(by_path)].into_iter().flatten().collect();

        let checkouts = real_directory.ancestors().filter_map(Checkout::at);
        let mut spellings = vec![directory.into(), real_directory.clone()];
        spellings.extend(checkouts.map(|checkout| checkout.in_main(&real_directory)));
        spellings.dedup();

        Self(Arc::new(Located {
            home: home.map(Into::into),
            directory: directory.into(),
            worktree: worktree.into(),
            root: root.into(),
            path,
            spellings,
            aliases,
            enclosing_alias,
            suffix,
        }))
    }

    pub fn directory(&self) -> &Path {
        &self.0.directory
    }

    pub fn worktree(&self) -> &Path {
        &self.0.worktree
    }

    /// The top of the checkout in use, or else the project's folder.
    pub fn top(&self) -> PathBuf {
        self.checkout().map_or_else(|| self.root().to_owned(), |checkout| checkout.top)
    }

    /// A file's path from [`Self::top`], with forward slashes. A relative one starts at the directory in
    /// use, unless it is only found from the top.
    pub fn relative(&self, file: &Path) -> String {
        let (here, there) = (self.directory().join(file), self.top().join(file));
        let whole = if !here.exists() && there.exists() { there } else { here };
        let whole = super::real_path(&whole);
        whole
            .strip_prefix(super::real_path(&self.top()))
            .unwrap_or(&whole)
            .to_string_lossy()
            .replace('\\', "/")
    }

    /// The nearest folder with `.git` or `.opencode`. Session labels are relative to it.
    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// The folder that stands for the whole project: what to put in `excludePaths`.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Read afresh. `None` outside git and on a detached `HEAD`.
    pub fn branch(&self) -> Option<String> {
        self.checkout()?.branch()
    }

    /// Strongest first. Two projects that share one are the same project.
    pub fn aliases(&self) -> &[String] {
        &self.0.aliases
    }

    /// Of the repository around a folder that is a project of its own.
    pub fn enclosing_alias(&self) -> Option<&str> {
        self.0.enclosing_alias.as_deref()
    }

    /// What sets this project's session apart when another project has its id.
    pub fn suffix(&self) -> String {
        self.0.suffix.clone()
    }

    pub fn is_excluded(&self, settings: &Settings) -> bool {
        !self.excluded_by(settings).is_empty()
    }

    /// The entries of `excludePaths` that cover this directory.
    pub fn excluded_by<'a>(&self, settings: &'a Settings) -> Vec<&'a Path> {
        // Once a worktree is deleted, only what the host reported ties it to its project.
        let places = || self.0.spellings.iter().chain([&self.0.path, &self.0.worktree]);
        let covers = |folder: &&Path| {
            let real = real_path(folder);
            places().any(|place| place.starts_with(folder) || place.starts_with(&real))
        };
        settings.exclude_paths.iter().map(PathBuf::as_path).filter(covers).collect()
    }

    pub(super) fn is_at(&self, folder: &Path) -> bool {
        self.0.spellings.contains(&real_path(folder))
    }

    pub(super) fn checkout(&self) -> Option<Checkout> {
        Checkout::at(self.root())
    }
}

/// Survives a move within one disk. Without the birth time, a reused inode would pass for the old folder.
#[cfg(unix)]
fn file_identity(path: &Path) -> Option<String> {
    use std::os::unix::fs::MetadataExt;

    let folder = path.metadata().ok()?;
    let born =
        folder.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok().filter(|born| !born.is_zero())?;
    Some(format!("file:{}:{}:{}", folder.dev(), folder.ino(), born.as_nanos()))
}

#[cfg(not(unix))]
fn file_identity(_: &Path) -> Option<String> {
    None
}
