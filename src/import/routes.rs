//! The chats that an import covers, each with its project, and the session ids that those will use.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::sources::agents::UNKNOWN_FOLDER;
use super::sources::opencode::transcript::Head;
use crate::context::ProjectContext;
use crate::identity::{Id, Project};
use crate::store::StoreError;
use crate::store::destinations::SessionTarget;
use crate::store::import::{self as stored, LocalChat};

#[derive(Clone)]
pub struct Route {
    pub head: Head,
    /// False when the store alone has the chat.
    pub is_in_history: bool,
    pub project: Project,
    /// Where the chat itself took place, which may be a worktree that has since been deleted.
    origin: Project,
    /// Known for what was captured live, and in some other agents' history.
    branches: Vec<Option<String>>,
}

impl Route {
    pub fn is_excluded(&self, context: &ProjectContext) -> bool {
        let settings = &context.settings;
        // It could be from any project.
        let is_in_doubt =
            self.project.directory() == Path::new(UNKNOWN_FOLDER) && !settings.exclude_paths.is_empty();
        is_in_doubt || self.project.is_excluded(settings) || self.origin.is_excluded(settings)
    }

    pub fn target(&self, context: &ProjectContext, branch: Option<String>) -> SessionTarget {
        context.target_in(&self.project, Some(&self.head.id), branch)
    }
}

pub fn is_same(project: &Project, other: &Project) -> bool {
    project.aliases().iter().any(|alias| other.aliases().contains(alias))
}

/// Oldest first.
pub fn select(
    current: &Project,
    heads: Vec<Head>,
    local: Vec<LocalChat>,
    only: Option<&Project>,
    period: &Range<i64>,
) -> Vec<Route> {
    let in_history = |head: Head| {
        let branches =
            if head.branches.is_empty() { vec![None] } else { head.branches.iter().cloned().collect() };
        (head.id.clone(), (head, true, branches))
    };
    let mut chats: HashMap<_, _> = heads.into_iter().map(in_history).collect();
    for LocalChat { id, parent, directory, worktree, branches, first_at, last_at } in local {
        let (directory, worktree) = (directory.into(), worktree.into());
        let head = Head {
            id: id.clone(),
            parent,
            directory,
            worktree,
            created_at: first_at,
            updated_at: last_at,
            ..Head::default()
        };
        chats.entry(id).or_insert((head, false, Vec::new())).2.extend(branches);
    }
    let mut projects = HashMap::<(PathBuf, PathBuf), Project>::new();
    let mut locate = |directory: &Path, worktree: &Path| {
        projects
            .entry((directory.into(), worktree.into()))
            .or_insert_with(|| current.locate_other(directory, worktree))
            .clone()
    };
    let mut routes = Vec::new();
    for (head, is_in_history, branches) in
        chats.into_values().filter(|(head, ..)| head.updated_at >= period.start)
    {
        let origin = locate(&head.directory, &head.worktree);
        let project = match (&head.main_checkout, head.directory.strip_prefix(&head.worktree)) {
            (Some(main), Ok(inside)) if !head.worktree.exists() => {
                locate(&main.components().chain(inside.components()).collect::<PathBuf>(), main)
            }
            _ => origin.clone(),
        };
        if only.is_none_or(|only| is_same(only, &project)) {
            routes.push(Route { head, is_in_history, project, origin, branches });
        }
    }
    routes.sort_by(|a, b| (a.head.created_at, &a.head.id).cmp(&(b.head.created_at, &b.head.id)));
    routes
}

/// The session ids that two projects could both want. A dry run and the import after it settle them
/// in the same order, so the first foretells the second.
pub struct Claims(HashMap<(PathBuf, Id), Id>);

impl Claims {
    /// The current project comes first, and then the most recently used, so that a project that is
    /// long gone does not take a living one's id.
    pub async fn settle(
        context: &ProjectContext,
        routes: &[Route],
        is_rehearsal: bool,
    ) -> Result<Self, StoreError> {
        let mut ranked: Vec<_> = routes.iter().filter(|route| !route.is_excluded(context)).collect();
        ranked.sort_by_cached_key(|route| {
            (
                !is_same(&route.project, &context.project),
                !route.project.path().exists(),
                -route.head.updated_at,
            )
        });
        let mut seen = HashSet::new();
        let targets: Vec<_> = (ranked.into_iter())
            .flat_map(|route| route.branches.iter().map(|branch| route.target(context, branch.clone())))
            .filter(|target| target.name.contested && seen.insert(key(target)))
            .collect();
        let keys: Vec<_> = targets.iter().map(key).collect();
        let resolved = context.store().write(move |db| stored::claim(db, &targets, is_rehearsal)).await?;
        Ok(Self(keys.into_iter().zip(resolved.into_iter().map(|resolved| resolved.session)).collect()))
    }

    pub fn session(&self, target: &SessionTarget) -> Id {
        self.0.get(&key(target)).unwrap_or(&target.name.id).clone()
    }
}

fn key(target: &SessionTarget) -> (PathBuf, Id) {
    (target.project.path().to_owned(), target.name.id.clone())
}
