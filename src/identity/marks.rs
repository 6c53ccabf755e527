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
pub struct Stranger {
    pub repository: Option<String>,
    /// The end of its path that no other project of that machine has.
    pub tail: Option<PathBuf>,
    /// Set if nothing but its Honcho session is known.
    pub session: Option<String>,
}

/// A project of this machine, to compare strangers with.
pub struct Resident {
    pub repositories: Vec<String>,
    pub paths: Vec<PathBuf>,
    pub sessions: Vec<Id>,
}

impl Resident {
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
    pub fn is(&self, stranger: &Stranger, workspace: &Id) -> bool {
        match stranger {
            Stranger { repository: Some(theirs), .. } if !self.repositories.is_empty() => {
                self.repositories.contains(theirs)
            }
            Stranger { session: Some(session), .. } => {
                let is_label = |path: &PathBuf| names_folder(session, workspace, path);
                self.sessions.iter().any(|own| **own == **session) || self.paths.iter().any(is_label)
            }
            Stranger { tail, .. } => {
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
        let resident = |aliases: &[&str]| {
            Resident::with_aliases(&aliases.iter().map(ToString::to_string).collect::<Vec<_>>(), Vec::new())
        };
        let (clone, plain) = (resident(&["remote:a#", "path:/new/shop"]), resident(&["path:/new/shop"]));
        let stranger = |remote: Option<&str>, tail: &str| Stranger {
            repository: remote.map(short_hash),
            tail: Some(tail.into()),
            session: None,
        };
        let of_session = |session: &str| Stranger { session: Some(session.into()), ..Stranger::default() };
        for (case, resident, stranger, is_same) in [
            ("renamed", &clone, stranger(Some("remote:a#"), "store"), true),
            ("a namesake", &clone, stranger(Some("remote:b#"), "shop"), false),
            ("no remote here", &plain, stranger(Some("remote:b#"), "shop"), true),
            ("one of two namesakes", &plain, stranger(None, "old/shop"), false),
            ("its session", &plain, of_session("per-repo-team-shop-opencode"), true),
            ("another's session", &plain, of_session("per-repo-team-old-shop-opencode"), false),
        ] {
            assert_eq!(resident.is(&stranger, &Id::normalise("team")), is_same, "{case}");
        }
    }
}
