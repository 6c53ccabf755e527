//! Saving and forgetting. Both take effect here at once, and reach Honcho behind the caller.

use serde::Serialize;

use super::{Memory, MemoryError, Result};
use crate::clock;
use crate::context::consent::Use;
use crate::fact::Fact;
use crate::honcho::Bookmark;
use crate::identity::Id;
use crate::redact::Redacted;
use crate::retrieve::remote;
use crate::store::facts;
use crate::store::forgotten;
use crate::store::local_id::LocalId;
use crate::store::messages::{self, Message};
use crate::text::estimate_tokens;

/// Honcho takes 8,192.
const MAX_TOKENS: usize = 8_000;
const HONCHO_ID_LENGTH: usize = 21;

#[derive(Serialize)]
pub struct Saved {
    pub id: String,
    pub content: Redacted,
    /// False for a repeat, which is not stored again.
    #[serde(skip)]
    pub is_new: bool,
}

/// It never repeats the forgotten text, which would put it back before the model.
#[derive(Serialize)]
pub struct Forgot {
    pub kind: &'static str,
    pub message: &'static str,
}

enum Target {
    Conclusion(Fact),
    Message(Message),
}

impl Memory {
    pub async fn remember(&self, content: &str) -> Result<Saved> {
        self.open(Use::Save).await?;
        let too_long = || {
            MemoryError::Invalid(
                "a conclusion holds up to about 8,000 tokens; save one fact at a time".into(),
            )
        };
        if estimate_tokens(content) > MAX_TOKENS {
            return Err(too_long());
        }
        let content = self.context.redactor.text(self.context.redactor.text(content).trim());
        if !content.chars().any(char::is_alphanumeric) {
            return Err(MemoryError::Invalid("there is nothing to save; give the fact as a sentence".into()));
        }
        let (target, text) = (self.context.target(self.chat_id()), content.clone());
        let (id, is_new) = self
            .context
            .store()
            .write(move |db| {
                let saved = facts::save(db, &target, &text)?;
                crate::index::update(db).map(|_| saved)
            })
            .await?;
        self.sender.wake_conclusions();
        Ok(Saved { id: LocalId::Conclusion(id).to_string(), content, is_new })
    }

    /// Takes any id that a search has shown.
    pub async fn forget(&self, id: &str) -> Result<Forgot> {
        let (resolved, _) = self.open(Use::Recall).await?;
        let id = id.trim();
        let mut target = self.find(resolved.destination, id).await?;
        if target.is_none() && LocalId::parse(id).is_none() && self.context.honcho.is_some() {
            self.fetch_conclusion(id).await?;
            target = self.find(resolved.destination, id).await?;
        }
        let store = self.context.store();
        let forgot = match target {
            Some(Target::Conclusion(conclusion)) => {
                let settle = clock::millis(self.context.services.pace.settle);
                let in_honcho =
                    store.write(move |db| forgotten::forget_conclusion(db, conclusion.id, settle)).await?;
                self.sender.wake_conclusions();
                let message = if in_honcho {
                    "Forgotten. It is withheld from now on, and deleted in Honcho as soon as that can be reached."
                } else {
                    "Forgotten. It is withheld from now on."
                };
                Forgot { kind: "conclusion", message }
            }
            Some(Target::Message(message)) => {
                store.write(move |db| forgotten::forget_message(db, &message)).await?;
                let message = "Dropped from this machine's memory. Honcho cannot delete a single message, so if it \
                               was already sent, the copy there stays until its whole session is deleted.";
                Forgot { kind: "message", message }
            }
            // It is none of Honcho's conclusions, and Honcho cannot look a message up by its id.
            None if self.context.honcho.is_some()
                && id.len() == HONCHO_ID_LENGTH
                && Id::parse(id).is_some() =>
            {
                let id = id.to_owned();
                store.write(move |db| forgotten::hide_message(db, &id)).await?;
                let message = "No conclusion has that id. A message that has it is hidden from searches on this \
                               machine. Honcho cannot delete a single message.";
                Forgot { kind: "message", message }
            }
            None => {
                return Err(MemoryError::Invalid(
                    "no conclusion or locally remembered message has that id; take one from a search. \
                     Honcho cannot delete a single message"
                        .into(),
                ));
            }
        };
        drop(store.erase_deleted());
        Ok(forgot)
    }

    async fn find(&self, destination: i64, id: &str) -> Result<Option<Target>> {
        let id = id.to_owned();
        let read = self.context.store().read(move |db| {
            let (conclusion, message) = match LocalId::parse(&id) {
                Some(LocalId::Conclusion(row)) => (facts::get(db, row)?, None),
                Some(LocalId::Message(row)) => (None, messages::get(db, row)?),
                None => match facts::by_remote_id(db, &id)? {
                    None => (None, messages::by_remote_id(db, destination, &id)?),
                    found => (found, None),
                },
            };
            let conclusion =
                conclusion.filter(|found| found.destination == destination).map(Target::Conclusion);
            Ok(conclusion.or(message.filter(|found| found.destination == destination).map(Target::Message)))
        });
        Ok(read.await?)
    }

    /// Forgetting needs the text, and Honcho has no route that reads a conclusion by id.
    async fn fetch_conclusion(&self, id: &str) -> Result<()> {
        let honcho = self.reader()?;
        let mut next = Some(Bookmark::default());
        while let Some(from) = next {
            let page;
            (page, next) = honcho.conclusions_from(self.context.about_user(), &from).await?;
            if let Some(found) = page.into_iter().find(|conclusion| conclusion.id == id) {
                return Ok(remote::cache_conclusions(&self.context, vec![found]).1.await?);
            }
        }
        Ok(())
    }
}
