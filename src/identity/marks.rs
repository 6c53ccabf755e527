//! How a project is known on another machine, where its path and its files' identities mean nothing.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Id, Project, short_hash};

/// What travels with a message or a fact. It gives away no path and no address.
#[derive(Serialize, Deserialize, Clone, PartialEq, Eq, Hash, Default)]
pub struct ProjectMarks {
    /// Tells it from the other projects of the machine where it was first seen.
    pub key: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A hash of its git remote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
}

/// A project of another machine, as far as it is known.
#[derive(Clone, Default)]
pub struct ForeignProject {
    pub repository: Option<String>,
    /// The end of its path that no other project of that machine has.
    pub tail: Option<PathBuf>,
    /// Set if nothing but its Honcho session is known.
    pub session: Option<String>,
}

/// A project of this machine, to compare foreign ones with.
pub struct LocalProject {
    pub repositories: Vec<String>,
    pub paths: Vec<PathBuf>,
    pub sessions: Vec<Id>,
}

impl LocalProject {
    pub fn with_aliases(aliases: &[String], sessions: Vec<Id>) -> Self {
        let repositories = aliases.iter().filter(|alias| alias.starts_with("remote:"));
        Self {
            repositories: repositories.map(|alias| short_hash(alias)).collect(),
            paths: aliases.iter().filter_map(|alias| alias.strip_prefix("path:")).map(Into::into).collect(),
            sessions,
        }
    }

    pub fn of(project: &Project, session: &Id) -> Self {
        let suffixed = Id::normalise(&format!("{session}-{}", project.suffix()));
        Self::with_aliases(project.aliases(), vec![session.clone(), suffixed])
    }

    /// Where both have a remote, that decides. Otherwise the folder's name has to.
    pub fn is(&self, foreign: &ForeignProject, workspace: &Id) -> bool {
        match foreign {
            ForeignProject { repository: Some(theirs), .. } if !self.repositories.is_empty() => {
                self.repositories.contains(theirs)
            }
            ForeignProject { session: Some(session), .. } => {
                let is_label = |path: &PathBuf| names_folder(session, workspace, path);
                self.sessions.iter().any(|own| **own == **session) || self.paths.iter().any(is_label)
            }
            ForeignProject { tail, .. } => {
                tail.iter().any(|tail| self.paths.iter().any(|path| path.ends_with(tail)))
            }
        }
    }
}

/// Whether a session of the default agent has this folder's name as its label.
pub fn names_folder(session: &str, workspace: &Id, folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    // Every name with no Latin letter or digit gives the same label.
    name.contains(|c: char| c.is_ascii_alphanumeric())
        && session.ends_with(&format!("-{workspace}-{}-opencode", Id::normalise(&name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_outranks_a_name() {
        let local = |aliases: &[&str]| {
            LocalProject::with_aliases(
                &aliases.iter().map(ToString::to_string).collect::<Vec<_>>(),
                Vec::new(),
            )
        };
        let (clone, plain) = (local(&["remote:a#", "path:/new/shop"]), local(&["path:/new/shop"]));
        let foreign = |remote: Option<&str>, tail: &str| ForeignProject {
            repository: remote.map(short_hash),
            tail: Some(tail.into()),
            session: None,
        };
        let of_session =
            |session: &str| ForeignProject { session: Some(session.into()), ..ForeignProject::default() };
        for (case, local, foreign, is_same) in [
            ("renamed", &clone, foreign(Some("remote:a#"), "store"), true),
            ("a namesake", &clone, foreign(Some("remote:b#"), "shop"), false),
            ("no remote here", &plain, foreign(Some("remote:b#"), "shop"), true),
            ("one of two namesakes", &plain, foreign(None, "old/shop"), false),
            ("its session", &plain, of_session("per-repo-team-shop-opencode"), true),
            ("another's session", &plain, of_session("per-repo-team-old-shop-opencode"), false),
        ] {
            assert_eq!(local.is(&foreign, &Id::normalise("team")), is_same, "{case}");
        }
    }
}
