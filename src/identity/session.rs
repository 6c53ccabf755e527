//! The Honcho session that a chat belongs in: `<strategy>-<workspace>-<label>-<agent>`.

use std::path::Path;

use super::checkout::real_path;
use super::{Id, Peers, Project};
use crate::config::{SessionStrategy, Settings};

#[derive(Debug, Clone)]
pub struct SessionName {
    pub id: Id,
    /// Whether another project could come to the same id by chance.
    pub contested: bool,
}

impl SessionName {
    pub fn new(
        settings: &Settings,
        peers: &Peers,
        project: &Project,
        chat: Option<&str>,
        branch: Option<&str>,
    ) -> Self {
        if let Some(name) = chosen_name(settings, project) {
            return Self { id: Id::chosen(name), contested: false };
        }
        // A linked worktree goes by the name of its main checkout.
        let main = project.checkout().and_then(|checkout| checkout.main());
        let name = main.map_or_else(
            || last_part(project.root()),
            |main| last_part(&main).trim_end_matches(".git").into(),
        );
        let place = Place { directory: project.directory(), root: project.root(), name };
        let strategy = settings.session_strategy;
        Self {
            id: place.id(strategy, peers, chat, branch),
            contested: matches!(
                strategy,
                SessionStrategy::PerDirectory | SessionStrategy::PerRepo | SessionStrategy::GitBranch
            ),
        }
    }

    /// The id for a project that was not the first to use this one.
    pub fn with_suffix(&self, suffix: &str) -> Id {
        Id::normalise(&format!("{}-{suffix}", self.id))
    }
}

/// The directory's entry in `sessions`. Where subfolders share a session, the project's entry serves them too.
fn chosen_name<'a>(settings: &'a Settings, project: &Project) -> Option<&'a str> {
    let entries = || settings.sessions.iter();
    let shares = settings.session_strategy != SessionStrategy::PerDirectory;
    let of_project = || entries().find(|(folder, _)| shares && real_path(folder) == project.path());
    entries().find(|(folder, _)| project.is_at(folder)).or_else(of_project).map(|(_, name)| name.as_str())
}

fn last_part(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

struct Place<'a> {
    directory: &'a Path,
    root: &'a Path,
    name: String,
}

impl Place<'_> {
    fn id(&self, strategy: SessionStrategy, peers: &Peers, chat: Option<&str>, branch: Option<&str>) -> Id {
        let in_root = self.directory_label();
        let label = Id::normalise(match strategy {
            SessionStrategy::PerDirectory => &in_root,
            SessionStrategy::PerRepo => &self.name,
            SessionStrategy::GitBranch => branch.unwrap_or(&self.name),
            SessionStrategy::PerSession | SessionStrategy::ChatInstance => chat.unwrap_or("unknown-session"),
            SessionStrategy::Global => "global",
        });
        Id::normalise(&format!("{strategy}:{}:{label}:{}", peers.workspace, peers.agent))
    }

    fn directory_label(&self) -> String {
        let parts =
            |inside: &Path| inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("-");
        match self.directory.strip_prefix(self.root).map(parts) {
            Ok(inside) if inside.is_empty() => self.name.clone(),
            // The incumbent takes a folder such as `..data` for a way out of the root.
            Ok(inside) if !inside.starts_with("..") => inside,
            _ => last_part(self.directory),
        }
    }
}
