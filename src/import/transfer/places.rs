//! Which project here a message or a fact from elsewhere belongs to, and whether that one is wanted.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Result};

use crate::context::ProjectContext;
use crate::identity::{ForeignProject, Id, LocalProject, Project, ProjectMarks};
use crate::import::sources::agents::UNKNOWN_FOLDER;
use crate::memory::archive;
use crate::store::foreign_projects;

/// Sessions that begin so say nothing of their project.
const PLACELESS: [&str; 3] = ["global-", "per-session-", "chat-instance-"];

#[derive(Clone)]
pub struct Place {
    pub project: i64,
    pub folder: String,
    /// For the user.
    pub title: String,
    pub is_excluded: bool,
    pub is_selected: bool,
}

pub struct Places {
    /// An export's projects by their keys, each with its path and the end that only it has.
    listed: HashMap<String, (archive::Project, Option<(PathBuf, PathBuf)>)>,
    /// The excluded folders, and those directly in them.
    excluded: Vec<LocalProject>,
    only: Option<LocalProject>,
}

impl Places {
    pub fn new(context: &ProjectContext, projects: &[archive::Project], only: Option<&Project>) -> Self {
        let local = |project: &Project| {
            LocalProject::of(project, &context.target_in(project, None, project.branch()).name.id)
        };
        let folders = context.settings.exclude_paths.iter().flat_map(|folder| {
            let inside = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            inside.filter(|path| path.join(".git").exists()).chain([folder.clone()])
        });
        let excluded = folders.map(|folder| context.project.locate_other(&folder, &folder));
        // An excluded subfolder does not stand for its whole repository.
        let excluded = excluded.filter(|project| {
            context.project.locate_other(project.path(), project.path()).is_excluded(&context.settings)
        });
        let env = context.services.config.env();
        let path_of = |project: &archive::Project| {
            project.path.as_ref().map(|path| Path::new("/").join(env.expand_home(&path.replace('\\', "/"))))
        };
        let paths: Vec<_> = projects.iter().filter_map(path_of).collect();
        let listed = projects.iter().map(|project| {
            let place =
                path_of(project).map(|path| (own_tail(&path, &paths), path)).map(|(tail, path)| (path, tail));
            (project.marks.key.clone(), (project.clone(), place))
        });
        Self {
            listed: listed.collect(),
            excluded: excluded.map(|project| local(&project)).collect(),
            only: only.map(local),
        }
    }

    /// Without `marks`, the session has to tell.
    pub fn find_or_create(
        &self,
        db: &Connection,
        context: &ProjectContext,
        marks: Option<&ProjectMarks>,
        session: &str,
    ) -> Result<Place> {
        let workspace = &context.peers.workspace;
        let is_telling = !PLACELESS.iter().any(|strategy| session.starts_with(strategy));
        let key = marks.map_or(if is_telling { session } else { "unknown" }, |marks| &marks.key);
        let (listed, place) =
            self.listed.get(key).map_or((None, None), |(project, place)| (Some(project), place.as_ref()));
        let name = marks.and_then(|marks| marks.name.as_deref());
        // A project whose session has its key as a suffix had a namesake.
        let by_name = name.filter(|_| !session.ends_with(key)).map(PathBuf::from);
        let foreign = ForeignProject {
            repository: marks.and_then(|marks| marks.repository.clone()),
            tail: place.map(|(_, tail)| tail.clone()).or(by_name),
            // An export has the key of a project that was itself known only by its session.
            session: (is_telling && key == session).then(|| session.into()),
        };
        let path = place.map(|(path, _)| path.as_path());
        let shown_name = name.map(|name| context.redactor.text(name));
        // A conclusion's text gives only a name, which the project's messages may have tied to a remote.
        let named = name.filter(|name| marks == Some(&archive::project_named(name)));
        let project = match named.map(|name| foreign_projects::by_name(db, name)).transpose()?.flatten() {
            Some(project) => project,
            None => {
                foreign_projects::find_or_create(db, (key, shown_name.as_ref()), &foreign, path, workspace)?
            }
        };
        for session in
            listed.iter().flat_map(|project| &project.sessions).filter_map(|session| Id::parse(session))
        {
            foreign_projects::claim_session(db, project, &session)?;
        }
        let folder = foreign_projects::describe(db, project)?.path;
        let is_excluded =
            |folder: &Path| context.project.locate_other(folder, folder).is_excluded(&context.settings);
        let is_it = |own: &LocalProject| {
            own.is(&foreign, workspace)
                || own.paths.iter().any(|own| Some(&**own) == folder.as_deref().map(Path::new))
        };
        Ok(Place {
            project,
            title: folder.as_deref().or(name).unwrap_or(key).into(),
            is_excluded: folder.iter().map(Path::new).chain(path).any(is_excluded)
                || self.excluded.iter().any(is_it),
            is_selected: self.only.as_ref().is_none_or(is_it),
            folder: folder.unwrap_or_else(|| UNKNOWN_FOLDER.into()),
        })
    }

    pub fn is_narrowed(&self) -> bool {
        self.only.is_some()
    }
}

/// The shortest end of `path` that none of the other `paths` has.
fn own_tail(path: &Path, paths: &[PathBuf]) -> PathBuf {
    let tails = path.ancestors().skip(1).filter_map(|above| path.strip_prefix(above).ok());
    let mut own = tails.filter(|tail| paths.iter().all(|other| other == path || !other.ends_with(tail)));
    own.next().unwrap_or(path).into()
}
