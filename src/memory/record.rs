//! One fact or message with all that is known of it, for a person who means to correct it.

use serde::Serialize;

use super::lookup::Remembered;
use super::remember::NewFact;
use super::search::{Found, FoundConclusion, FoundMessage};
use super::{Author, Memory, MemoryError, Result};
use crate::context::consent::Use;
use crate::fact::{Fact, State};
use crate::store::facts;
use crate::store::local_id::LocalId;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    /// Exactly one of these two is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conclusion: Option<FoundConclusion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<FoundMessage>,
    pub files: Vec<String>,
    /// Honcho drew it from the messages; nobody saved it.
    pub derived: bool,
    pub replaced_by: Option<String>,
    /// The turn that it is from, as far as this machine has it.
    pub source: Vec<FoundMessage>,
}

impl Memory {
    pub async fn record(&self, id: &str) -> Result<Record> {
        let (resolved, _) = self.open(Use::Recall).await?;
        let unknown =
            || MemoryError::Invalid("this machine has nothing with that id; take one from a search".into());
        let empty = Record {
            conclusion: None,
            message: None,
            files: Vec::new(),
            derived: false,
            replaced_by: None,
            source: Vec::new(),
        };
        Ok(match self.look_up(&resolved, id.trim(), Author::User).await?.ok_or_else(unknown)? {
            Remembered::Message(message) => Record {
                message: Some(self.shown(message.clone())),
                source: self.turns_around(message, 0).await?,
                ..empty
            },
            Remembered::Fact(fact) => Record {
                source: match self.source_of(&fact).await? {
                    Some(first) => self.turns_around(first, 0).await?,
                    None => Vec::new(),
                },
                conclusion: Some(self.shown_fact(&fact, resolved.project)),
                derived: fact.state == State::Seen,
                replaced_by: fact.replaced_by.map(|id| LocalId::Conclusion(id).to_string()),
                files: fact.files,
                ..empty
            },
        })
    }

    /// What to save so that a fact gets new `words`. One that was replaced comes back, in its successor's place.
    pub async fn edit_of(&self, id: &str, words: Option<String>) -> Result<NewFact> {
        let (resolved, _) = self.open(Use::Save).await?;
        let fact = self.fact(&resolved, id, Author::User).await?;
        let first = fact.clone();
        let standing = self.context.store().read(move |db| {
            let (mut last, mut seen) = (first.clone(), std::collections::HashSet::new());
            while let Some(next) = last
                .replaced_by
                .filter(|id| seen.insert(*id))
                .map(|id| facts::get(db, id))
                .transpose()?
                .flatten()
            {
                last = next;
            }
            Ok(last.id)
        });
        Ok(NewFact {
            replaces: Some(LocalId::Conclusion(standing.await?).to_string()),
            content: words.unwrap_or_else(|| fact.content.into_string()),
            scope: Some(fact.scope),
            pin: Some(fact.is_pinned),
            files: fact.files,
        })
    }

    /// The facts that were replaced, newest first.
    pub async fn replaced(&self, limit: usize) -> Result<Found> {
        let (resolved, _) = self.open(Use::Recall).await?;
        let destination = self.context.destination.clone();
        let replaced = self.context.store().read(move |db| facts::replaced(db, &destination)).await?;
        let conclusions =
            replaced.iter().take(limit).map(|fact| self.shown_fact(fact, resolved.project)).collect();
        Ok(Found::local(Vec::new(), conclusions))
    }

    /// The newest facts, of any project, that have these very letters in them.
    pub async fn facts_containing(&self, letters: &str, limit: usize) -> Result<Vec<FoundConclusion>> {
        if letters.is_empty() {
            return Ok(Vec::new());
        }
        let (resolved, _) = self.open(Use::Recall).await?;
        let (destination, letters) = (self.context.destination.clone(), letters.to_owned());
        let found =
            self.context.store().read(move |db| facts::containing(db, &destination, &letters, limit)).await?;
        Ok(found.iter().map(|fact| self.shown_fact(fact, resolved.project)).collect())
    }

    fn shown_fact(&self, fact: &Fact, project: i64) -> FoundConclusion {
        FoundConclusion {
            content: self.context.recheck(fact.content.clone()),
            ..FoundConclusion::stored(fact, project)
        }
    }
}
