//! The conclusions that import carries: those saved while local only, and on request those that a
//! switch of `observationMode` left in the other collection.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use super::conclusion_projects::ConclusionProjects;
use super::remote_copies::patiently;
use super::routes::{self, Route};
use crate::clock;
use crate::config::ObservationMode;
use crate::context::ProjectContext;
use crate::fact::{Fact, Scope, unqualified};
use crate::forget::{Screen, Source};
use crate::honcho::wire::{Conclusion, Pair};
use crate::honcho::{Bookmark, HonchoError};
use crate::identity::{Id, Project};
use crate::memory::Result;
use crate::redact::Redacted;
use crate::store::destinations::Destination;
use crate::store::{State, facts, import as stored};
use crate::text::fold::fold;

pub struct Local {
    row: i64,
    content: Redacted,
}

pub struct LeftBehind {
    /// As Honcho has it, so a project's fact names its project.
    content: Redacted,
    /// The same fact as it is stored in the other mode, if it is.
    stored: Option<Fact>,
    created_at: i64,
    session: Option<Id>,
}

/// `projects` are those that a conclusion may be from, if any is known.
fn is_wanted(context: &ProjectContext, only: Option<&Project>, projects: &[Project]) -> bool {
    !projects.iter().any(|project| project.is_excluded(&context.settings))
        && only.is_none_or(|only| projects.iter().any(|project| routes::is_same(only, project)))
}

fn project_at(context: &ProjectContext, directory: &str) -> Project {
    context.project.locate_other(Path::new(directory), Path::new(directory))
}

pub async fn local(
    context: &ProjectContext,
    only: Option<&Project>,
    period: &Range<i64>,
) -> Result<Vec<Local>> {
    if context.honcho.is_none() {
        return Ok(Vec::new());
    }
    let destination = context.destination.clone();
    let saved = context.store().read(move |db| stored::local_conclusions(db, destination.find(db)?)).await?;
    let wanted = saved.into_iter().filter(|saved| period.contains(&saved.created_at)).filter_map(|saved| {
        let project = saved.directory.as_deref().map(|directory| project_at(context, directory));
        is_wanted(context, only, project.as_slice())
            .then(|| Local { row: saved.row, content: context.redactor.text(&saved.content) })
    });
    Ok(wanted.collect())
}

pub fn other_mode(context: &ProjectContext) -> ObservationMode {
    match context.peers.mode {
        ObservationMode::Unified => ObservationMode::Directional,
        ObservationMode::Directional => ObservationMode::Unified,
    }
}

/// What the other mode's collection has, here or in Honcho, and this mode's lacks. Oldest first.
pub async fn left_behind(
    context: &ProjectContext,
    routes: &[Route],
    only: Option<&Project>,
    period: &Range<i64>,
) -> Result<Vec<LeftBehind>> {
    if !context.settings.observation_mode_stamped {
        return Ok(Vec::new());
    }
    let (peers, destination) = (&context.peers, context.destination.clone());
    let other = Destination {
        observer: destination.observer.is_none().then(|| peers.agent.clone()),
        ..destination.clone()
    };
    let pair = Pair { observer: other.observer.as_ref().unwrap_or(&peers.user), observed: &peers.user };
    let mut found = Vec::new();
    list(context, pair, |conclusion| {
        found.push(LeftBehind {
            content: context.redactor.text(&conclusion.content),
            stored: None,
            created_at: clock::parse(&conclusion.created_at).unwrap_or_default(),
            session: conclusion.session_id.as_deref().and_then(Id::parse),
        });
    })
    .await?;
    let read = context.store().read(move |db| {
        let saved = |destination| facts::newest(db, destination, facts::Filter::default(), u32::MAX);
        Ok((saved(&destination)?, saved(&other)?, Screen::load(db)?))
    });
    let (here, there, screen) = read.await?;
    let directories: HashMap<_, _> = there
        .iter()
        .filter_map(|saved| Some((fold(&saved.remote_text()), saved.directory.clone()?)))
        .collect();
    let unsent = there.iter().filter(|saved| saved.state != State::Delivered);
    found.extend(unsent.map(|saved| LeftBehind {
        content: context.redactor.text(&saved.remote_text()),
        stored: None,
        created_at: saved.created_at,
        session: None,
    }));
    let mut known: HashSet<_> = here.iter().map(|saved| fold(&saved.remote_text())).collect();
    if !found.is_empty() {
        let sources = ConclusionProjects::gather(context, routes).await?;
        found.retain(|left| {
            let saved_in =
                directories.get(&fold(&left.content)).map(|directory| [project_at(context, directory)]);
            let projects = saved_in.as_ref().map_or(sources.of(left.session.as_ref()), |one| one);
            period.contains(&left.created_at) && is_wanted(context, only, projects)
        });
        let stored: HashMap<_, _> = there.iter().map(|saved| (fold(&saved.remote_text()), saved)).collect();
        for left in &mut found {
            left.stored = stored.get(&fold(&left.content)).map(|saved| (*saved).clone());
        }
        list(context, context.about_user(), |conclusion| {
            known.insert(fold(&context.redactor.text(&conclusion.content)));
        })
        .await?;
    }
    found.sort_by_key(|conclusion| conclusion.created_at);
    found.retain(|left| {
        !left.content.trim().is_empty()
// The project of a fact from another machine is not known here.
&& (left.stored.is_some() || unqualified(&left.content).0.is_none())
            && !screen.withholds(&left.content, Source::Anywhere)
            && known.insert(fold(&left.content))
    });
    Ok(found)
}

pub(super) async fn list(
    context: &ProjectContext,
    pair: Pair<'_>,
    mut each: impl FnMut(Conclusion),
) -> std::result::Result<(), HonchoError> {
    let Some(honcho) = &context.honcho else { return Ok(()) };
    let mut next = Some(Bookmark::default());
    while let Some(from) = next {
        let page;
        (page, next) = patiently(context.services.timings, || honcho.conclusions_from(pair, &from)).await?;
        page.into_iter().for_each(&mut each);
    }
    Ok(())
}

impl Local {
    /// Returns its row.
    pub fn queue(&self, db: &rusqlite::Connection) -> rusqlite::Result<i64> {
        stored::queue_conclusion(db, self.row, &self.content)?;
        Ok(self.row)
    }
}

impl LeftBehind {
    /// Returns its copy's row.
    pub fn queue(&self, db: &rusqlite::Connection, destination: &Destination) -> rusqlite::Result<i64> {
        let own = self.stored.as_ref().filter(|fact| fact.scope == Scope::Project);
        let (content, only_in) = own.map_or((&self.content, None), |fact| (&fact.content, fact.project));
        stored::copy_conclusion(db, destination, content, only_in, self.created_at)
    }
}
