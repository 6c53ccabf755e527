//! Finds what an id names: one of ours, or one of Honcho's.

use super::{Author, Memory, MemoryError, Result};
use crate::fact::{Fact, Scope};
use crate::honcho::Bookmark;
use crate::retrieve::conclusions;
use crate::store::destinations::ResolvedTarget;
use crate::store::facts;
use crate::store::local_id::LocalId;
use crate::store::messages::{self, Message};

pub enum Remembered {
    Fact(Fact),
    Message(Message),
}

impl Memory {
    /// The agent cannot reach another project's fact.
    pub(super) async fn look_up(
        &self,
        resolved: &ResolvedTarget,
        id: &str,
        author: Author,
    ) -> Result<Option<Remembered>> {
        let mut found = self.in_store(resolved.destination, id).await?;
        if found.is_none() && LocalId::parse(id).is_none() && self.context.honcho.is_some() {
            self.fetch_conclusion(id).await?;
            found = self.in_store(resolved.destination, id).await?;
        }
        let is_elsewhere =
            |fact: &Fact| fact.scope == Scope::Project && fact.project != Some(resolved.project);
        Ok(found.filter(
            |found| !matches!(found, Remembered::Fact(fact) if author == Author::Agent && is_elsewhere(fact)),
        ))
    }

    pub(super) async fn fact(&self, resolved: &ResolvedTarget, id: &str, author: Author) -> Result<Fact> {
        match self.look_up(resolved, id.trim(), author).await? {
            Some(Remembered::Fact(fact)) => Ok(fact),
            _ => Err(MemoryError::Invalid(
                "no conclusion has that id, so nothing was changed; take one from a search".into(),
            )),
        }
    }

    pub(super) async fn in_store(&self, destination: i64, id: &str) -> Result<Option<Remembered>> {
        let id = id.to_owned();
        let read = self.context.store().read(move |db| {
            let (fact, message) = match LocalId::parse(&id) {
                Some(LocalId::Conclusion(row)) => (facts::get(db, row)?, None),
                Some(LocalId::Message(row)) => (None, messages::get(db, row)?),
                None => match facts::by_remote_id(db, &id)? {
                    None => (None, messages::by_remote_id(db, destination, &id)?),
                    found => (found, None),
                },
            };
            let fact = fact.filter(|found| found.destination == destination).map(Remembered::Fact);
            Ok(fact.or(message.filter(|found| found.destination == destination).map(Remembered::Message)))
        });
        Ok(read.await?)
    }

    /// The text is needed, and Honcho has no route that reads a conclusion by id.
    async fn fetch_conclusion(&self, id: &str) -> Result<()> {
        let honcho = self.reader()?;
        let mut next = Some(Bookmark::default());
        while let Some(from) = next {
            let page;
            (page, next) = honcho.conclusions_from(self.context.about_user(), &from).await?;
            if let Some(found) = page.into_iter().find(|conclusion| conclusion.id == id) {
                return Ok(conclusions::admit(&self.context, vec![found], false).await?.1.await?);
            }
        }
        Ok(())
    }
}
