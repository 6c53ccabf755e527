//! Saving and forgetting. Both take effect here at once, and reach Honcho behind the caller.

use serde::Serialize;

use super::{Memory, MemoryError, Result};
use crate::clock;
use crate::honcho::PAGE;
use crate::identity::Id;
use crate::recall::remote;
use crate::redact::Redacted;
use crate::scope::consent::Use;
use crate::store::conclusions::{self, Conclusion};
use crate::store::forgotten;
use crate::store::local_id::LocalId;
use crate::store::messages::{self, Message};
use crate::text::estimate_tokens;

/// Honcho takes 8,192.
const MAX_TOKENS: usize = 8_000;
const MAX_PAGES: usize = 100;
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
    Conclusion(Conclusion),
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
        let content = self.scope.redactor.text(self.scope.redactor.text(content).trim());
        if !content.chars().any(char::is_alphanumeric) {
            return Err(MemoryError::Invalid("there is nothing to save; give the fact as a sentence".into()));
        }
        let (address, text) = (self.scope.address(self.chat_id()), content.clone());
        let (id, is_new) = self.scope.store().write(move |db| conclusions::save(db, &address, &text)).await?;
        self.sender.wake_conclusions();
        Ok(Saved { id: LocalId::Conclusion(id).to_string(), content, is_new })
    }

    /// Takes any id that a search has shown.
    pub async fn forget(&self, id: &str) -> Result<Forgot> {
        let (place, _) = self.open(Use::Recall).await?;
        let id = id.trim();
        let mut target = self.find(place.wall, id).await?;
        if target.is_none() && LocalId::parse(id).is_none() && self.scope.honcho.is_some() {
            self.fetch_conclusion(id).await?;
            target = self.find(place.wall, id).await?;
        }
        let store = self.scope.store();
        let forgot = match target {
            Some(Target::Conclusion(conclusion)) => {
                let settle = clock::millis(self.scope.services.pace.settle);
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
            None if self.scope.honcho.is_some()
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

    async fn find(&self, wall: i64, id: &str) -> Result<Option<Target>> {
        let id = id.to_owned();
        let read = self.scope.store().read(move |db| {
            let (conclusion, message) = match LocalId::parse(&id) {
                Some(LocalId::Conclusion(row)) => (conclusions::get(db, row)?, None),
                Some(LocalId::Message(row)) => (None, messages::get(db, row)?),
                None => match conclusions::by_remote_id(db, &id)? {
                    None => (None, messages::by_remote_id(db, wall, &id)?),
                    found => (found, None),
                },
            };
            let conclusion = conclusion.filter(|found| found.wall == wall).map(Target::Conclusion);
            Ok(conclusion.or(message.filter(|found| found.wall == wall).map(Target::Message)))
        });
        Ok(read.await?)
    }

    /// Forgetting needs the text, and Honcho has no route that reads a conclusion by id.
    async fn fetch_conclusion(&self, id: &str) -> Result<()> {
        let honcho = self.reader()?;
        for number in 1..=MAX_PAGES {
            let mut page = honcho.list_conclusions(self.scope.about_user(), PAGE, number).await?;
            page.items.retain(|conclusion| conclusion.id == id);
            if !page.items.is_empty() || number >= page.pages {
                return Ok(remote::see(&self.scope, page.items).1.await?);
            }
        }
        Ok(())
    }
}
