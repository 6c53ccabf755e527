//! Which projects a conclusion may have come from. Honcho knows only its session.

use std::collections::HashMap;
use std::path::Path;

use super::routes::Route;
use crate::config::SessionStrategy;
use crate::identity::{Id, Project};
use crate::scope::Scope;
use crate::store::{StoreError, history};

pub struct Sources(HashMap<Id, Vec<Project>>);

impl Sources {
    /// From where the store has written, and where history's chats and the excluded folders would.
    pub async fn gather(scope: &Scope, routes: &[Route]) -> Result<Self, StoreError> {
        let mut sources = HashMap::<_, Vec<_>>::new();
        // One session for every project tells nothing.
        if scope.settings.session_strategy == SessionStrategy::Global {
            return Ok(Self(sources));
        }
        let folders = scope.settings.exclude_paths.iter().map(|folder| Project::locate(folder, folder));
        let addresses: Vec<_> = (routes.iter().map(|route| route.address(scope, None)))
            .chain(folders.map(|project| scope.address_in(&project, None, project.branch())))
            .collect();
        let wall = scope.wall.clone();
        let read = scope.store().read(move |db| {
            let planned = addresses.iter().map(|at| Ok((at.find(db)?.session, at.project.clone())));
            Ok((history::session_places(db, wall.find(db)?)?, planned.collect::<rusqlite::Result<Vec<_>>>()?))
        });
        let (written, planned) = read.await?;
        let written = written.into_iter().map(|(session, directory, worktree)| {
            (session, Project::locate(Path::new(&directory), Path::new(&worktree)))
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
