//! Saving, pinning and replacing facts. Each takes effect here at once, and reaches Honcho behind the caller.

use std::path::Path;

use rusqlite::Connection;
use serde::Serialize;

use super::search::FoundConclusion;
use super::{Author, Memory, MemoryError, Result};
use crate::context::consent::Use;
use crate::fact::{Fact, Scope, State};
use crate::forget::{self, Gist, Screen, Source};
use crate::inject::snapshot::{cost_of_pins, room_for_pins};
use crate::redact::Redacted;
use crate::store::destinations::SessionTarget;
use crate::store::facts::{self, Filter, Saving};
use crate::store::local_id::LocalId;
use crate::store::turn_saves::{self, Save};
use crate::store::{forgotten, messages};
use crate::text::estimate_tokens;
use crate::{clock, index};

/// Honcho takes 8,192.
const MAX_TOKENS: usize = 8_000;
const MOST_FILES: usize = 20;
/// How many of the newest facts a new one is compared with, and how many of them are shown.
const COMPARED: u32 = 2_000;
const MOST_SIMILAR: usize = 3;

/// What is left out is taken from the fact that this replaces or repeats.
#[derive(Default, Clone)]
pub struct NewFact {
    pub content: String,
    pub scope: Option<Scope>,
    pub replaces: Option<String>,
    pub pin: Option<bool>,
    pub files: Vec<String>,
}

#[derive(Serialize)]
pub struct Saved {
    pub id: String,
    pub content: Redacted,
    pub scope: Scope,
    pub pinned: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced: Option<String>,
    /// Standing facts on the same subject, which this one may be meant to replace.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<FoundConclusion>,
    /// False for a repeat that changes nothing.
    #[serde(skip)]
    pub is_new: bool,
}

/// A checked [`NewFact`], with all that its write needs.
struct Write {
    target: SessionTarget,
    content: Redacted,
    fact: NewFact,
    old: Option<Fact>,
    /// The messages that state `old`.
    restating: Vec<i64>,
    /// The chat whose latest turn is the source.
    chat: Option<String>,
    room_for_pins: usize,
    settle_ms: i64,
}

impl Memory {
    /// The part of `text` that would bring back a forgotten fact, if it were saved.
    pub async fn forgotten_in(&self, text: &str) -> Result<Option<String>> {
        let (_, screen) = self.open(Use::Save).await?;
        Ok(screen.forgotten_in(&self.context.redactor.text(text)).map(str::to_owned))
    }

    pub async fn remember(&self, mut fact: NewFact, author: Author) -> Result<Saved> {
        let (resolved, _) = self.open(Use::Save).await?;
        let content = self.checked(&fact.content)?;
        if fact.files.len() > MOST_FILES {
            return Err(MemoryError::Invalid(format!(
                "a fact names up to {MOST_FILES} files; name their folder instead"
            )));
        }
        fact.files = fact
            .files
            .iter()
            .filter(|file| !file.trim().is_empty())
            .map(|file| self.project_path(file.trim()))
            .collect();
        let old = match &fact.replaces {
            Some(id) => Some(self.fact(&resolved, id, author).await?),
            None => None,
        };
        let restating = match old.as_ref().filter(|old| old.content != content) {
            Some(old) => forget::write::restatements(self.context.store(), old).await?.0,
            None => Vec::new(),
        };
        let write = Write {
            restating,
            target: self.context.target(self.chat_id()),
            content,
            fact,
            old,
            chat: self.chat.as_ref().filter(|_| author == Author::Agent).map(|chat| chat.root().to_owned()),
            room_for_pins: room_for_pins(&self.context.settings),
            settle_ms: clock::millis(self.context.services.timings.settle),
        };
        let saved = self.context.store().write(move |db| {
            db.execute_batch("SAVEPOINT fact")?;
            let saved = write.perform(db)?;
            db.execute_batch(if saved.is_ok() { "RELEASE fact" } else { "ROLLBACK TO fact; RELEASE fact" })?;
            Ok(saved)
        });
        let mut saved = saved.await??;
        self.sender.wake_conclusions();
        saved.similar = self.similar(&saved).await?;
        Ok(saved)
    }

    fn checked(&self, content: &str) -> Result<Redacted> {
        if estimate_tokens(content) > MAX_TOKENS {
            return Err(MemoryError::Invalid(
                "a conclusion holds up to about 8,000 tokens; save one fact at a time".into(),
            ));
        }
        let content = self.context.redactor.text(self.context.redactor.text(content).trim());
        if !content.chars().any(char::is_alphanumeric) {
            return Err(MemoryError::Invalid("there is nothing to save; give the fact as a sentence".into()));
        }
        Ok(content)
    }

    fn project_path(&self, file: &str) -> String {
        self.context.redactor.text(&self.context.project.relative(Path::new(file))).into_string()
    }

    async fn similar(&self, saved: &Saved) -> Result<Vec<FoundConclusion>> {
        let (target, content, id) =
            (self.context.target(self.chat_id()), saved.content.clone(), saved.id.clone());
        let read = self.context.store().read(move |db| {
            let (screen, project) = (Screen::load(db)?, target.find(db)?.project);
            let filter = Filter { holding_in: Some(project), seen: true, scope: None };
            let (gist, others) = (
                Gist::new(&content, &screen.names),
                facts::newest(db, &target.destination, filter, COMPARED)?,
            );
            let is_close = |other: &&Fact| {
                gist.could_be_in(&other.content)
                    && gist.is_close_to(&Gist::new(&other.content, &screen.names))
            };
            let close = others.iter().filter(is_close).map(|other| FoundConclusion::stored(other, project));
            Ok(close.filter(|other| other.id != id).take(MOST_SIMILAR).collect::<Vec<_>>())
        });
        let mut similar = read.await?;
        for other in &mut similar {
            other.content = self.context.recheck(other.content.clone());
        }
        Ok(similar)
    }
}

impl Write {
    fn perform(&self, db: &Connection) -> rusqlite::Result<Result<Saved>> {
        let Self { target, content, fact, old, .. } = self;
        let (resolved, destination) = (target.find_or_create(db)?, &target.destination);
        let repeated = facts::by_text(db, destination, content)?
            .into_iter()
            .find(|same| same.holds_in(resolved.project));
        let earlier = old.as_ref().or(repeated.as_ref());
        let scope = fact.scope.or(earlier.map(|earlier| earlier.scope)).unwrap_or(Scope::User);
        // A correction of another project's fact stays in that project.
        let project = old
            .as_ref()
            .filter(|old| old.scope == scope)
            .and_then(|old| old.project)
            .unwrap_or(resolved.project);
        let (id, is_inserted) = facts::find_or_insert(
            db,
            destination,
            content,
            (scope == Scope::Project).then_some(project),
            clock::now(),
        )?;
        let before = facts::get(db, id)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
        let is_pinned =
            fact.pin.unwrap_or(before.is_pinned || earlier.is_some_and(|earlier| earlier.is_pinned));
        let files = earlier.filter(|_| fact.files.is_empty()).map_or(&fact.files, |earlier| &earlier.files);
        let turn = self.chat.as_ref().map(|chat| messages::last_turn(db, chat)).transpose()?.flatten();
        // A repeat keeps the turn that the fact first came from.
        let source =
            before.source.as_ref().or(turn.as_ref()).or(earlier
                .filter(|earlier| earlier.content == *content)
                .and_then(|same| same.source.as_ref()));
        let directory = &target.project.directory().to_string_lossy();
        facts::save(db, id, destination, &Saving { directory, project, source, is_pinned, files })?;
        let new = facts::get(db, id)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;

        let screen = Screen::load(db)?;
        let gist = Gist::new(content, &screen.names);
        let lifted = screen.forgotten_as(&gist, project);
        lifted.iter().try_for_each(|row| forgotten::lift(db, *row))?;
        // Saving the same words in another scope moves the fact there.
        let retired = earlier.filter(|earlier| earlier.id != id && earlier.replaced_by.is_none());
        let retired = retired.filter(|earlier| old.is_some() || earlier.state != State::Seen);
        retired
            .map_or(Ok(()), |old| forget::write::replace(db, old, &new, &self.restating, self.settle_ms))?;
        turn_saves::release(db, id, self.chat.as_deref())?;
        let is_new = is_inserted || before.replaced_by.is_some();
        if let Some(turn) = turn.as_ref().filter(|_| is_new || retired.is_some()) {
            let (replaced, restating) = (retired.map(|old| old.id), self.restating.clone());
            turn_saves::add(db, turn, &Save { fact: id, is_new, replaced, restating })?;
        }
        if !lifted.is_empty() || before.replaced_by.is_some() {
            forget::write::unhide(db, &gist)?;
        }
        if Screen::load(db)?.withholds(content, Source::Derived { project }) && scope == Scope::User {
            facts::set_outlives(db, id)?;
        }
        index::update(db)?;

        if is_pinned && cost_of_pins(&facts::pinned(db, destination)?) > self.room_for_pins {
            let room = self.room_for_pins;
            return Ok(Err(MemoryError::Invalid(format!(
                "pinned facts may take {room} tokens, half of contextTokens, and this one does not fit, so nothing was \
                 saved; shorten it, leave it unpinned, or unpin another in /honcho:memory"
            ))));
        }
        let is_repeat = before.state != State::Seen && before.replaced_by.is_none()
            || repeated.as_ref().is_some_and(|same| same.id == id);
        Ok(Ok(Saved {
            id: LocalId::Conclusion(id).to_string(),
            content: content.clone(),
            scope,
            pinned: is_pinned,
            is_new: !is_repeat
                || retired.is_some()
                || (before.is_pinned, &before.files) != (is_pinned, &new.files),
            files: new.files,
            replaced: retired.map(|old| LocalId::Conclusion(old.id).to_string()),
            similar: Vec::new(),
        }))
    }
}
