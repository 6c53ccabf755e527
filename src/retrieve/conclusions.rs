//! Honcho's conclusions as they arrive. Honcho knows nothing of scopes, replacing or forgetting, so
//! each is matched to the store's facts by its id or its text.

use rusqlite::{Connection, Result};

use crate::context::ProjectContext;
use crate::fact::{Fact, MemoryItem, Scope, Section, State, unqualified};
use crate::forget::{Screen, Source};

use crate::honcho::wire::Conclusion;
use crate::redact::Redacted;
use crate::store::destinations::SessionTarget;
use crate::store::forgotten::{Cause, Withheld};
use crate::store::local_id::LocalId;
use crate::store::{Pending, StoreError, facts, foreign_projects, forgotten};
use crate::{clock, index};

#[derive(Clone)]
pub struct Arrived {
    /// Honcho's.
    pub id: String,
    pub content: Redacted,
    /// The store's date wins, since Honcho dates a conclusion by its upload.
    pub created_at: i64,
    pub scope: Scope,
    /// The project that it is from, if that is another one.
    pub project: Option<Redacted>,
    pub stored: Option<Fact>,
}

impl Arrived {
    pub fn item(&self) -> MemoryItem {
        let short_id = self.stored.as_ref().map(|fact| LocalId::Conclusion(fact.id).to_string());
        MemoryItem {
            origin: Some(short_id.unwrap_or_else(|| self.id.clone())),
            dated: Some(self.created_at),
            project: self.project.clone(),
            ..MemoryItem::new(Section::Conclusion, self.content.clone())
        }
    }
}

enum Verdict {
    Stands,
    Elsewhere,
    Withheld,
}

/// Those of `found` that may be shown here, and the write that notes them in the store. Only a person
/// is shown the facts of `every_project`.
pub async fn admit(
    context: &ProjectContext,
    found: Vec<Conclusion>,
    every_project: bool,
) -> std::result::Result<(Vec<Arrived>, Pending<()>), StoreError> {
    let redact = |found: Conclusion| {
        (context.redactor.text(&found.content), Conclusion { content: String::new(), ..found })
    };
    let found: Vec<_> = found.into_iter().map(redact).collect();
    let (target, noted_for) = (context.target(None), context.target(None));
    let read = context.store().read(move |db| {
        let (screen, project) = (Screen::load(db)?, target.find(db)?.project);
        let others = other_projects_facts(found.iter().map(|(text, _)| text), &target, &screen);
        let judged = found.iter().map(|(text, found)| {
            judge(db, &target, project, [&screen, &others], (text, found))
                .map(|(arrived, verdict)| (arrived, verdict, text.clone()))
        });
        judged.collect::<Result<Vec<_>>>()
    });
    let judged = read.await?;
    let is_shown = |verdict: &Verdict| {
        matches!((verdict, every_project), (Verdict::Stands, _) | (Verdict::Elsewhere, true))
    };
    let shown = judged
        .iter()
        .filter(|(_, verdict, _)| is_shown(verdict))
        .map(|(arrived, ..)| arrived.clone())
        .collect();
    let noted = context.store().write(move |db| {
        judged
            .iter()
            .try_for_each(|(arrived, verdict, text)| note(db, &noted_for, arrived, verdict, text))?;
        index::update(db).map(drop)
    });
    Ok((shown, noted))
}

/// The store may lack these, after a purge or on a second machine, and Honcho derives from them too.
fn other_projects_facts<'a>(
    texts: impl Iterator<Item = &'a Redacted>,
    target: &SessionTarget,
    screen: &Screen,
) -> Screen {
    let named = texts.map(|text| unqualified(text));
    let others = named.filter(|(name, _)| name.is_some_and(|name| name != &*target.project_name));
    let row = |content: &str| Withheld {
        id: 0,
        cause: Cause::Scoped,
        content: content.into(),
        project: Some(i64::MIN),
        until: 0,
    };
    Screen::of(others.map(|(_, content)| row(content)).collect(), screen.names.clone())
}

fn judge(
    db: &Connection,
    target: &SessionTarget,
    project: i64,
    [screen, others]: [&Screen; 2],
    (text, found): (&Redacted, &Conclusion),
) -> Result<(Arrived, Verdict)> {
    let (id, created_at) = (found.id.as_str(), clock::parse(&found.created_at).unwrap_or_else(clock::now));
    let (named, body) = unqualified(text);
    let mut known = facts::by_text(db, &target.destination, body)?;
    known.retain(|fact| fact.project_name.as_deref().filter(|_| fact.scope == Scope::Project) == named);
    known.extend(
        facts::by_remote_id(db, id)?
            .filter(|fact| Some(fact.destination) == target.destination.find(db).ok()),
    );
    let stored = known.iter().find(|fact| fact.holds_in(project)).or(known.last()).cloned();
    let verdict = match &stored {
        Some(fact) if fact.replaced_by.is_some() => Verdict::Withheld,
        Some(fact) if !fact.holds_in(project) => Verdict::Elsewhere,
        Some(fact) if fact.state != State::Seen => Verdict::Stands,
        _ if screen.withholds(body, Source::Anywhere) => Verdict::Withheld,
        None if named.is_some_and(|name| name != &*target.project_name) => Verdict::Elsewhere,
        _ if screen.withholds(body, Source::of_conclusion(project, found.is_lasting())) => Verdict::Withheld,
        _ if named.is_none() && others.withholds(body, Source::Honcho { project }) => Verdict::Withheld,
        _ => Verdict::Stands,
    };
    let name =
        named.map(|name| text.slice(text.len() - body.len() - name.len() - 2..text.len() - body.len() - 2));
    let arrived = Arrived {
        id: id.to_owned(),
        content: text.slice(text.len() - body.len()..text.len()),
        created_at: stored.as_ref().map_or(created_at, |fact| fact.created_at),
        scope: if named.is_some() { Scope::Project } else { Scope::User },
        project: stored
            .as_ref()
            .map_or(name.filter(|name| *name != target.project_name), |fact| fact.label_in(project)),
        stored,
    };
    Ok((arrived, verdict))
}

/// A conclusion is kept so that it can be recalled and forgotten offline.
fn note(
    db: &Connection,
    target: &SessionTarget,
    arrived: &Arrived,
    verdict: &Verdict,
    text: &Redacted,
) -> Result<()> {
    let destination = &target.destination;
    // It may have been forgotten since it was judged.
    let stored = arrived.stored.as_ref().map(|fact| facts::get(db, fact.id)).transpose()?.flatten();
    match (stored, verdict) {
        (Some(fact), _) => facts::add_copy(db, fact.id, &arrived.id),
        (None, Verdict::Stands) if !Screen::load(db)?.withholds(text, Source::Anywhere) => {
            let only_in = (arrived.scope == Scope::Project).then(|| target.find_or_create(db)).transpose()?;
            let (id, _) = facts::find_or_insert(
                db,
                destination,
                &arrived.content,
                only_in.map(|here| here.project),
                arrived.created_at,
            )?;
            facts::add_copy(db, id, &arrived.id)
        }
        (None, Verdict::Elsewhere) if !Screen::load(db)?.withholds(text, Source::Anywhere) => {
            let Some(project) = foreign_projects::by_name(db, unqualified(text).0.unwrap_or_default())?
            else {
                return Ok(());
            };
            let (id, _) =
                facts::find_or_insert(db, destination, &arrived.content, Some(project), arrived.created_at)?;
            facts::add_copy(db, id, &arrived.id)
        }
        (None, _) => forgotten::delete_copy(db, destination.find_or_create(db)?, text, &arrived.id),
    }
}
