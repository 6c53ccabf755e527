//! Which projects a conclusion may have come from. Honcho knows only its session.

use std::collections::HashMap;
use std::path::Path;

use super::routes::Route;
use crate::config::SessionStrategy;
use crate::context::ProjectContext;
use crate::identity::{Id, Project};
use crate::store::{StoreError, import as stored};

pub struct ConclusionProjects(HashMap<Id, Vec<Project>>);

impl ConclusionProjects {
    /// From where the store has written, and where history's chats and the excluded folders would.
    pub async fn gather(context: &ProjectContext, routes: &[Route]) -> Result<Self, StoreError> {
        let mut sources = HashMap::<_, Vec<_>>::new();
        // One session for every project tells nothing.
        if context.settings.session_strategy == SessionStrategy::Global {
            return Ok(Self(sources));
        }
        let folders =
            context.settings.exclude_paths.iter().map(|folder| context.project.locate_other(folder, folder));
        let targets: Vec<_> = (routes.iter().map(|route| route.target(context, None)))
            .chain(folders.map(|project| context.target_in(&project, None, project.branch())))
            .collect();
        let destination = context.destination.clone();
        let read = context.store().read(move |db| {
            let planned = targets.iter().map(|at| Ok((at.find(db)?.session, at.project.clone())));
            Ok((
                stored::session_places(db, destination.find(db)?)?,
                planned.collect::<rusqlite::Result<Vec<_>>>()?,
            ))
        });
        let (written, planned) = read.await?;
        let written = written.into_iter().map(|(session, directory, worktree)| {
            (session, context.project.locate_other(Path::new(&directory), Path::new(&worktree)))
        });
        for (session, project) in written.chain(planned) {
            sources.entry(session).or_default().push(project);
        }
        Ok(Self(sources))
    }

    pub fn of(&self, session: Option<&Id>) -> &[Project] {
        session.and_then(|session| self.0.get(session)).map_or(&[], Vec::as_slice)
    }
}
