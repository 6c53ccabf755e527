//! Stores another machine's facts and card, with what replaced them.

use rusqlite::Result;

use super::receiver::{Batch, WithCopy};
use crate::clock;
use crate::fact::{MemoryItem, Scope, Section, State, Turn, unqualified};
use crate::forget::{self, Source};
use crate::honcho::wire;
use crate::memory::archive::{self, Conclusion};
use crate::store::transfer::{self, FactDetails};
use crate::store::{facts, profiles};

/// Honcho has no field for a scope, so a project's fact names its project.
pub fn from_honcho(found: wire::Conclusion) -> WithCopy<Conclusion> {
    let (name, content) = unqualified(&found.content);
    let conclusion = Conclusion {
        content: content.into(),
        scope: name.map(|_| Scope::Project),
        project: name.map(archive::project_named),
        is_derived: !found.is_lasting(),
        created_at: found.created_at,
        ..Conclusion::default()
    };
    (conclusion, Some(found.id))
}

impl Batch<'_> {
    /// Gives its row, unless it stays out.
    pub fn conclusion(&mut self, (conclusion, copy): &WithCopy<Conclusion>) -> Result<Option<i64>> {
        let (db, context) = (self.db, &*self.receiver.context);
        let created_at = clock::parse(&conclusion.created_at).unwrap_or_else(clock::now);
        let place = conclusion.project.as_ref().map(|marks| self.place(Some(marks), "")).transpose()?;
        let is_selected =
            place.as_ref().map_or(!self.receiver.places.is_narrowed(), |place| place.is_selected);
        if !is_selected || !self.receiver.period.contains(&created_at) {
            return Ok(None);
        }
        let (content, project) =
            (context.redactor.text(&conclusion.content), place.as_ref().map(|place| place.project));
        let only_in = project.filter(|_| conclusion.scope == Some(Scope::Project));
        let by_copy = copy.as_ref().map(|copy| facts::by_remote_id(db, copy)).transpose()?.flatten();
        let mut alike = facts::by_text(db, &context.destination, &content)?.into_iter();
        let known = by_copy
            .filter(|fact| fact.destination == self.destination)
            .or_else(|| alike.find(|fact| fact.project.filter(|_| fact.scope == Scope::Project) == only_in));
        // Honcho derives a forgotten fact again under a new date. One that was saved anew stands.
        let source = match conclusion.saved {
            Some(_) => Source::Message { project, said_at: created_at },
            None => Source::of_conclusion(project.unwrap_or_default(), !conclusion.is_derived),
        };
        let is_barred = place.as_ref().is_some_and(|place| place.is_excluded) || content.trim().is_empty();
        if known.is_none() && (is_barred || self.screen.withholds(&content, source)) {
            self.transferred.conclusions.excluded += 1;
            return Ok(None);
        }
        let id = match &known {
            Some(fact) => fact.id,
            None => facts::find_or_insert(db, &context.destination, &content, only_in, created_at)?.0,
        };
        let is_new = known.is_none_or(|fact| fact.state == State::Seen && conclusion.saved.is_some());
        *(if is_new {
            &mut self.transferred.conclusions.new
        } else {
            &mut self.transferred.conclusions.already_there
        }) += 1;
        if let Some(saved) = conclusion.saved.as_ref().filter(|_| is_new) {
            let is_unsent = copy.is_none() && conclusion.replaced_by.is_none();
            self.transferred.unsent.1 += usize::from(is_unsent);
            let source = saved.chat.clone().zip(saved.turn.clone()).map(|(chat, id)| Turn { chat, id });
            let details = FactDetails {
                state: if is_unsent { State::Local } else { State::Delivered },
                created_at,
                folder: place.as_ref().map(|place| place.folder.as_str()),
                project,
                source: source.as_ref(),
                is_pinned: saved.pinned,
                files: &saved.files,
            };
            transfer::set_fact_details(db, id, &details)?;
            if self.screen.withholds(&content, Source::Anywhere) {
                facts::set_outlives(db, id)?;
            }
        }
        copy.iter().try_for_each(|copy| facts::add_copy(db, id, copy))?;
        Ok(Some(id))
    }

    /// Stores a fact as retired, unless its successor is one that was retired here.
    pub fn replaced(&mut self, old: &WithCopy<Conclusion>) -> Result<()> {
        let (db, context, before) = (self.db, self.receiver.context.clone(), self.transferred.conclusions);
        let successors =
            facts::by_text(db, &context.destination, old.0.replaced_by.as_deref().unwrap_or_default())?;
        let stored = self.conclusion(old)?.map(|id| facts::get(db, id)).transpose()?.flatten();
        self.transferred.conclusions = before;
        let Some(stored) = stored.filter(|fact| fact.replaced_by.is_none()) else { return Ok(()) };
        match successors.iter().find(|fact| fact.project == stored.project).or(successors.first()) {
            Some(new) if new.replaced_by == Some(stored.id) => Ok(()),
            Some(new) => forget::write::replace(db, &stored, new, &[], 0),
            // Its successor has been forgotten.
            None => facts::retire(db, stored.id, stored.id, stored.deletable_at(0)),
        }
    }

    /// The card serves until Honcho's own is fetched, and without Honcho for good.
    pub fn card(&self, lines: &[String]) -> Result<()> {
        let context = &self.receiver.context;
        let session = context.target(None).name.id;
        if !profiles::profile(self.db, &context.destination, &session)?.is_empty() {
            return Ok(());
        }
        let source = Source::Derived { project: context.target(None).find(self.db)?.project };
        let lines = lines.iter().filter(|line| !self.screen.withholds(line, source));
        let card: Vec<_> =
            lines.map(|line| MemoryItem::new(Section::Card, context.redactor.text(line))).collect();
        profiles::cache_profile(self.db, &context.destination, &session, &card)
    }
}
