//! The conclusions that import carries: those saved while local only, and on request those that a
//! switch of `observationMode` left in the other collection.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use super::routes::{self, Route};
use super::sources::Sources;
use super::survey::patiently;
use crate::clock;
use crate::config::ObservationMode;
use crate::honcho::wire::{Conclusion, Pair};
use crate::honcho::{HonchoError, PAGE};
use crate::identity::{Id, Project};
use crate::memory::Result;
use crate::redact::Redacted;
use crate::scope::Scope;
use crate::store::forgotten::Forgotten;
use crate::store::places::{Address, Wall};
use crate::store::{State, conclusions, history};
use crate::text::fold::fold;

pub struct Local {
    row: i64,
    content: Redacted,
    address: Option<Address>,
}

pub struct LeftBehind {
    content: Redacted,
    created_at: i64,
    session: Option<Id>,
}

/// `projects` are those that a conclusion may be from, if any is known.
fn is_wanted(scope: &Scope, only: Option<&Project>, projects: &[Project]) -> bool {
    !projects.iter().any(|project| project.is_excluded(&scope.settings))
        && only.is_none_or(|only| projects.iter().any(|project| routes::is_same(only, project)))
}

fn project_at(directory: &str) -> Project {
    Project::locate(Path::new(directory), Path::new(directory))
}

/// Asked before any message is re-routed, since those say which chat and branch a session was.
pub async fn local(scope: &Scope, only: Option<&Project>, period: &Range<i64>) -> Result<Vec<Local>> {
    if scope.honcho.is_none() {
        return Ok(Vec::new());
    }
    let wall = scope.wall.clone();
    let saved = scope.store().read(move |db| history::local_conclusions(db, wall.find(db)?)).await?;
    let wanted = saved.into_iter().filter(|saved| period.contains(&saved.created_at)).filter_map(|saved| {
        let project = saved.directory.as_deref().map(project_at);
        is_wanted(scope, only, project.as_slice()).then(|| Local {
            row: saved.row,
            content: scope.redactor.text(&saved.content),
            address: project.map(|project| scope.address_in(&project, saved.chat.as_deref(), saved.branch)),
        })
    });
    Ok(wanted.collect())
}

pub fn other_mode(scope: &Scope) -> ObservationMode {
    match scope.peers.mode {
        ObservationMode::Unified => ObservationMode::Directional,
        ObservationMode::Directional => ObservationMode::Unified,
    }
}

/// What the other mode's collection has, here or in Honcho, and this mode's lacks. Oldest first.
pub async fn left_behind(
    scope: &Scope,
    routes: &[Route],
    only: Option<&Project>,
    period: &Range<i64>,
) -> Result<Vec<LeftBehind>> {
    if !scope.settings.observation_mode_stamped {
        return Ok(Vec::new());
    }
    let (peers, wall) = (&scope.peers, scope.wall.clone());
    let other = Wall { observer: wall.observer.is_none().then(|| peers.agent.clone()), ..wall.clone() };
    let pair = Pair { observer: other.observer.as_ref().unwrap_or(&peers.user), observed: &peers.user };
    // Writing to another tool's session would enrol our agent in it.
    let is_ours = |session: &Id| {
        session.contains(&format!("-{}-", peers.workspace)) && session.contains(&format!("-{}", peers.agent))
    };
    let mut found = Vec::new();
    list(scope, pair, |conclusion| {
        found.push(LeftBehind {
            content: scope.redactor.text(&conclusion.content),
            created_at: clock::parse(&conclusion.created_at).unwrap_or_default(),
            session: conclusion.session_id.as_deref().and_then(Id::parse),
        });
    })
    .await?;
    let read = scope.store().read(move |db| {
        let saved = |wall| conclusions::newest(db, wall, false, u32::MAX);
        Ok((saved(&wall)?, saved(&other)?, Forgotten::anywhere(db)?))
    });
    let (here, there, forgotten) = read.await?;
    let directories: HashMap<_, _> =
        there.iter().filter_map(|saved| Some((fold(&saved.content), saved.directory.clone()?))).collect();
    let unsent = there.into_iter().filter(|saved| saved.state != State::Delivered);
    found.extend(unsent.map(|saved| LeftBehind {
        content: scope.redactor.text(&saved.content),
        created_at: saved.created_at,
        session: None,
    }));
    let mut known: HashSet<_> = here.iter().map(|saved| fold(&saved.content)).collect();
    if !found.is_empty() {
        let sources = Sources::gather(scope, routes).await?;
        found.retain(|left| {
            let saved_in = directories.get(&fold(&left.content)).map(|directory| [project_at(directory)]);
            let projects = saved_in.as_ref().map_or(sources.of(left.session.as_ref()), |one| one);
            period.contains(&left.created_at) && is_wanted(scope, only, projects)
        });
        for left in &mut found {
            left.session.take_if(|session| !is_ours(session));
        }
        list(scope, scope.about_user(), |conclusion| {
            known.insert(fold(&scope.redactor.text(&conclusion.content)));
        })
        .await?;
    }
    found.sort_by_key(|conclusion| conclusion.created_at);
    found.retain(|left| {
        !left.content.trim().is_empty()
            && !forgotten.is_in(&left.content)
            && known.insert(fold(&left.content))
    });
    Ok(found)
}

async fn list(
    scope: &Scope,
    pair: Pair<'_>,
    mut each: impl FnMut(Conclusion),
) -> std::result::Result<(), HonchoError> {
    let Some(honcho) = &scope.honcho else { return Ok(()) };
    for number in 1.. {
        let page = patiently(scope.services.pace, || honcho.list_conclusions(pair, PAGE, number)).await?;
        page.items.into_iter().for_each(&mut each);
        if number >= page.pages {
            break;
        }
    }
    Ok(())
}

impl Local {
    /// Returns its row.
    pub fn queue(&self, db: &rusqlite::Connection) -> rusqlite::Result<i64> {
        let place = self.address.as_ref().map(|address| address.enter(db)).transpose()?;
        history::queue_conclusion(db, self.row, &self.content, place.as_ref().map(|place| &place.session))?;
        Ok(self.row)
    }
}

impl LeftBehind {
    /// Returns its copy's row.
    pub fn queue(&self, db: &rusqlite::Connection, wall: &Wall) -> rusqlite::Result<i64> {
        history::copy_conclusion(db, wall, &self.content, self.created_at, self.session.as_ref())
    }
}
